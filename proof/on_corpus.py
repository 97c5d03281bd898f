"""Applies every fix to a copy of a folder, and checks what is left."""

import ast
import difflib
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from product import FIX, Finding, Report, Widthlint, argument_parser, given_or_built
from verdicts import Verdict, tally


def contents(folder: Path) -> dict[str, bytes]:
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def parses(name: str, content: bytes, report: Report) -> bool:
    if name.endswith(".rs"):
        rustfmt = ["rustfmt", "--edition", "2021"]
        return (
            subprocess.run(rustfmt, input=content, check=False, capture_output=True).returncode == 0
        )
    try:
        if name.endswith(".py"):
            ast.parse(content)
        elif name.endswith(".ipynb"):
            json.loads(content)
    except (SyntaxError, ValueError):
        return False
    lines = report.warnings.splitlines()
    return not any(f" {name}:" in line and "only partly read" in line for line in lines)


def by_place(findings: list[Finding]) -> Counter[tuple[str, str]]:
    """Lines are left out, since a fix may move them."""
    return Counter((finding["path"], finding["rule"]) for finding in findings)


def claims(
    widthlint: Widthlint, copy: Path, options: list[str], patch: Path | None
) -> Iterator[Verdict]:
    before, old = contents(copy), widthlint.check(copy, *options)
    fixing = widthlint.check(copy, *FIX, *options)
    after, new = contents(copy), widthlint.check(copy, *options)
    changed = [name for name in before if before[name] != after[name]]
    if patch:
        with patch.open("wb") as file:
            for name in changed:
                sides = before[name].splitlines(True), after[name].splitlines(True)
                label = name.encode()
                file.writelines(difflib.diff_bytes(difflib.unified_diff, *sides, label, label))

    unfixable = [finding for finding in old.findings if not finding["fix"]]
    fixes = len(old.findings) - len(unfixable)
    summary = f"{fixes} of {len(old.findings)} findings have a fix; {len(changed)} files change"
    yield Verdict(summary, bool(changed), "this folder shows nothing about fixes")
    refused = [line for line in fixing.warnings.splitlines() if "not fixed" in line]
    yield Verdict("no fix is refused", not refused, "\n".join(refused))
    parsed = [name for name in changed if parses(name, before[name], old)]
    broken = [name for name in parsed if not parses(name, after[name], new)]
    yield Verdict(f"the {len(parsed)} of them that parsed still do", not broken, "\n".join(broken))
    left = by_place(new.findings) - by_place(unfixable)
    evidence = "\n".join(f"{path}: {count} {rule}" for (path, rule), count in left.items())
    yield Verdict("the fixed findings are gone, and none is new", not left, evidence)
    widthlint.check(copy, *FIX, *options)
    unsettled = [name for name, content in contents(copy).items() if content != after[name]]
    yield Verdict("a second run changes nothing", not unsettled, "\n".join(unsettled))


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--confidence", default="likely", help="as for `widthlint check`")
    parser.add_argument("--patch", type=Path, metavar="FILE", help="keep the changes, to read")
    arguments = parser.parse_args()
    widthlint = given_or_built(arguments.widthlint)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "copy")
        # Links are copied as the files behind them, so that no fix can reach the original.
        skipped = shutil.ignore_patterns(".git")
        shutil.copytree(arguments.folder, copy, ignore=skipped, ignore_dangling_symlinks=True)
        options = ["--confidence", arguments.confidence]
        return tally(claims(widthlint, copy, options, arguments.patch))


if __name__ == "__main__":
    sys.exit(main())
