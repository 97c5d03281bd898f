"""Compares the dtype that widthlint gives to a Python expression with the one that it has."""

import array
import ctypes
import itertools
import os
import re
import string
import warnings
from collections.abc import Iterator
from typing import Any

import tables
from beliefs import VARIABLE, agreement, believed
from product import Widthlint
from verdicts import Verdict

IMPORTS = """\
import array, ctypes, itertools, multiprocessing, torch, pandas as pd
import jax, jax.numpy as jnp, numpy as np, pyarrow as pa, pyarrow.compute as pc, tensorflow as tf
import keras, mlx.core as mx, polars as pl
"""
INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
DTYPES = [*INTEGERS, "float16", "bfloat16", "float32", "float64"]
# How each library makes an array of some data and a dtype.
MAKERS = {
    "np": "np.array({}, dtype=np.{})",
    "torch": "torch.tensor({}, dtype=torch.{})",
    "jnp": "jnp.array({}, dtype=jnp.{})",
    "tf": "tf.constant({}, dtype=tf.{})",
    "pa": "pa.array({}, type=pa.{}())",
    "mx": "mx.array({}, dtype=mx.{})",
    "keras.ops": "keras.ops.array({}, dtype='{}')",
}


def spellings(module: str) -> Iterator[str]:
    for name in [*tables.names("numbers", "DTYPES"), "int", "float"]:
        yield MAKERS[module].format("[1]", name)
        if module in ("np", "jnp"):
            yield from (f"{module}.zeros(2, dtype='{order}{name}')" for order in ("", "<", ">"))
    if module in ("np", "jnp"):
        yield from (f"{module}.zeros(2, dtype='{code}')" for code in string.ascii_letters)
    yield from (f"{module}.zeros(2, dtype={builtin})" for builtin in ("int", "float"))


def defaults(module: str) -> Iterator[str]:
    operands = ["3", "1.5", "[1, 2]", "[1.5]", "(2,)", "(2,), 7", "(2,), 1.5", "0.0, 3.0"]
    for name in tables.names("arrays", "FUNCTIONS"):
        # These would take the number for a file descriptor.
        if name not in ("fromfile", "memmap"):
            yield from (f"{module}.{name}({operand})" for operand in operands)


def promotions(module: str) -> Iterator[str]:
    make = MAKERS[module].format
    for left, right in itertools.product(DTYPES, repeat=2):
        for shapes in (("[1]", "[1]"), ("[1]", "1"), ("1", "1")):
            yield f"{make(shapes[0], left)} * {make(shapes[1], right)}"
    for dtype, operation in itertools.product(DTYPES, ["+ 2", "* 1.5", "/ 2", "// 2", "<< 2"]):
        yield f"{make('[1]', dtype)} {operation}"


def operations(module: str) -> Iterator[str]:
    both = tables.names("arrays", "BOTH")
    functions = [name for name in tables.names("arrays", "FUNCTIONS") if name.endswith("_like")]
    # MLX crashes on a `reshape` without a shape.
    methods = [name for name in both + tables.names("arrays", "METHODS") if name != "reshape"]
    owner = "pc" if module == "pa" else module
    for dtype in ["int16", "int32", "uint8", "uint32", "int64", "float32"]:
        data = MAKERS[module].format("[1, 2]", dtype)
        yield from (f"{owner}.{name}({data})" for name in both + functions)
        yield from (f"{data}.{name}()" for name in methods)
        for name in ("sum", "cumsum", "prod"):
            yield f"{owner}.{name}({data}, dtype={module}.int32)"
        wide = MAKERS[module].format("[1, 2]", "int64")
        yield f"{owner}.concatenate([{data}, {wide}])"
        for other in (wide, "-100", "[-100]", "1.5"):
            yield from (f"{owner}.append({data}, {other})", f"{owner}.hstack([{other}, {data}])")
        yield from (f"{data}.new_{made}" for made in ("zeros(2)", "tensor([1])", "full((2,), 1)"))
        yield f"{owner}.asarray({MAKERS['np'].format('[1, 2]', dtype)})"
        yield f"sum({data})"
        yield f"list(itertools.accumulate({data}))[1]"
        for axes in ("", ".reshape(1)", ".unsqueeze(0)", "[None]"):
            yield from (f"{data} * {wide}.{name}(){axes}" for name in ("max", "sum"))
        yield f"{owner}.where({wide} > 1, {data}, {wide})"


def pandas() -> Iterator[str]:
    for dtype in INTEGERS:
        nullable = dtype.capitalize().replace("Ui", "UI")
        spelled = [f"np.{dtype}", f"'{nullable}'", f"pd.{nullable}Dtype()", f"'{dtype}[pyarrow]'"]
        yield from (f"pd.Series([1], dtype={each})" for each in spelled)
        for use in (
            "sum()",
            "cumsum()",
            "max()",
            "values",
            "iloc[0]",
            "to_numpy()",
            "astype('i2')",
        ):
            yield f"pd.Series([1], dtype='{dtype}').{use}"
    yield "pd.util.hash_array(np.arange(2))"


def polars() -> Iterator[str]:
    for dtype in INTEGERS:
        spelled = "pl." + dtype.capitalize().replace("Ui", "UI")
        series = f"pl.Series([1], dtype={spelled})"
        yield from (
            series,
            f"pl.Series([1]).cast({spelled})",
            f"{series}.cum_sum()",
            f"{series} * 2",
        )


def standard_library() -> Iterator[str]:
    for code in array.typecodes:
        yield f"array.array('{code}', [1])"
        yield f"multiprocessing.RawValue('{code}', 1)"
        yield f"multiprocessing.sharedctypes.RawArray('{code}', [1])"
    yield from (f"ctypes.{name}(1)" for name in tables.names("numbers", "DTYPES"))


def dtype_of(value: Any) -> str | None:
    if isinstance(value, array.array | ctypes._SimpleCData | ctypes.Array):
        view = memoryview(value)
        code = view.format[-1]
        kind = "float" if code in "fd" else "uint" if code.isupper() else "int"
        return f"{kind}{view.itemsize * 8}"
    dtype = value.dtype if hasattr(value, "dtype") else value.type
    name = str(getattr(dtype, "name", dtype)).rpartition(".")[2]
    name = name.lower().removesuffix("[pyarrow]")
    name = {"halffloat": "float16", "float": "float32", "double": "float64"}.get(name, name)
    return name if re.fullmatch(r"(u?int|b?float)\d+", name) else None


def truth(expression: str, namespace: dict[str, Any]) -> str | None:
    try:
        if expression.startswith("jnp."):
            # Tracing gives the dtype without compiling anything.
            expression = f"jax.eval_shape(lambda: {expression})"
        return dtype_of(eval(expression, namespace))
    except Exception:
        # The expressions are generated blindly, and many are not valid in a given library.
        return None


def compare(widthlint: Widthlint) -> Iterator[Verdict]:
    warnings.simplefilter("ignore")
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
    namespace: dict[str, Any] = {}
    exec(IMPORTS, namespace)

    def judge(subject: str, expressions: Iterator[str], jax_x64: bool = False) -> Verdict:
        namespace["jax"].config.update("jax_enable_x64", jax_x64)
        truths = {expression: truth(expression, namespace) for expression in expressions}
        valid = [expression for expression in truths if truths[expression]]
        lines = [
            f"    {VARIABLE}{at} = {each}; use({VARIABLE}{at})" for at, each in enumerate(valid)
        ]
        settings = f"jax-x64 = {str(jax_x64).lower()}"
        beliefs = believed(
            widthlint, lines, ".py", lambda body: f"{IMPORTS}def f():\n{body}\n", settings
        )
        return agreement(subject, valid, beliefs, [truths[expression] for expression in valid])

    yield judge("array, ctypes and multiprocessing", standard_library())
    yield judge("pandas", pandas())
    yield judge("polars", polars())
    for module, jax_x64 in [*((module, False) for module in MAKERS), ("jnp", True)]:
        groups = [spellings, defaults, operations] + [promotions] * (module != "pa")
        for group in groups:
            subject = f"{module}{' with x64' * jax_x64} {group.__name__}"
            yield judge(subject, group(module), jax_x64)
