"""The result of checking one claim, and the tally of them all."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    claim: str
    holds: bool
    evidence: str = ""


def tally(verdicts: Iterable[Verdict]) -> int:
    """Prints each verdict as it comes, and returns the exit status."""
    held = failed = 0
    for verdict in verdicts:
        print("ok    " if verdict.holds else "FAILED", verdict.claim, flush=True)
        if verdict.holds:
            held += 1
        else:
            failed += 1
            print(textwrap.indent(verdict.evidence.strip(), " " * 9), flush=True)
    print(f"{held} claims hold, {failed} do not")
    return int(failed > 0 or held == 0)
