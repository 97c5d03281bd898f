"""Shows that a bad program fails as expected, and that its good and its fixed version work."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import programs
from product import CHECKOUT, FIX, Widthlint
from programs import Outcome
from verdicts import Verdict

SUFFIXES = {"rust": ".rs", "python": ".py", "cpp": ".cpp", "cuda": ".cu"}
SECONDS_TO_CALL_IT_A_HANG = 10
# A fix must be right whatever the confidence of its finding.
ANY_CONFIDENCE = ("--confidence", "possible")

Runner = Callable[[str, str, float], Outcome]


@dataclass(frozen=True)
class Example:
    name: str
    rule: str
    suffix: str
    bad: str
    good: str | None = None
    options: tuple[str, ...] = ()

    @property
    def is_kernel(self) -> bool:
        return self.suffix == ".cu" or programs.is_triton(self.bad)


def pages() -> dict[str, Example]:
    examples = {}
    for page in sorted(CHECKOUT.glob("rules/src/*.md")):
        rule, text = page.stem.replace("_", "-"), page.read_text()
        (language, bad), (_, good) = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text)
        # A good example may show only the part that changes.
        if (main := re.search(r"(?ms)^(fn|int) main\(.*", bad)) and " main(" not in good:
            good += main[0]
        examples[rule] = Example(f"page {rule}", rule, SUFFIXES[language], bad, good)
    return examples


def own(folder: str) -> Iterator[tuple[Example, str]]:
    """Each starts with the comment `RULE: REMARK`. The remark is yielded with it."""
    for file in sorted((programs.HERE / "fixtures" / folder).iterdir()):
        text = file.read_text()
        rule, remark = text.splitlines()[0].lstrip("#/ ").split(": ", 1)
        yield (
            Example(f"{folder}/{file.name}", rule, file.suffix, text, options=ANY_CONFIDENCE),
            remark,
        )


def prove(
    widthlint: Widthlint, example: Example, run: Runner, failure: str, ending: str | None = None
) -> Iterator[Verdict]:
    """`failure` is a pattern for how the bad one fails, and `ending` for a good one that must."""
    name, suffix, options = example.name, example.suffix, example.options
    findings, _ = widthlint.check_text(example.bad, suffix, *options)
    reported = [finding for finding in findings if finding["rule"] == example.rule]
    yield Verdict(f"{name}: is reported", bool(reported), str(findings))
    seconds = SECONDS_TO_CALL_IT_A_HANG if failure == programs.HANG else programs.SECONDS
    yield ends(f"{name}: the bad one", run(example.bad, suffix, seconds), failure)

    repairs = {"good": example.good} if example.good else {}
    if not repairs or any(finding["fix"] for finding in reported):
        repairs["fixed"] = widthlint.check_text(example.bad, suffix, *FIX, *options)[1]
    for kind, text in repairs.items():
        left, _ = widthlint.check_text(text, suffix, *options)
        yield Verdict(f"{name}: the {kind} one is not reported", not left, str(left))
        yield ends(f"{name}: the {kind} one", run(text, suffix, programs.SECONDS), ending)


def ends(subject: str, outcome: Outcome, failure: str | None) -> Verdict:
    if failure is None:
        return Verdict(f"{subject} works", outcome.works, outcome.output)
    words = outcome.failure(failure)
    return Verdict(f"{subject} ends in `{words or failure}`", bool(words), outcome.output)
