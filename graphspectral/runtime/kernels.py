"""How the package compiles its numba kernels."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils, codegen, compiler, event
from numba.extending import intrinsic, register_jitable

from graphspectral.runtime.progress import in_terminal

# Kernels never allocate, so they need no reference counts, whose atomic updates would otherwise
# run for every array in every inner call.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, keep the code on disk, and run without the GIL.

    numba moves the cache to the user's cache folder where the package's own is read-only.
    """
    compiled = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder at all can be written, so each process compiles
        compiled.enable_caching()
        # numba's own stamp misses subroutines in other files. And it is read only after the
        # signatures, which fail to load if they name a type that has since moved.
        compiled._cache._cache_file._version += _kernel_source_hash()
        # Its public loader first imports all that numba can compile, which no kernel needs to run.
        compiled._cache.load_overload = partial(_load, compiled._cache)
    return cast(Function, compiled)


def _load(stored: Any, signature: Any, context: Any) -> Any:
    with stored._guard_against_spurious_io_errors():
        return stored._load_overload(signature, context)


@cache
def _kernel_source_hash() -> str:
    """Hash this file, and every file of the package that imports it."""
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        if f"from {__name__} import".encode() in (source := path.read_bytes()):
            digest.update(source)
    return digest.hexdigest()


def subroutine(function: Callable[..., Any]) -> Any:
    """Compile a step that only kernels call, to be inlined in them. numba checks its types."""
    options = {"no_cpython_wrapper": True, "forceinline": True, "pipeline_class": _InlineCompiler}
    compiled = njit(**options, **_OPTIONS)(function)
    # numba would compile it once more for each constant that it is called with.
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: template(tuple(map(types.unliteral, args)), kws)
    return compiled


class _InlineCompiler(compiler.Compiler):
    """Stops short of machine code, which would be made again for each kernel anyway."""

    def __init__(self, typing: Any, target: Any, _library: Any, *others: Any) -> None:
        super().__init__(typing, target, _InlineLibrary(target.codegen(), "subroutine"), *others)


class _InlineLibrary(codegen.JITCodeLibrary):
    _final_module: Any

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Give the engine the module's global variables alone, since numba writes to them."""
        whole, variables = self._final_module, self._final_module.global_variables
        text = "\n".join(str(v) for v in variables if "NumbaEnv" in v.name)
        self._final_module = binding.parse_assembly(text)
        super()._finalize_final_module()
        self._final_module = whole


def jitable[Function: Callable[..., Any]](function: Function) -> Function:
    """Let both Python and kernels call a formula."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


@subroutine
def scramble(key: Any) -> Any:
    """Map 64-bit keys one to one onto numbers that look random (the SplitMix64 finalizer)."""
    bits = np.uint64(key)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def _element(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Point at array[index], which are the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(array.data, [args[1]])


@intrinsic
def fetch_add(_typing: Any, counters: Any, index: Any, amount: Any) -> Any:
    """Add to an int64 counter that other threads share, and return what it was."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _element(context, builder, signature, args)
        return builder.atomic_rmw("add", address, args[2], "seq_cst")

    return types.int64(counters, types.int64, types.int64), generate


@intrinsic
def read_counter(_typing: Any, counters: Any, index: Any) -> Any:
    """Read such a counter afresh."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _element(context, builder, signature, args)
        return builder.load_atomic(address, "acquire", 8)

    return types.int64(counters, types.int64), generate


@intrinsic
def write_counter(_typing: Any, counters: Any, index: Any, value: Any) -> Any:
    """Set such a counter. Whoever reads the value also sees all that was written before it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store_atomic(args[2], _element(context, builder, signature, args), "release", 8)
        return context.get_dummy_value()

    return types.none(counters, types.int64, types.int64), generate


@intrinsic
def replace_if(_typing: Any, array: Any, index: Any, expected: Any, value: Any) -> Any:
    """Set an int32 that other threads share if it is as expected, and tell whether it was."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _element(context, builder, signature, args)
        return builder.extract_value(builder.cmpxchg(address, args[2], args[3], "monotonic"), 1)

    return types.boolean(array, types.int64, types.int32, types.int32), generate


def emit_prefetch(builder: Any, address: Any) -> None:
    """Emit the hint that the cache line at an address will be read soon."""
    word, byte = ir.IntType(32), builder.bitcast(address, cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [byte.type, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [byte, word(0), word(3), word(1)])


@intrinsic
def fetch_early(_typing: Any, array: Any, index: Any) -> Any:
    """Start fetching array[index]."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        emit_prefetch(builder, _element(context, builder, signature, args))
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


class _CompileNotice(event.Listener):
    """Explains the pause of a first run, once."""

    shown = False

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("graphspectral.") and not self.shown and in_terminal():
            self.shown = True
            print("graphspectral: compiling kernels; later runs skip this", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
