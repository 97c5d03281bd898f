"""Runs widthlint as a user does."""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parent.parent
FIX = ("--fix", "--unsafe-fixes")

Finding = dict[str, Any]


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    warnings: str


@dataclass(frozen=True)
class Widthlint:
    binary: Path

    def check(self, folder: Path, *options: str) -> Report:
        command = [str(self.binary), "check", "--output-format", "json", *options]
        done = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True)
        if not done.stdout:
            raise SystemExit(f"widthlint exited with {done.returncode}: {done.stderr}")
        return Report(json.loads(done.stdout)["findings"], done.stderr)

    def forecast(self, file: Path, *scale: str) -> list[dict[str, Any]]:
        """The sites of the file, on its own."""
        command = [str(self.binary), "forecast", "--isolated", "--output-format", "json"]
        command += [f"--scale={assignment}" for assignment in scale]
        with tempfile.TemporaryDirectory() as name:
            Path(name, file.name).write_bytes(file.read_bytes())
            done = subprocess.run(command, cwd=name, check=False, capture_output=True, text=True)
        if not done.stdout:
            raise SystemExit(f"widthlint exited with {done.returncode}: {done.stderr}")
        return list(json.loads(done.stdout)["sites"])

    def check_text(
        self, text: str, suffix: str, *options: str, settings: str = ""
    ) -> tuple[list[Finding], str]:
        """The findings, and the text as the run left it."""
        with tempfile.TemporaryDirectory() as name:
            file = Path(name, f"program{suffix}")
            file.write_text(text)
            Path(name, "widthlint.toml").write_text(settings)
            return self.check(file.parent, *options).findings, file.read_text()


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--widthlint", type=Path, metavar="BINARY", help="default: build it")
    return parser


def given_or_built(binary: Path | None) -> Widthlint:
    if binary is not None:
        return Widthlint(binary.resolve())
    build = ["cargo", "build", "--profile", "quick", "--message-format", "json-render-diagnostics"]
    messages = subprocess.check_output(build, cwd=CHECKOUT, text=True).splitlines()
    built = (json.loads(message).get("executable") for message in messages)
    return Widthlint(Path(next(filter(None, built))))
