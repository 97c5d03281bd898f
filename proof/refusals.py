"""Checks that widthlint reports a `struct` field or a serializer just when the real one raises."""

import itertools
import os
import tempfile
import warnings
from collections.abc import Iterator
from typing import Any

from product import Widthlint
from python_dtypes import INTEGERS
from verdicts import Verdict

IMPORTS = """\
import copy, io, pickle, struct, cloudpickle, dill, torch, safetensors.torch
import numpy as np, torch.distributed as dist
"""
# Each takes `t` there and back.
ROUND_TRIPS = [
    "pickle.loads(pickle.dumps(t))",
    "pickle.loads(pickle.dumps({'step': t}))",
    "pickle.loads(pickle.dumps(t.numpy()))",
    "pickle.loads(pickle.dumps(t.tolist()))",
    "pickle.loads(pickle.dumps(t.long()))",
    "cloudpickle.loads(cloudpickle.dumps(t))",
    "dill.loads(dill.dumps(t))",
    "copy.deepcopy(t)",
    "torch.from_numpy(t.numpy())",
    "torch.save(t, path); torch.load(path)",
    (
        "torch.save(t, path, _use_new_zipfile_serialization=False); "
        "torch.load(path, weights_only=False)"
    ),
    "safetensors.torch.load(safetensors.torch.save({'step': t}))",
    "dist.all_gather_object([None], t)",
    "dist.gather_object(t, [None])",
    "dist.scatter_object_list([None], [t])",
    "dist.all_reduce(t)",
    "dist.broadcast(t, 0)",
    "dist.all_gather([t.clone()], t)",
    "dist.reduce(t, 0)",
    "dist.all_gather_into_tensor(t.clone(), t)",
    "torch.onnx.export(torch.nn.Identity(), (t,), path, dynamo=False)",
]
# The collectives refuse int16 too, which is no matter of sign.
TENSOR_DTYPES = [dtype for dtype in INTEGERS if dtype != "int16"]
# One on each side of every limit.
FILE_SIZES = [30_000, 60_000, 2 * 10**9, 4 * 10**9, 2**40]

Namespace = dict[str, Any]


def judge(
    widthlint: Widthlint,
    subject: str,
    rule: str,
    cases: list[str],
    namespace: Namespace,
    settings: str = "",
) -> Verdict:
    functions = [f"def f{at}(path, file_size): {case}\n" for at, case in enumerate(cases)]
    findings, _ = widthlint.check_text(IMPORTS + "".join(functions), ".py", settings=settings)
    lines = {finding["line"] for finding in findings if finding["rule"] == rule}
    wrong = []
    for line, case in enumerate(cases, start=IMPORTS.count("\n") + 1):
        error = raised(case, namespace)
        if (line in lines) != bool(error):
            wrong.append(
                f"{case}: {f'silent, but raises {error}' if error else 'reported, but works'}"
            )
    counts = f"{len(cases) - len(wrong)} right, {len(wrong)} wrong, {len(lines)} reported"
    return Verdict(f"{subject}: {counts}", not wrong, "\n".join(wrong))


def raised(statements: str, namespace: Namespace) -> str | None:
    try:
        exec(statements, namespace)
    except Exception as error:
        return repr(error)[:120]
    return None


def compare(widthlint: Widthlint) -> Iterator[Verdict]:
    warnings.simplefilter("ignore")
    namespace: Namespace = {}
    exec(IMPORTS, namespace)

    # A single byte is taken for a deliberate piece of a number, and is never reported.
    formats = ["".join(pair) for pair in itertools.product(["", *"@=<>!"], "hHiIlLqQ")]
    cases = [f"struct.pack('{each}', file_size)" for each in [*formats, "n", "N"]]
    cases += [f"file_size.to_bytes({length}, 'little')" for length in (2, 3, 4, 8)]
    for size in FILE_SIZES:
        namespace["file_size"] = size
        subject, settings = f"fields for a file of {size:,} bytes", f"scale.bytes = {size}"
        yield judge(widthlint, subject, "narrow-format-field", cases, namespace, settings)

    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    dist = namespace["dist"]
    dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
    cases = [
        f"t = torch.ones(2, dtype=torch.{dtype}); {round_trip}"
        for round_trip, dtype in itertools.product(ROUND_TRIPS, TENSOR_DTYPES)
    ]
    with tempfile.NamedTemporaryFile() as file:
        namespace["path"] = file.name
        yield judge(widthlint, "serializers", "unsigned-serialization", cases, namespace)
    dist.destroy_process_group()
