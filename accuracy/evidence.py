#!/usr/bin/env python3
"""Writes study/evidence.tsv: the evidence on each ranked finding of the study set, with its label."""

from __future__ import annotations

import argparse
import collections
import csv
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from exports import export_bug, export_corpus
from score import FAMILIES, KERNEL_RULES, Record, lint, points_at

HERE = Path(__file__).resolve().parent
STUDY = HERE / "study"
WAIT_RULES = ("unbounded-spin", "unchecked-atomic")
SHOWN_BY_DEFAULT = re.compile(
    r'expect: (narrow|truncated|kernel|grid|unbounded|unchecked)-[a-z-]+($| "|;)'
)
# Its repository, where its label comes from, the label, its column of the table, and its signs.
Row = tuple[str, str, str, str, str]


def column_of(finding: Record) -> str:
    if finding["rule"] in WAIT_RULES:
        return "wait"
    return "kernel" if finding["rule"] in KERNEL_RULES else "host"


def row(repo: str, source: str, is_real: bool, finding: Record) -> Row:
    signs = ",".join(sorted(item["kind"] for item in finding["evidence"]))
    return repo, source, "real" if is_real else "false", column_of(finding), signs


def ranked_findings(linter: str, folder: Path, target: str) -> list[Record]:
    findings = lint(linter, folder, [target], "possible")
    return [
        it
        for it in findings
        if it["rule"] in WAIT_RULES or (it["size"] and it["rule"] not in FAMILIES)
    ]


def of_corpus(linter: str) -> Iterator[Row]:
    with (STUDY / "sites.tsv").open(newline="") as file:
        sites = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        verdicts = {(it["repo"], it["path"], int(it["line"])): it["verdict"] for it in sites}
    pins = "".join((STUDY / name).read_text() for name in ("corpus.tsv", "further.tsv"))
    for line in pins.splitlines():
        repo, commit = line.split()
        findings = ranked_findings(linter, export_corpus("study", repo, commit), ".")
        # A verdict is on the surest finding of its line.
        for finding in sorted(findings, key=lambda it: it["confidence"] == "possible"):
            # A kernel is judged whole, whichever of its offsets leads.
            places = [finding, *(finding["related"] if finding["rule"] == "kernel-offset" else [])]
            known = [verdicts.pop((repo, it["path"], it["line"]), None) for it in places]
            verdict = next(filter(None, known), None)
            yield row(repo, "site" if verdict else "unjudged", verdict == "real", finding)


def of_bugs(linter: str) -> Iterator[Row]:
    lists = "".join((STUDY / name).read_text() for name in ("bugs.jsonl", "further-bugs.jsonl"))
    for bug in map(json.loads, lists.splitlines()):
        if bug["needs"] != "runtime":
            folder = export_bug("study", bug["repo"], bug["before"])
            findings = ranked_findings(linter, folder, bug["path"])
            hits = [
                it for it in findings if points_at([it], bug["kind"], bug["path"], bug["lines"])
            ]
            yield from (row(bug["repo"], "bug", True, it) for it in hits[:1])


def of_fixtures(linter: str) -> Iterator[Row]:
    for path in sorted((HERE.parent / "fixtures").glob("*/*.*")):
        lines = path.read_text().splitlines()
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(path, folder)
            for finding in ranked_findings(linter, Path(folder), path.name):
                line = lines[finding["line"] - 1]
                is_wanted = bool(SHOWN_BY_DEFAULT.search(line))
                # Few waits are judged, so their fixtures must hold whatever the fit.
                if column_of(finding) == "wait":
                    yield row("-", "anchor", is_wanted, finding)
                elif is_wanted or "quiet:" in line:
                    yield row("-", "fixture", is_wanted, finding)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--linter", default="target/release/widthlint", type=os.path.abspath)
    linter = parser.parse_args().linter
    rows = collections.Counter([*of_corpus(linter), *of_bugs(linter), *of_fixtures(linter)])
    # Unjudged findings are many, and no figure is about their repositories.
    merged: collections.Counter[tuple[str, ...]] = collections.Counter()
    for (repo, source, *rest), count in rows.items():
        merged["-" if source == "unjudged" else repo, source, *rest] += count
    with (STUDY / "evidence.tsv").open("w") as file:
        print("repo", "source", "verdict", "column", "signs", "count", sep="\t", file=file)
        for fields, count in sorted(merged.items()):
            print(*fields, count, sep="\t", file=file)


if __name__ == "__main__":
    main()
