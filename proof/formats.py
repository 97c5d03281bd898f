"""Checks that widthlint reports an unsigned value in a format just when the real writer loses it."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from product import CHECKOUT, Widthlint
from refusals import Namespace, judge
from verdicts import Verdict

RULE = "unsigned-serialization"
IMPORTS = """\
import hashlib, io, json, os, pickle, random, secrets, sqlite3, struct
import bson, msgpack, orjson, tomli_w, torch, xxhash, yaml
import numpy as np, pandas as pd, pyarrow as pa, pyarrow.orc, tensorflow as tf
"""
# Each writes `x`.
PLAIN_WRITERS = [
    "json.dumps({'x': x})",
    "json.dumps([x], default=str)",
    "orjson.dumps([x])",
    "msgpack.packb([x])",
    "yaml.safe_dump([x])",
    "bson.encode({'x': x})",
    "pickle.dumps(x)",
]
NUMBER_WRITERS = [
    "sqlite3.connect(':memory:').execute('select ?', (x,))",
    "tf.train.Int64List(value=[x])",
]
# Each writes the data frame `x`.
TABLE_WRITERS = [
    "x.to_orc(io.BytesIO())",
    "pyarrow.orc.write_table(pa.Table.from_pandas(x), io.BytesIO())",
    "x.to_parquet(io.BytesIO())",
]
HASH_WRITERS = [
    "x.to_sql('rows', sqlite3.connect(':memory:'))",
    "assert all(row[0] is not None and row[0] < 2**63 for row in spark.createDataFrame(x).collect())",
]
BOXED = [
    "np.uint16(3)",
    "np.array([3], dtype=np.uint32).max()",
    "pd.Series([3], dtype='uint64').iloc[0]",
    "np.random.SeedSequence(1).generate_state(1, dtype=np.uint64)[0]",
    "pa.scalar(3, pa.uint32())",
    "int(np.uint32(3))",
    "round(np.uint32(3))",
    "list(pd.Series([3], dtype='uint32'))",
    "[each for each in pd.Series([3], dtype='uint32')]",
    "np.array([3], dtype=np.uint32).tolist()",
    "pa.scalar(3, pa.uint32()).as_py()",
]
NUMBERS = [
    *(
        f"{draw}({bits})"
        for draw in ("random.getrandbits", "secrets.randbits")
        for bits in (63, 64)
    ),
    *(f"random.randrange(2**{bits})" for bits in (63, 64)),
    *(f"int.from_bytes(os.urandom({length}))" for length in (7, 8)),
    *(f"int.from_bytes(hashlib.sha1(os.urandom(4)).digest()[{part}])" for part in (":8", "-7:")),
    *(f"int(hashlib.md5(os.urandom(4)).hexdigest()[:{digits}], 16)" for digits in (15, 16)),
    *(f"struct.unpack('{code}', os.urandom(8))[0]" for code in "qQ"),
    *(f"int(np.frombuffer(os.urandom(8), dtype='{code}')[0])" for code in "qQ"),
    *(f"hash(os.urandom(4)) % 2**{bits}" for bits in (63, 64)),
    "int(np.random.default_rng().integers(2**64, dtype=np.uint64))",
    "xxhash.xxh64(os.urandom(4)).intdigest()",
    "xxhash.xxh3_64_intdigest(os.urandom(4))",
    "xxhash.xxh3_64_intdigest(os.urandom(4)) >> 1",
    "torch.seed()",
]
HASHES = "pd.util.hash_pandas_object(pd.Series(range(64)))"
# Half of all draws have their top bit set, so one of this many has.
DRAWS = 64


def written(values: list[str], writers: list[str]) -> list[str]:
    return [f"x = {value}; {writer}" for value, writer in itertools.product(values, writers)]


def in_python(widthlint: Widthlint) -> Iterator[Verdict]:
    warnings.simplefilter("ignore")
    namespace: Namespace = {}
    exec(IMPORTS, namespace)

    def compared(subject: str, cases: list[str], runs: int = 1) -> Verdict:
        return judge(widthlint, subject, RULE, cases, namespace, imports=IMPORTS, runs=runs)

    yield compared(
        "NumPy and Arrow values", written(BOXED, [*PLAIN_WRITERS, "tomli_w.dumps({'x': x})"])
    )
    yield compared("hashes and seeds", written(NUMBERS, PLAIN_WRITERS + NUMBER_WRITERS), DRAWS)
    columns = [f"pd.Series([3], dtype='{dtype}')" for dtype in ("uint16", "uint64", "int64")]
    frames = [f"pd.DataFrame({{'a': {column}}})" for column in columns]
    yield compared("unsigned columns", written(frames, TABLE_WRITERS))

    sessions = import_module("pyspark.sql").SparkSession

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    builder = sessions.builder.master("local[1]").config("spark.ui.enabled", "false")
    with builder.getOrCreate() as namespace["spark"]:
        hashed = [f"pd.DataFrame({{'a': {it}}})" for it in (HASHES, f"{HASHES}.astype('int64')")]
        yield compared("columns of hashes", written(hashed + frames, HASH_WRITERS))


def in_rust(widthlint: Widthlint) -> Verdict:
    """The program prints the line of each write that failed."""
    with tempfile.TemporaryDirectory() as name:
        crate = shutil.copytree(CHECKOUT / "proof/fixtures/formats", Path(name, "formats"))
        findings = widthlint.check(crate, "--confidence", "possible").findings
        failed = subprocess.check_output(["cargo", "run", "--quiet"], cwd=crate)
    reported = sorted(finding["line"] for finding in findings if finding["rule"] == RULE)
    refused = [json.loads(line) for line in failed.splitlines()]
    claim = f"Rust writers: {len(refused)} refuse a hash, {len(reported)} reported"
    return Verdict(claim, bool(refused) and reported == refused, f"{reported}, not {refused}")


def compare(widthlint: Widthlint) -> Iterator[Verdict]:
    yield from in_python(widthlint)
    yield in_rust(widthlint)
