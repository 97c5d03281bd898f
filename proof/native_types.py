"""Compares the widths that widthlint gives to C++ and Rust types with those of g++ and rustc."""

import itertools
from collections.abc import Iterator

import programs
import tables
from beliefs import VARIABLE, agreement, believed
from product import Widthlint
from verdicts import Verdict

CPP_PROBE = """
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <ios>
#include <sys/types.h>
#include <type_traits>
using namespace std;
template <class T> void print(T) {
  const char* kind = is_floating_point_v<T> ? "float" : is_signed_v<T> ? "int" : "uint";
  printf("%s%zu\\n", kind, sizeof(T) * 8);
}
template <class T> void print(atomic<T>) { print(T{}); }
"""
RUST_PROBE = """
use std::{ffi::*, num::*, sync::atomic::*};
fn print<T>() {
    let name = std::any::type_name::<T>().to_lowercase();
    let number = name.rsplit(['<', ':']).next().unwrap().trim_start_matches("atomic");
    let kind = match &number[..1] { "u" => "uint", "i" => "int", _ => "float" };
    println!("{kind}{}", size_of::<T>() * 8);
}
"""
# Defined by Windows, CUDA, Python or a framework, and so unknown to a bare compiler.
FOREIGN = [
    "int32",
    "int64",
    "INT64",
    "Py_ssize_t",
    "uint8",
    "uchar",
    "byte",
    "uint16",
    "uint32",
    "UINT",
    "DWORD",
    "uint64",
    "UINT64",
    "SIZE_T",
    "half",
    "__half",
    "__nv_bfloat16",
    "nv_bfloat16",
    *("cl_short", "cl_int", "cl_uint", "cl_long", "cl_ulong", "GLint", "GLuint", "GLsizei"),
    *("jint", "jsize", "jlong", "npy_intp", "uInt", "VkDeviceSize"),
    "f16",
    "bf16",
]
CPP_ARITHMETIC = [
    *[
        "char",
        "short",
        "int",
        "long",
        "float",
        "double",
        "uint8_t",
        "uint16_t",
        "unsigned",
        "size_t",
    ],
    *("signed char", "unsigned char", "unsigned short", "unsigned int", "long int"),
    *("long long", "unsigned long", "unsigned long long", "long unsigned int", "short int"),
]


def printed(program: str, suffix: str) -> list[str | None]:
    outcome = programs.run(program, suffix)
    if not outcome.works:
        raise SystemExit(outcome.output)
    return list(outcome.output.splitlines()[:-1])


def compare(widthlint: Widthlint) -> Iterator[Verdict]:
    def native(table: str) -> list[str]:
        return [name for name in tables.names("numbers", table) if name not in FOREIGN]

    def judge(subject: str, cases: list[str], lines: list[str], suffix: str, probe: str) -> Verdict:
        return agreement(
            subject, cases, believed(widthlint, lines, suffix, str), printed(probe, suffix)
        )

    types = native("RUST")
    lines = [f"fn f{at}({VARIABLE}: {name}) {{ g({VARIABLE}); }}" for at, name in enumerate(types)]
    calls = "".join(f"print::<{name}>();" for name in types)
    yield judge("Rust types", types, lines, ".rs", f"{RUST_PROBE} fn main() {{ {calls} }}")

    types = native("CPP") + CPP_ARITHMETIC
    lines = [f"void f{at}({name} {VARIABLE}) {{ g({VARIABLE}); }}" for at, name in enumerate(types)]
    calls = "".join(f"{{ using T = {name}; print(T{{}}); }}" for name in types)
    yield judge("C++ types", types, lines, ".cpp", f"{CPP_PROBE} int main() {{ {calls} }}")

    pairs = list(itertools.product(CPP_ARITHMETIC, repeat=2))
    lines = [
        f"void f{at}({left} a, {right} b) {{ auto {VARIABLE} = a * b; g({VARIABLE}); }}"
        for at, (left, right) in enumerate(pairs)
    ]
    cases = [f"({left})1 * ({right})1" for left, right in pairs]
    calls = "".join(f"print({case});" for case in cases)
    yield judge("C++ promotions", cases, lines, ".cpp", f"{CPP_PROBE} int main() {{ {calls} }}")
