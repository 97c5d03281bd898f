#!/usr/bin/env python3
"""Measures widthlint against ruff and ast-grep, and against itself on more threads and more code.

Times are medians of interleaved runs, and are judged only as ratios. Exits with 1 if a bound is
missed.
"""

import argparse
import os
import platform
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import generated

ROOT = Path(__file__).resolve().parent.parent
PYTHON_REPOSITORIES = ("Megatron-Bridge", "Megatron-LM", "datasets", "torchrec", "Liger-Kernel")
RUST_REPOSITORIES = ("cubecl", "burn", "tokenizers")
COPIED_REPOSITORIES = ("datasets", "tokenizers", "apex")
KERNEL_REPOSITORIES = ("Liger-Kernel", "apex")
SINGLE_FILE_SUFFIXES = {"Megatron-LM": ".py", "FBGEMM": ".cu", "burn": ".rs"}
MODEL_SCALE = ("--scale=hidden=7168", "--scale=vocabulary=151936", "--scale=batch-tokens=128Ki")
SINGLE_FILES = 9
SINGLE_FILE_LINES = 1000
MAX_PEAK_MIB = 350
TABLE_BYTES = 1_500_000
MAX_ORDINARY_BYTES = 50_000


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mib: float


@dataclass(frozen=True)
class Command:
    words: Sequence[str | Path]
    threads: int | None = None

    def run(self, folder: Path) -> Cost:
        threads = {"RAYON_NUM_THREADS": str(self.threads)} if self.threads else {}
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            child = subprocess.Popen(
                self.words,
                cwd=folder,
                env=os.environ | threads,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            # 1 stands for findings, or for no match. A run that skipped files proves nothing.
            if child.returncode not in (0, 1):
                errors.seek(0)
                sys.exit(f"{self.words[0]} failed:\n{errors.read().decode(errors='replace')}")
        units_per_mib = 1 << (20 if sys.platform == "darwin" else 10)
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / units_per_mib)


@dataclass(frozen=True)
class Row:
    work: str
    measured: Cost
    reference: Cost
    bound: float
    is_minimum: bool = False

    @property
    def ratio(self) -> float:
        return self.measured.wall / self.reference.wall

    @property
    def holds(self) -> bool:
        return self.ratio >= self.bound if self.is_minimum else self.ratio <= self.bound

    def __str__(self) -> str:
        bound = f"{'≥' if self.is_minimum else '≤'} {self.bound:g}{'' if self.holds else ' MISSED'}"
        return (
            f"| {self.work} | {self.measured.wall * 1000:,.0f} | {self.reference.wall * 1000:,.0f} "
            f"| {self.ratio:.2f} | {self.measured.cpu / self.reference.cpu:.2f} | {bound} |"
        )


@dataclass(frozen=True)
class Benchmark:
    corpus: Path
    linter: Path
    peers: Path
    runs: int

    def check(self, *paths: Path, threads: int | None = None) -> Command:
        return Command([self.linter, "check", *paths], threads)

    def ruff(self, *paths: Path) -> Command:
        options = ["check", "--no-cache", "--isolated", "--silent"]
        return Command([self.peers / "ruff", *options, *paths])

    def ast_grep(self, language: str, *paths: Path) -> Command:
        return Command([self.peers / "ast-grep", "run", "-l", language, "-p", "$A += $B", *paths])

    def repositories(self, names: Sequence[str]) -> list[Path]:
        """The corpus's folders, each named as its repository, or `repository-commit`."""
        folders = {it.name.rpartition("-")[0]: it for it in self.corpus.iterdir()}
        folders |= {it.name: it for it in self.corpus.iterdir()}
        if missing := [name for name in names if name not in folders]:
            sys.exit(f"{self.corpus} has no folder for {', '.join(missing)}")
        return [folders[name] for name in names]

    def compare(self, measured: Command, reference: Command) -> tuple[Cost, Cost]:
        first, second = self.measure(measured, reference)
        return first, second

    def measure(self, *commands: Command) -> list[Cost]:
        """The first round only warms the page cache."""
        rounds = [[it.run(self.corpus) for it in commands] for _ in range(self.runs + 1)]
        return [median(costs) for costs in zip(*rounds[1:], strict=True)]

    def python(self) -> Iterator[Row]:
        paths = self.repositories(PYTHON_REPOSITORIES)
        yield Row("Python, against ruff", *self.compare(self.check(*paths), self.ruff(*paths)), 2)

    def rust(self) -> Iterator[Row]:
        paths = self.repositories(RUST_REPOSITORIES)
        costs = self.compare(self.check(*paths), self.ast_grep("rust", *paths))
        yield Row("Rust, against ast-grep", *costs, 1.5)

    def cpp(self) -> Iterator[Row]:
        paths = sorted([*self.corpus.rglob("*.cu"), *self.corpus.rglob("*.cpp")])
        costs = self.compare(self.check(*paths), self.ast_grep("cpp", *paths))
        yield Row("`.cu` and `.cpp` files, against ast-grep", *costs, 2)

    def single(self) -> Iterator[Row]:
        """One file says little, since some have no callers. Tests would flatter the result."""
        for name, suffix in SINGLE_FILE_SUFFIXES.items():
            [folder] = self.repositories([name])
            paths = sorted(folder.rglob(f"*{suffix}"))
            files = [path for path in paths if "test" not in str(path.relative_to(folder))]
            files.sort(key=lambda path: abs(path.read_bytes().count(b"\n") - SINGLE_FILE_LINES))
            whole, *costs = self.measure(*map(self.check, [folder, *files[:SINGLE_FILES]]))
            costs.sort(key=lambda cost: cost.wall)
            for rank, cost in (("median", costs[len(costs) // 2]), ("worst", costs[-1])):
                work = f"One file of {name}, against all of it: {rank} of {len(costs)}"
                yield Row(work, cost, whole, 0.2)

    def threads(self) -> Iterator[Row]:
        costs = self.compare(self.check(self.corpus, threads=1), self.check(self.corpus, threads=2))
        yield Row("One thread, against two", *costs, 1.7, is_minimum=True)

    def forecast(self) -> Iterator[Row]:
        paths = self.repositories(KERNEL_REPOSITORIES)
        reference = Command([self.linter, "check", "--confidence", "possible", *paths])
        for sizes, scale in (("default sizes", ()), ("a model's sizes", MODEL_SCALE)):
            measured = Command([self.linter, "forecast", *paths, *scale])
            costs = self.compare(measured, Command([*reference.words, *scale]))
            yield Row(f"`forecast` at {sizes}, against `check --confidence possible`", *costs, 1.5)

    def scaling(self) -> Iterator[Row]:
        with tempfile.TemporaryDirectory() as name:
            copies = Path(name, "copies")
            for copy in range(10):
                for folder in self.repositories(COPIED_REPOSITORIES):
                    shutil.copytree(folder, copies / str(copy) / folder.name, symlinks=True)
            costs = self.compare(self.check(copies), self.check(copies / "0"))
            yield Row("Ten times the files", *costs, 12)
            for template in (*generated.TEMPLATES, generated.EXCHANGES):
                for unit, write in (("file", template.file), ("function", template.function)):
                    long, short = (Path(name, it + template.suffix) for it in ("long", "short"))
                    long.write_text(write(10))
                    short.write_text(write(1))
                    costs = self.compare(self.check(long), self.check(short))
                    yield Row(f"A {template.language} {unit} ten times as long", *costs, 12)

    def tables(self) -> Iterator[Row]:
        ordinary = ordinary_cpp(self.corpus, TABLE_BYTES)
        with tempfile.TemporaryDirectory() as name:
            code = Path(name, "code")
            code.mkdir()
            for number, path in enumerate(ordinary):
                shutil.copyfile(path, code / f"{number}{path.suffix}")
            for template in generated.TEMPLATES:
                table = Path(name, "table" + template.suffix)
                table.write_text(template.table(TABLE_BYTES))
                costs = self.compare(self.check(table, threads=1), self.check(code, threads=1))
                yield Row(f"A {template.language} table, against as much C++", *costs, 0.1)


def ordinary_cpp(corpus: Path, size: int) -> list[Path]:
    """Files of `size` bytes in all, at most. They are copied, so that no header adds to them."""
    paths = sorted([*corpus.rglob("*.cu"), *corpus.rglob("*.cpp")])
    random.Random(0).shuffle(paths)
    chosen = []
    for path in paths:
        if (length := path.stat().st_size) <= min(size, MAX_ORDINARY_BYTES):
            chosen.append(path)
            size -= length
    if size > MAX_ORDINARY_BYTES:
        sys.exit(f"{corpus} has too few .cu and .cpp files")
    return chosen


SECTIONS: dict[str, Callable[[Benchmark], Iterator[Row]]] = {
    "python": Benchmark.python,
    "rust": Benchmark.rust,
    "cpp": Benchmark.cpp,
    "single": Benchmark.single,
    "threads": Benchmark.threads,
    "forecast": Benchmark.forecast,
    "scaling": Benchmark.scaling,
    "tables": Benchmark.tables,
}


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(
        statistics.median(it.wall for it in costs),
        statistics.median(it.cpu for it in costs),
        statistics.median(it.peak_mib for it in costs),
    )


def build_linter() -> Path:
    build = ["cargo", "build", "--release", "--locked", "--target-dir", "target"]
    subprocess.run(build, cwd=ROOT, check=True)
    return ROOT / "target/release/widthlint"


def install_peers() -> Path:
    environment = ROOT / "target/benchmark-peers"
    if not environment.exists():
        venv.create(environment, with_pip=True)
    requirements = ROOT / "benchmarks/peers.txt"
    subprocess.run([environment / "bin/pip", "install", "-q", "-r", requirements], check=True)
    return environment / "bin"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds the corpus's repositories")
    parser.add_argument("--linter", type=Path, help="a binary to use instead of building one")
    parser.add_argument("--runs", type=int, default=7, help="timed runs of each command")
    parser.add_argument("--only", nargs="+", choices=[*SECTIONS, "memory"], help="what to measure")
    arguments = parser.parse_args()
    if not arguments.corpus.is_dir():
        parser.error(f"{arguments.corpus} is not a folder")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    chosen = arguments.only or [*SECTIONS, "memory"]
    linter = arguments.linter.resolve() if arguments.linter else build_linter()
    benchmark = Benchmark(arguments.corpus.resolve(), linter, install_peers(), arguments.runs)

    print(f"{platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| Work | ms | Reference, ms | Wall ratio | CPU ratio | Bound |")
    print("|---|--:|--:|--:|--:|---|")
    all_hold = True
    for row in (row for name in SECTIONS if name in chosen for row in SECTIONS[name](benchmark)):
        print(row, flush=True)
        all_hold &= row.holds
    if "memory" in chosen:
        peak = benchmark.check(benchmark.corpus).run(benchmark.corpus).peak_mib
        print(f"\nPeak memory on the whole corpus: {peak:.0f} MiB (at most {MAX_PEAK_MIB}).")
        all_hold &= peak <= MAX_PEAK_MIB
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
