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
    "pickle.loads(pickle.dumps(t.to(int)))",
    "pickle.loads(pickle.dumps(t.to(torch.bool)))",
    "pickle.loads(pickle.dumps(t.new_zeros(2)))",
    "dist.gather(t, [t.clone()])",
    "dist.scatter(t.clone(), [t])",
    "dist.reduce_scatter(t.clone(), [t])",
    "dist.reduce_scatter_tensor(t.clone(), t)",
    "dist.all_to_all([t.clone()], [t])",
    "dist.all_to_all_single(t.clone(), t)",
    "dist.all_reduce(t)",
    "dist.broadcast(t, 0)",
    "dist.all_gather([t.clone()], t)",
    "dist.reduce(t, 0)",
    "dist.all_gather_into_tensor(t.clone(), t)",
    "torch.onnx.export(torch.nn.Identity(), (t,), path, dynamo=False)",
    "torch.onnx.export(torch.nn.Identity(), (t,), path, verbose=False)",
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
    imports: str = IMPORTS,
    runs: int = 1,
) -> Verdict:
    functions = [f"def f{at}(path, file_size): {case}\n" for at, case in enumerate(cases)]
    findings, _ = widthlint.check_text(imports + "".join(functions), ".py", settings=settings)
    lines = {finding["line"] for finding in findings if finding["rule"] == rule}
    wrong = []
    for line, case in enumerate(cases, start=imports.count("\n") + 1):
        error = next(filter(None, (raised(case, namespace) for _ in range(runs))), None)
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
    cases += [f"struct.pack_into('{each}', bytearray(8), 0, file_size)" for each in ("<i", "<Q")]
    cases += [f"struct.pack('<{each}', 1, file_size)" for each in (r"Q\tI", r"I\nQ", r"I\x20Q")]
    cases += [
        f"file_size.to_bytes({length}, 'little'{sign})"
        for length, sign in itertools.product((2, 3, 4, 8), ("", ", signed=False", ", signed=True"))
    ]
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
