"""How the package compiles its numba kernels."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import event

from graphspectral.core.progress import in_terminal

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the code on disk, and run without the GIL.

    numba moves the cache to the user's cache folder where the package's own is read-only.
    """
    compiler = njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    return cast(Function, compiler(function))


def inlined(function: Function) -> Function:
    """Compile a step that only kernels call, as part of each caller."""
    return cast(Function, njit(inline="always", error_model="numpy")(function))


def subroutine(function: Function) -> Function:
    """Compile a step that only kernels call, once for all its callers."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, njit(error_model="numpy", **options)(function))


@subroutine
def scramble(key: Any) -> Any:
    """Map 64-bit keys one to one onto numbers that look random (the SplitMix64 finalizer)."""
    bits = np.uint64(key)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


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
