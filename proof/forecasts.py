"""Runs kernels one step below their forecast break point, and at it.

A program in `fixtures/forecasts` gives its scale on its first line. Its `mark` takes a buffer, the
tokens and those sizes in their order, and sets the last element of every row.
"""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

from product import Widthlint
from programs import HERE, Outcome, run, run_without_gpu
from verdicts import Verdict

MISSED = "the last element was not written"

# The tensor is the far end of an allocation, so that a wrapped offset does not fault.
CUDA_MAIN = """
#include <cstdio>
int main() {{
  char *memory, last;
  cudaMalloc(&memory, (1LL << 31) + {elements});
  char* x = memory + (1LL << 31);
  cudaMemset(x + {elements} - 1, 0, 1);
  mark(x, {arguments});
  cudaMemcpy(&last, x + {elements} - 1, 1, cudaMemcpyDeviceToHost);
  if (!last) puts("{missed}");
  return cudaDeviceSynchronize() != cudaSuccess || !last;
}}
"""
TRITON_MAIN = """
x = torch.empty((1 << 31) + {elements}, dtype=torch.int8, device="{device}")[1 << 31 :]
x[-1] = 0
mark(x, {arguments})
assert x[-1] == 1, "{missed}"
"""
INTERPRETED = 'import os\nos.environ["TRITON_INTERPRET"] = "1"\n'

Runner = Callable[[Path, dict[str, object]], Outcome]


def on_gpu(program: Path, holes: dict[str, object]) -> Outcome:
    main = CUDA_MAIN if program.suffix == ".cu" else TRITON_MAIN
    return run(program.read_text() + main.format(device="cuda", **holes), program.suffix)


def on_cpu(program: Path, holes: dict[str, object]) -> Outcome:
    if program.suffix == ".cu":
        return run_without_gpu(program.read_text() + CUDA_MAIN.format(**holes), ".cu")
    return run(INTERPRETED + program.read_text() + TRITON_MAIN.format(device="cpu", **holes), ".py")


def compare(widthlint: Widthlint, runner: Runner = on_cpu) -> Iterator[Verdict]:
    for program in sorted((HERE / "fixtures/forecasts").iterdir()):
        scale = program.read_text().splitlines()[0].split()[1:]
        sizes = [int(assignment.partition("=")[2]) for assignment in scale]
        sites = widthlint.forecast(program, *scale, "batch-tokens=8")
        point = min((site["breaks_at"] for site in sites if site["breaks_at"]), default=None)
        if point is None:
            yield Verdict(f"{program.name}: has a break point", False, str(sites))
            continue
        for tokens in (point - 1, point):
            holes = {
                "elements": tokens * math.prod(sizes),
                "arguments": ", ".join(map(str, [tokens, *sizes])),
                "missed": MISSED,
            }
            outcome = runner(program, holes)
            is_as_forecast = outcome.works if tokens < point else bool(outcome.failure(MISSED))
            claim = f"{program.name}: is {'right' if tokens < point else 'wrong'} at {tokens:,}"
            yield Verdict(claim, is_as_forecast, outcome.output)
