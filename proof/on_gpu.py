"""Runs the kernel rules' claims on an NVIDIA GPU. No spin is ever launched."""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace

import examples
import forecasts
from product import Widthlint, argument_parser, given_or_built
from programs import run
from verdicts import Verdict, tally

LAUNCH_STATUS = "return cudaGetLastError() != cudaSuccess;"
LAUNCH_STATUS_ALOUD = """
  const cudaError_t status = cudaGetLastError();
  printf("launch: %s\\n", cudaGetErrorString(status));
  return status != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
"""


def aloud(program: str) -> str:
    """The page's program tells only that its launch failed, and not why."""
    return "#include <cstdio>\n" + program.replace(LAUNCH_STATUS, LAUNCH_STATUS_ALOUD)


def claims(widthlint: Widthlint) -> Iterator[Verdict]:
    pages = examples.pages()
    grid = pages["grid-limit"]
    grid = replace(grid, bad=aloud(grid.bad), good=grid.good and aloud(grid.good))
    yield from examples.prove(widthlint, grid, run, "launch: invalid (configuration )?argument")
    for example, failure in examples.own("mended"):
        if example.is_kernel:
            yield from examples.prove(widthlint, example, run, failure)
    # Which of the two it is depends on what lies before the tensor.
    fault = "illegal memory access|AssertionError"
    yield from examples.prove(widthlint, pages["kernel-offset"], run, fault)
    yield from forecasts.compare(widthlint, forecasts.on_gpu)


def main() -> int:
    widthlint = given_or_built(argument_parser(__doc__).parse_args().widthlint)
    card = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    subprocess.run(card, check=True)
    return tally(claims(widthlint))


if __name__ == "__main__":
    sys.exit(main())
