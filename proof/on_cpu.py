"""Runs the rules' claims on real compilers and libraries, without a GPU."""

import sys
from collections.abc import Iterator
from importlib.metadata import version

import examples
import fixture_fixes
import forecasts
import formats
import library_names
import native_types
import python_dtypes
import refusals
from product import FIX, Widthlint, argument_parser, given_or_built
from programs import HANG, is_triton, run_without_gpu
from triton_ir import NARROW_PRODUCT
from verdicts import Verdict, tally

# How each page's bad example fails.
FAILURES = {
    "ineffective-widening": "AssertionError",
    "kernel-offset": NARROW_PRODUCT,
    "memory-budget": "Assertion `capacity",
    "narrow-accumulator": "attempt to add with overflow",
    "narrow-counter": r"cannot be converted to type int\w* without overflow",
    "narrow-format-field": "'I' format requires 0 <= number <= 4294967295",
    "narrow-id": "AssertionError",
    "narrow-product": "attempt to multiply with overflow",
    "truncated-size": "Assertion `count",
    "unbounded-spin": HANG,
    "unchecked-atomic": "left == right` failed",
    "unsigned-serialization": "UntypedStorage' has no attribute 'dtype'",
    "unsigned-wrap": "AssertionError",
}
# A wait for something that never comes can at best give up.
ENDINGS = {"unbounded-spin": "the kernel trapped"}
# Only a driver refuses a grid, and a comment does not run.
NOT_RUN = {"grid-limit", "unused-suppression"}


def pages(widthlint: Widthlint) -> Iterator[Verdict]:
    for rule, page in examples.pages().items():
        if rule in FAILURES:
            failure, ending = FAILURES[rule], ENDINGS.get(rule)
            yield from examples.prove(widthlint, page, run_without_gpu, failure, ending)
        elif rule not in NOT_RUN:
            yield Verdict(f"{page.name}: is proved", False, "add its failure to FAILURES")


def mended(widthlint: Widthlint) -> Iterator[Verdict]:
    for example, failure in examples.own("mended"):
        failure = NARROW_PRODUCT if is_triton(example.bad) else failure
        yield from examples.prove(widthlint, example, run_without_gpu, failure)


def failing(widthlint: Widthlint) -> Iterator[Verdict]:
    """Programs that show what a library does with a hazard, whether or not it has a fix."""
    for example, failure in examples.own("failing"):
        findings, _ = widthlint.check_text(example.bad, example.suffix, *example.options)
        rules = {finding["rule"] for finding in findings}
        yield Verdict(f"{example.name}: is reported", example.rule in rules, str(findings))
        yield examples.ends(example.name, run_without_gpu(example.bad, example.suffix), failure)


def unharmed(widthlint: Widthlint) -> Iterator[Verdict]:
    """Working programs that a careless fix would break. Offering none is right too."""
    for example, _ in examples.own("unharmed"):
        findings, _ = widthlint.check_text(example.bad, example.suffix, *example.options)
        rules = {finding["rule"] for finding in findings}
        yield Verdict(f"{example.name}: is reported", example.rule in rules, str(findings))
        _, fixed = widthlint.check_text(example.bad, example.suffix, *FIX, *example.options)
        state = "left alone" if fixed == example.bad else "fixed"
        outcome = run_without_gpu(fixed, example.suffix)
        yield examples.ends(f"{example.name}: is {state}, and", outcome, None)


PARTS = {
    "pages": pages,
    "mended": mended,
    "failing": failing,
    "unharmed": unharmed,
    "forecasts": forecasts.compare,
    "fixtures": fixture_fixes.build_all,
    "dtypes": python_dtypes.compare,
    "types": native_types.compare,
    "refusals": refusals.compare,
    "formats": formats.compare,
    "names": library_names.look_up,
}


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("parts", nargs="*", choices=list(PARTS), help="default: all")
    arguments = parser.parse_args()
    widthlint = given_or_built(arguments.widthlint)
    libraries = ["numpy", "torch", "jax", "tensorflow-cpu", "pyarrow", "triton"]
    print(", ".join(f"{library} {version(library)}" for library in libraries))
    parts = arguments.parts or PARTS
    return tally(verdict for part in parts for verdict in PARTS[part](widthlint))


if __name__ == "__main__":
    sys.exit(main())
