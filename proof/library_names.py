"""Checks that each name in the Python tables exists in a real library."""

import pkgutil
from collections.abc import Iterator

import tables
from product import Widthlint
from verdicts import Verdict

ARRAYS = ["numpy.ndarray", "torch.Tensor", "jax.Array", "tensorflow.Variable", "pyarrow.Array"]
ARRAYS += ["pyarrow.Scalar", "pandas.Series", "torch.nn.Module", "polars.Series"]
WRITERS = [
    *(
        "pymongo.collection.Collection",
        "sqlite3.Cursor",
        "pyspark.sql.SparkSession",
        "xxhash.xxh64",
    ),
    *("numpy.random.Generator", "numpy.random.SeedSequence", "pandas.DataFrame"),
]
STANDARD_TYPES = [
    *(f"builtins.{name}" for name in ["bytes", "dict", "int", "list", "set", "str"]),
    *("io.BytesIO", "queue.Queue", "struct.Struct", "google.protobuf.message.Message"),
    "multiprocessing.context.BaseContext",
]
# Not to be had here: CuPy needs a GPU, flax.nnx imports only beside some releases of JAX, three names
# are of older releases, and the rest are tokenizers' methods.
ELSEWHERE = [
    *("flax.nnx", "Param", "BatchStat", "torch.library.capture_triton", "jax.tree_leaves"),
    "product",
    "cupy",
    "encode_ordinary",
    "tokenize",
    "text_to_ids",
    "convert_tokens_to_ids",
    "encode_as_ids",
]


def exists(path: str) -> bool:
    try:
        pkgutil.resolve_name(path)
    except (ImportError, AttributeError):
        return not path.startswith("builtins.") and exists(f"builtins.{path}")
    return True


def look_up(_: Widthlint) -> Iterator[Verdict]:
    modules = [name for name in tables.names("numbers", "MODULES") if name not in ELSEWHERE]
    owners_by_table = {
        ("numbers", "MODULES"): [""],
        ("arrays", "FUNCTIONS"): modules,
        ("arrays", "METHODS"): ARRAYS,
        ("arrays", "BOTH"): modules + ARRAYS,
        ("calls", "PYTHON_FUNCTIONS"): [""],
        ("calls", "PYTHON_METHODS"): ARRAYS + STANDARD_TYPES,
        ("serializers", "PYTHON_FUNCTIONS"): [""],
        ("serializers", "PYTHON_METHODS"): ARRAYS + WRITERS,
    }
    for table, owners in owners_by_table.items():
        names = [name for name in tables.names(*table) if name not in ELSEWHERE]
        missing = [
            name
            for name in names
            if not any(exists(f"{owner}.{name}".lstrip(".")) for owner in owners)
        ]
        claim = f"the {len(names)} names of {'::'.join(table)} exist"
        yield Verdict(claim, bool(names) and not missing, " ".join(missing))
