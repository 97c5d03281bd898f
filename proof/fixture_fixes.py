"""Applies each fix that the rules' fixtures are offered, alone and with the others, and builds them.

A fixture is a fragment, which may lack a header or a crate. So a fix must add no error to those that
the fixture had before.
"""

import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import programs
from examples import ANY_CONFIDENCE
from product import CHECKOUT, FIX, Finding, Widthlint
from verdicts import Verdict

RUSTC = ["rustc", "--edition=2021", "--test", "--emit=metadata", "--error-format=short"]
GCC = ["g++", "-std=c++17", "-fsyntax-only", "-pedantic-errors", "-x", "c++"]
BUILD_KERNELS = "\nimport triton_ir\ntriton_ir.print_errors(globals())\n"


def errors(fixture: Path, text: str) -> Counter[str]:
    """Without their places, which a fix moves."""
    if fixture.suffix == ".py":
        program = f"import sys; sys.path.append({str(fixture.parent)!r})\n{text}"
        outcome = programs.run(program + BUILD_KERNELS * programs.is_triton(text), ".py")
        lines = outcome.output.splitlines()
        ending = [] if outcome.works else lines[-1:]
        return Counter([line for line in lines if line.startswith("error: ")] + ending)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"program{fixture.suffix}")
        source.write_text(re.sub(r"(\w+(?:<[^<>]*>)?)<<<(.*?)>>>", r"launcher(\1, \2)", text))
        headers = [
            "-I",
            str(fixture.parent),
            "-include",
            str(programs.HERE / "fixture_stand_ins.h"),
        ]
        compiler = RUSTC if fixture.suffix == ".rs" else GCC + headers
        built = subprocess.run(
            [*compiler, source.name], cwd=folder, check=False, capture_output=True, text=True
        )
    return Counter(re.findall(r"(?m)^\S+:\d+:\d+: (?:fatal )?(error.*)", built.stderr))


def with_fix(text: str, finding: Finding) -> str:
    lines = text.splitlines(keepends=True)

    def offset(line: int, column: int) -> int:
        return sum(map(len, lines[: line - 1])) + column - 1

    for edit in reversed(finding["fix"]["edits"]):
        start = offset(edit["line"], edit["column"])
        text = text[:start] + edit["text"] + text[offset(edit["end_line"], edit["end_column"]) :]
    return text


def build_all(widthlint: Widthlint) -> Iterator[Verdict]:
    root = CHECKOUT / "fixtures"
    for case in sorted(root.glob("*/*")):
        folder, paths = (case, []) if case.is_dir() else (case.parent, [case.name])
        findings = widthlint.check(folder, *ANY_CONFIDENCE, *paths).findings
        for path in sorted({finding["path"] for finding in findings if finding["fix"]}):
            fixture = folder / path
            name, text = fixture.relative_to(root), fixture.read_text()
            fixable = [it for it in findings if it["path"] == path and it["fix"]]
            versions = [with_fix(text, finding) for finding in fixable]
            versions.append(widthlint.check_text(text, fixture.suffix, *FIX, *ANY_CONFIDENCE)[1])
            before = errors(fixture, text)
            new = [
                error for it in dict.fromkeys(versions) for error in errors(fixture, it) - before
            ]
            claim = f"{name}: {len(fixable)} fixes add no error to its {before.total()}"
            yield Verdict(claim, not new, "\n".join(new))
