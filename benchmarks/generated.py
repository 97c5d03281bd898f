"""Programs of any length for the benchmarks: tables of literals, and code that is dense in what the
analysis works hardest on: new variables, branches, loops, narrowing casts and compare-and-swaps."""

import random
from dataclasses import dataclass

FUNCTIONS_PER_FILE = 500
LINES_PER_FUNCTION = 1000


@dataclass(frozen=True)
class Template:
    """Each `@` stands for a number that makes a name unique, or for a table's elements."""

    language: str
    suffix: str
    prelude: str
    opening: str
    step: str
    closing: str
    around_table: str

    def _function(self, number: int, steps: int) -> str:
        body = "".join(self.step.replace("@", str(step)) for step in range(steps))
        return self.opening.replace("@", str(number)) + body + self.closing

    def file(self, times: int) -> str:
        functions = (self._function(number, 2) for number in range(FUNCTIONS_PER_FILE * times))
        return self.prelude + "".join(functions)

    def function(self, times: int) -> str:
        return self.prelude + self._function(0, LINES_PER_FUNCTION * times // self.step.count("\n"))

    def table(self, size: int) -> str:
        """About `size` bytes, laid out as `xxd -i` lays out a binary."""
        data = random.Random(0).randbytes(size // len("0x00, "))
        rows = (data[start : start + 12] for start in range(0, len(data), 12))
        lines = "".join(" ".join(f"{byte:#04x}," for byte in row) + "\n" for row in rows)
        return self.prelude + self.around_table.replace("@", lines) + self._function(0, 1)


TEMPLATES = (
    Template(
        "Rust",
        ".rs",
        "",
        "pub fn stage@(data: &[u8], limit: u64) -> u64 {\n    let mut total: u64 = 0;\n",
        """\
    let size@ = (data.len() % 4096) as u32;
    if total > limit { return total; }
    for _ in 0..size@ { total += size@ as u64; }
    let low@ = if size@ > 9 { size@ as u16 } else { 0 };
""",
        "    total\n}\n",
        "pub static CUBIN: &[u8] = &[\n@];\n",
    ),
    Template(
        "Python",
        ".py",
        "import numpy as np\nimport torch\n",
        "def stage@(data, limit):\n    total_bytes = 0\n",
        """\
    size@ = np.int32(data.nbytes % 4096)
    if total_bytes > limit: return total_bytes
    for _ in range(size@): total_bytes += int(size@)
    low@ = torch.tensor(size@ if size@ > 9 else 0, dtype=torch.int16)
""",
        "    return total_bytes\n",
        "CUBIN = [\n@]\n",
    ),
    Template(
        "C++",
        ".cpp",
        "#include <cstdint>\n",
        "int64_t stage@(const at::Tensor& data, int64_t limit) {\n  int64_t total = 0;\n",
        """\
  int size@ = data.numel() % 4096;
  if (total > limit) { return total; }
  for (int i = 0; i < size@; ++i) { total += size@; }
  short low@ = size@ > 9 ? static_cast<short>(size@) : 0;
""",
        "  return total;\n}\n",
        "unsigned char cubin[] = {\n@};\n",
    ),
)

EXCHANGES = Template(
    "CUDA",
    ".cu",
    "",
    "__device__ void stage@(int* slots, int* lock, int limit) {\n",
    """\
  int seen@ = slots[@];
  while (atomicCAS(slots + @, seen@, seen@ + 1) != seen@) { seen@ = slots[@]; }
  while (atomicCAS(lock + @, 0, 1) != 0) {}
  atomicCAS(slots + @, limit, limit + @);
""",
    "}\n",
    "",
)
