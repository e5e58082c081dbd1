"""How the package compiles its numba kernels."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils, event
from numba.extending import intrinsic, register_jitable

from graphspectral.runtime.progress import in_terminal

Function = TypeVar("Function", bound=Callable[..., Any])


# Kernels never allocate, so they need no reference counts, whose atomic updates would otherwise
# run for every array in every inner call.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first use, keep the code on disk, and run without the GIL.

    numba moves the cache to the user's cache folder where the package's own is read-only.
    """
    compiled = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder at all can be written, so each process compiles
        compiled.enable_caching()
        # numba's own stamp is that of the kernel's file, which misses subroutines in other files.
        compiled._cache._cache_file._source_stamp = _kernel_source_hash()
    return cast(Function, compiled)


@cache
def _kernel_source_hash() -> bytes:
    """Hash this file, and every file of the package that imports it."""
    digest = hashlib.sha256(Path(__file__).read_bytes())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        if f"from {__name__} import".encode() in (source := path.read_bytes()):
            digest.update(source)
    return digest.digest()


def subroutine(function: Callable[..., Any]) -> Any:
    """Compile a step that only kernels call, to be inlined in them. numba checks its types."""
    return njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


def jitable(function: Function) -> Function:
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
