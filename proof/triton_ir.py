"""Compiles kernels with Triton's front end, which needs no GPU, and reads their offsets' types."""

import re
from importlib import import_module
from typing import Any

NARROW_PRODUCT = "a 32-bit product reaches a pointer"
VALUE = r"%[\w.$-]+"


def refuse_narrow_products(namespace: dict[str, Any]) -> None:
    kernel_type = import_module("triton").JITFunction
    kernels = [value for value in namespace.values() if isinstance(value, kernel_type)]
    # The last is the one that is launched, and any before it are its helpers.
    kernel = kernels[-1]
    compile_to_ir(kernel, integers_are_one=True)
    if product := narrow_product(compile_to_ir(kernel, integers_are_one=False)):
        raise OverflowError(f"{NARROW_PRODUCT}: {product}")


def print_errors(namespace: dict[str, Any]) -> None:
    """Names each kernel that does not compile."""
    for name, kernel in namespace.items():
        if isinstance(kernel, import_module("triton").JITFunction):
            try:
                compile_to_ir(kernel, integers_are_one=False)
            except import_module("triton.compiler.errors").CompilationError as error:
                print(f"error: {name}: {error.error_message}")


def compile_to_ir(kernel: Any, *, integers_are_one: bool) -> str:
    """Triton makes a constant of an integer argument that equals 1, which a fix must survive."""
    compiler = import_module("triton.compiler.compiler")
    ir = import_module("triton._C.libtriton").ir
    signature, constants = {}, {}
    for parameter in kernel.params:
        if parameter.name.endswith("_ptr") or is_accessed(kernel.src, parameter.name):
            signature[parameter.name] = "*i32"
        elif parameter.is_constexpr or integers_are_one:
            signature[parameter.name] = "constexpr"
            constants[parameter.name] = 64 if parameter.is_constexpr else 1
        else:
            signature[parameter.name] = "i32"
    target = compiler.GPUTarget("cuda", 90, 32)
    backend = compiler.make_backend(target)
    options = backend.parse_options({})
    context = ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)
    generators = backend.get_codegen_implementation(options)
    source = compiler.ASTSource(kernel, signature, constants)
    return str(source.make_ir(target, options, generators, backend.get_module_map(), context))


def is_accessed(source: str, parameter: str) -> bool:
    """Whether it is loaded from or stored to, itself or as the first term of a variable."""
    moved = re.findall(rf"(\w+) = {parameter} \+", source)
    names = "|".join([parameter, *moved])
    return bool(re.search(rf"\.(load|store|atomic_\w+)\(\s*({names})\b", source))


def narrow_product(ir: str) -> str | None:
    """A 32-bit multiplication that is a term of some pointer's offset."""
    terms_of: dict[str, str | None] = {}
    for result, operation, rest in re.findall(rf"({VALUE}) = ([\w.]+) (.*?)(?: loc\(.*)?\n", ir):
        inherited = next(filter(None, map(terms_of.get, re.findall(VALUE, rest))), None)
        if operation == "tt.addptr" and inherited:
            return inherited
        if operation == "arith.muli":
            is_narrow = rest.rstrip(">").endswith("i32")
            terms_of[result] = f"{result} = {operation} {rest}" if is_narrow else None
        else:
            terms_of[result] = inherited
    return None
