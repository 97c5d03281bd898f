"""Asks `widthlint server` what width it gives to variables, and compares that with the truth."""

import itertools
import json
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from product import Widthlint
from verdicts import Verdict

# A hover analyses its whole file.
LINES_PER_FILE = 25
VARIABLE = "held"


class Server:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout
        self.ids = itertools.count()

    def send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.input.flush()

    def ask(self, method: str, params: Any) -> Any:
        asked = next(self.ids)
        self.send(id=asked, method=method, params=params)
        while True:
            length = int(self.output.readline().split(b":")[1])
            self.output.readline()
            message = json.loads(self.output.read(length))
            if message.get("id") == asked and "method" not in message:
                return message["result"]

    def widths(self, file: Path, program: str) -> list[str | None]:
        """One for each line that holds the variable, at its last mention there."""
        document = {"uri": file.as_uri()}
        opened = {**document, "languageId": "", "version": 1, "text": program}
        self.send(method="textDocument/didOpen", params={"textDocument": opened})
        widths = []
        for line, text in enumerate(program.splitlines()):
            if VARIABLE in text:
                position = {"line": line, "character": text.rindex(VARIABLE)}
                place = {"textDocument": document, "position": position}
                hover = self.ask("textDocument/hover", place)
                found = hover and re.search(
                    r"Width: (\S+) \((\d+) bits", hover["contents"]["value"]
                )
                widths.append(as_dtype(found[1], found[2]) if found else None)
        self.send(method="textDocument/didClose", params={"textDocument": document})
        return widths


def as_dtype(spelling: str, bits: str) -> str:
    kinds = {"u": "uint", "i": "int", "f": "float", "b": "bfloat"}
    return kinds[spelling.split(".")[-1][0]] + bits


def believed(
    widthlint: Widthlint,
    lines: list[str],
    suffix: str,
    program: Callable[[str], str],
    settings: str = "",
) -> list[str | None]:
    """`program` makes a file of some of the lines."""
    command = [str(widthlint.binary), "server"]
    with (
        tempfile.TemporaryDirectory() as name,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
    ):
        Path(name, "widthlint.toml").write_text(settings)
        server = Server(process)
        server.ask("initialize", {"processId": None, "rootUri": None, "capabilities": {}})
        server.send(method="initialized", params={})
        widths = []
        for start in range(0, len(lines), LINES_PER_FILE):
            file = Path(name, f"lines_{start}{suffix}")
            widths += server.widths(file, program("\n".join(lines[start : start + LINES_PER_FILE])))
        server.ask("shutdown", None)
        server.send(method="exit")
        return widths


def agreement(
    subject: str, cases: list[str], beliefs: list[str | None], truths: list[str | None]
) -> Verdict:
    """Not knowing is allowed, and so is any belief about code that the library refuses."""
    valid = [each for each in zip(cases, beliefs, truths, strict=True) if each[2]]
    known = [each for each in valid if each[1]]
    wrong = [f"{case}: {truth}, not {belief}" for case, belief, truth in known if belief != truth]
    counts = (
        f"{len(known) - len(wrong)} right, {len(wrong)} wrong, {len(valid) - len(known)} unknown"
    )
    return Verdict(f"{subject}: {counts}", bool(known) and not wrong, "\n".join(wrong))
