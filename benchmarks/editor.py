#!/usr/bin/env python3
"""Measures the language server as someone types: delay from edit to diagnostics, and memory.

Linux only. Exits with 1 if a bound is missed.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from speed import build_linter

DELAY_LIMIT_MS = 50
GROWTH_LIMIT = 1.2


@dataclass(frozen=True)
class Case:
    language: str
    file: str
    """A pattern below the corpus, whose first part is the repository."""
    statement: str
    """Typed a character at a time, so most edits leave a syntax error, as in real typing."""
    before: str
    """The typing happens above the first line past the middle of the file that starts so."""


CASES = [
    Case(
        "rust", "burn*/crates/burn-flex/src/ops/fft.rs", "let n{} = data.len() * (4 + 1);", "let "
    ),
    Case(
        "python",
        "FBGEMM*/fbgemm_gpu/fbgemm_gpu/split_table_batched_embeddings_ops_inference.py",
        "n{} = indices.numel() * (4 + 1)",
        "self.",
    ),
    Case(
        "python",
        "Megatron-LM*/megatron/core/transformer/moe/token_dispatcher.py",
        "n{} = probs.numel() * (4 + 1)",
        "self.",
    ),
    Case(
        "cuda-cpp",
        "Liger-Kernel*/liger_cute_kernels/csrc/core/src/moe/moe_bwd.cu",
        "int n{} = blockIdx.x * (4 + 1);",
        "int ",
    ),
    Case(
        "cpp",
        "FBGEMM*/fbgemm_gpu/src/jagged_tensor_ops/jagged_tensor_ops_cpu.cpp",
        "int n{} = values.numel() * (4 + 1);",
        "const ",
    ),
]


class Server:
    def __init__(self, binary: Path, root: Path) -> None:
        self.process = subprocess.Popen(
            [binary, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.send(frame("initialize", {"capabilities": {}, "rootUri": root.as_uri()}, id=1))
        self.receive()
        self.send(frame("initialized", {}))

    def send(self, message: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(message)
        self.process.stdin.flush()

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        header = self.process.stdout.readline()
        if not header:
            sys.exit("the server died")
        self.process.stdout.readline()
        message: dict[str, Any] = json.loads(self.process.stdout.read(int(header.split()[1])))
        return message

    def await_diagnostics(self, version: int) -> None:
        while (params := self.receive().get("params", {})).get("version") != version:
            if "message" in params:
                sys.exit(params["message"])
        for diagnostic in params["diagnostics"]:
            if "code" not in diagnostic:
                sys.exit(diagnostic["message"])

    def cpu_ms(self) -> float:
        """Of all threads. Unlike the delay, it hardly depends on what else the machine does."""
        # The clock that clock_getcpuclockid(3) gives for another process.
        return time.clock_gettime((~self.process.pid << 3) | 2) * 1000

    def resident_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024

    def stop(self) -> None:
        self.process.communicate(frame("shutdown", None, id=2) + frame("exit", None))


def frame(method: str, params: object, **fields: int) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def percentile(values: list[float], rank: int) -> float:
    return statistics.quantiles(values, n=100)[rank - 1]


def measure(binary: Path, corpus: Path, case: Case, edits: int) -> bool:
    """Prints one row of the table, and says whether it is within the limits."""
    path = next(corpus.glob(case.file), None) or sys.exit(f"{corpus} has no {case.file}")
    text = path.read_text()
    line = re.compile(rf"^([ \t]+){re.escape(case.before)}", re.MULTILINE).search(
        text, len(text) // 2
    )
    assert line, f"no line to type above in {path}"
    above, below = text[: line.start()] + line[1], "\n" + text[line.start() :]

    server = Server(binary, corpus / path.relative_to(corpus).parts[0])
    document = {"uri": path.as_uri(), "version": 0}
    item = {**document, "languageId": case.language, "text": text}
    server.send(frame("textDocument/didOpen", {"textDocument": item}))
    server.await_diagnostics(0)

    delays: list[float] = []
    cpu: list[float] = []
    memory: list[float] = []
    statement, typed = "", 0
    for version in range(1, edits + 1):
        if typed == len(statement):
            # A new name each time, so that a table of names that only grows would show.
            statement, typed = case.statement.format(version), 0
        typed += 1
        params = {
            "textDocument": {**document, "version": version},
            "contentChanges": [{"text": above + statement[:typed] + below}],
        }
        message = frame("textDocument/didChange", params)
        cpu_before, start = server.cpu_ms(), time.perf_counter()
        server.send(message)
        server.await_diagnostics(version)
        delays.append((time.perf_counter() - start) * 1000)
        cpu.append(server.cpu_ms() - cpu_before)
        if version in (edits // 10, edits):
            memory.append(server.resident_mib())
    server.stop()

    early, late = memory
    print(
        f"| `{path.name}` | {len(text.splitlines()):,} "
        f"| {percentile(delays, 50):.1f} | {percentile(delays, 95):.1f} "
        f"| {percentile(cpu, 50):.1f} | {percentile(cpu, 95):.1f} | {early:.1f} | {late:.1f} |",
        flush=True,
    )
    return percentile(delays, 95) <= DELAY_LIMIT_MS and late <= early * GROWTH_LIMIT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds the corpus's repositories")
    parser.add_argument("--linter", type=Path, help="a binary to use instead of building one")
    parser.add_argument("--edits", type=int, default=10_000, help="for each file; at least 20")
    args = parser.parse_args()
    if args.edits < 20:
        parser.error("--edits must be at least 20")
    binary = args.linter.resolve() if args.linter else build_linter()
    print(
        "| File | Lines | Delay, median (ms) | Delay, p95 | CPU, median (ms) | CPU, p95 "
        f"| MiB after {args.edits // 10:,} edits | after {args.edits:,} |\n|{'---|' * 8}"
    )
    within = [measure(binary, args.corpus.resolve(), it, args.edits) for it in CASES]
    if not all(within):
        sys.exit(f"past a limit: {DELAY_LIMIT_MS} ms at p95, or {GROWTH_LIMIT} times the memory")


if __name__ == "__main__":
    main()
