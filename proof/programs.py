"""Builds and runs one small program, in a process of its own and under a time limit."""

import multiprocessing
import os
import re
import runpy
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SECONDS = 300
HANG = "still running at the time limit"

COMPILERS = {
    ".rs": ["rustc", "--edition", "2021", "-C", "overflow-checks"],
    ".cpp": ["g++", "-std=c++17", "-fwrapv"],
    ".cu": ["nvcc", "-std=c++17", "-arch=native"],
}

# Importing torch takes longer than any program here, so they all fork from one import.
PYTHONS = multiprocessing.get_context("forkserver")
PYTHONS.set_forkserver_preload(["numpy", "torch"])


@dataclass(frozen=True)
class Outcome:
    works: bool
    output: str
    was_built: bool = True

    def failure(self, pattern: str) -> str | None:
        """The words with which it failed, if it failed in the way that the pattern describes."""
        found = re.search(pattern, self.output) if self.was_built and not self.works else None
        return found[0] if found else None


def run(text: str, suffix: str, seconds: float = SECONDS) -> Outcome:
    with tempfile.TemporaryDirectory() as name:
        source = Path(name, f"program{suffix}")
        source.write_text(text)
        return run_python(source, seconds) if suffix == ".py" else run_compiled(source, seconds)


def run_compiled(source: Path, seconds: float) -> Outcome:
    binary = source.with_suffix("")
    build = [*COMPILERS[source.suffix], str(source), "-o", str(binary)]
    built = subprocess.run(build, check=False, capture_output=True, text=True)
    if built.returncode != 0:
        return Outcome(False, built.stderr, was_built=False)
    try:
        done = subprocess.run(
            [binary], check=False, capture_output=True, text=True, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        return Outcome(False, HANG)
    return Outcome(done.returncode == 0, f"{done.stdout}{done.stderr}status {done.returncode}")


def run_python(source: Path, seconds: float) -> Outcome:
    process = PYTHONS.Process(target=execute, args=(source,))
    process.start()
    process.join(seconds)
    if process.is_alive():
        process.kill()
        process.join()
        return Outcome(False, HANG)
    return Outcome(process.exitcode == 0, source.with_suffix(".log").read_text())


def execute(source: Path) -> None:
    os.chdir(source.parent)
    with source.with_suffix(".log").open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    runpy.run_path(str(source), run_name="__main__")


def run_without_gpu(text: str, suffix: str, seconds: float = SECONDS) -> Outcome:
    """CUDA runs on stand-ins for its built-ins. Triton is compiled, and judged by its IR."""
    if suffix == ".cu":
        text = re.sub(r"(\w+)<<<(.*?)>>>", r"launcher(\1, \2)", text)
        text = text.replace("#include <cuda_runtime.h>", "")
        return run(f'#include "{HERE}/cuda_stand_ins.h"\n{text}', ".cpp", seconds)
    if is_triton(text):
        # A blank line pair ends the last kernel; the launch follows it.
        kernels = text[: text.index("\n\n\n", text.rindex("@triton.jit"))]
        text = f"{kernels}\n\nimport triton_ir\ntriton_ir.refuse_narrow_products(globals())\n"
    return run(text, suffix, seconds)


def is_triton(text: str) -> bool:
    return "@triton.jit" in text
