#!/usr/bin/env python3
"""Fits the ranking's weights to study/evidence.tsv, and cross-validates them by repository."""

from __future__ import annotations

import argparse
import collections
import csv
import math
import random
import re
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TABLE = HERE.parent / "linter/src/analysis/rank/evidence.rs"
COLUMNS = ("host", "kernel", "wait")
# The table's points for one unit of log-odds.
POINTS = 20
# A finding is `likely` from these log-odds up, in points.
CUTS = {"host": -27, "kernel": -16, "wait": 15}
# What one example counts for. Unjudged findings are taken to be false, as nearly all are.
TRUST = {"site": 1.5, "bug": 1.5, "unjudged": 0.05, "fixture": 2.0, "anchor": 4.0}
# A repository repeats itself, so beyond this many sites each counts for less.
FULL_SITES = 8
# How firmly a weight is held to its prior.
PULL = 5.0
FOLDS = 4
TABLE_TEXT = TABLE.read_text()
KIND_OF = dict(re.findall(r'(\w+) "([a-z-]+)" \[', TABLE_TEXT))
DOUBTS = re.findall(r"(\w+),", TABLE_TEXT.split("const DOUBTS")[1])
# These decide a confidence whatever the sum is.
DECISIVE = {"witness", "breaks-as-given", *(KIND_OF[sign] for sign in DOUBTS)}
OUT_OF_SCALE = {"far-from-limit", "beyond-plausible"}
EXPECTS_MORE = {"expects-more", "clamped-axis"}
BIAS = ""
Weights = dict[str, float]


@dataclass
class Example:
    repo: str
    source: str
    is_real: bool
    signs: list[str]
    count: int
    trust: float

    def points(self, weights: Weights) -> float:
        return sum(weights[sign] for sign in [BIAS, *self.signs])

    def is_shown(self, weights: Weights, cut: float) -> bool:
        return self.points(weights) >= cut


def read(name: str) -> list[dict[str, str]]:
    with (HERE / "study" / name).open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def is_decided_by_sum(signs: list[str]) -> bool:
    is_in_scale = bool(EXPECTS_MORE.intersection(signs)) or not OUT_OF_SCALE.intersection(signs)
    return is_in_scale and not DECISIVE.intersection(signs)


def examples_of(column: str) -> list[Example]:
    examples = []
    for row in read("evidence.tsv") + read("anchors.tsv"):
        signs, count = row["signs"].split(","), int(row["count"])
        if row["column"] == column and is_decided_by_sum(signs):
            trust = TRUST[row["source"]] * count
            examples.append(
                Example(row["repo"], row["source"], row["verdict"] == "real", signs, count, trust)
            )
    sites = [it for it in examples if it.source == "site"]
    judged = collections.Counter(it.repo for it in sites for _ in range(it.count))
    for site in sites:
        site.trust *= min(1.0, math.sqrt(FULL_SITES / judged[site.repo]))
    return examples


def fit(examples: list[Example], priors: Weights) -> Weights:
    """Logistic regression by coordinate descent. No weight may take the other sign than its prior."""
    weights = {**priors, BIAS: -2.0 * POINTS}
    points = [example.points(weights) for example in examples]
    having = {
        sign: [at for at, it in enumerate(examples) if sign in (BIAS, *it.signs)]
        for sign in weights
    }
    for _ in range(60):
        for sign in (it for it in weights if it == BIAS or priors[it] != 0):
            pull = 0.0 if sign == BIAS else PULL
            slope, curve = pull * (weights[sign] - priors.get(sign, 0)) / POINTS, pull
            for at in having[sign]:
                chance = 1 / (1 + math.exp(-points[at] / POINTS))
                slope += examples[at].trust * (chance - examples[at].is_real)
                curve += examples[at].trust * chance * (1 - chance)
            fitted = weights[sign] - POINTS * slope / curve
            fitted = 0 if fitted * priors.get(sign, 0) < 0 else fitted
            for at in having[sign]:
                points[at] += fitted - weights[sign]
            weights[sign] = fitted
    return {sign: round(weight) for sign, weight in weights.items()}


def fit_to_anchors(examples: list[Example], priors: Weights, cut: float) -> Weights:
    """An anchor that comes out wrong counts double in the next fit."""
    for _ in range(6):
        weights = fit(examples, priors)
        wrong = [
            it
            for it in examples
            if it.source == "anchor" and it.is_shown(weights, cut) != it.is_real
        ]
        if not wrong:
            break
        for anchor in wrong:
            anchor.trust *= 2
    return weights


def cross_validate(column: str, examples: list[Example], priors: Weights) -> None:
    repos = sorted({example.repo for example in examples} - {"-"})
    random.Random(1).shuffle(repos)
    held_out: list[tuple[Example, Weights]] = []
    for fold in (set(repos[at::FOLDS]) for at in range(FOLDS)):
        weights = fit([it for it in examples if it.repo not in fold], priors)
        held_out += [(it, weights) for it in examples if it.repo in fold]
    for step in (-10, 0, 10):
        shown = [it for it, weights in held_out if it.is_shown(weights, CUTS[column] + step)]
        sites = sum(it.count for it in shown if it.source == "site")
        real = sum(it.count for it in shown if it.source == "site" and it.is_real)
        bugs = sum(it.count for it in shown if it.source == "bug")
        print(
            f"{column:6} threshold{step:+3}: {real} of {sites} judged sites real ({real / sites:.0%}), {bugs} bugs"
        )


def with_weights(table: str, columns: dict[str, Weights]) -> str:
    def row(match: re.Match[str]) -> str:
        return f'"{match[1]}" {[weights[match[1]] for weights in columns.values()]}'

    table = re.sub(r'"([a-z-]+)" \[[-\d, ]+\]', row, table)
    thresholds = [CUTS[column] - weights[BIAS] for column, weights in columns.items()]
    return re.sub(r"(const LIKELY: .* = ).*;", rf"\g<1>{thresholds};", table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="put the weights in the table")
    writes = parser.parse_args().write
    fitted: dict[str, Weights] = {}
    for column in COLUMNS:
        examples, priors = (
            examples_of(column),
            {it["sign"]: float(it[column]) for it in read("priors.tsv")},
        )
        fitted[column] = fit_to_anchors(examples, priors, CUTS[column])
        cross_validate(column, examples, priors)
    table = with_weights(TABLE_TEXT, fitted)
    if writes:
        TABLE.write_text(table)
    elif table != TABLE_TEXT:
        raise SystemExit(f"{TABLE.name} holds other weights than these; --write replaces them")


if __name__ == "__main__":
    main()
