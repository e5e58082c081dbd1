"""Parallel loops inside compiled code.

Waking a thread takes longer than many of our loops. So helpers join a team once, and watch its
board for jobs until they are dismissed. A job is cut into chunks that any member may claim, so a
helper that comes late, or never, holds up nothing.
"""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from graphspectral.runtime.kernels import fetch_add, kernel, read_counter, subroutine, write_counter
from graphspectral.runtime.threads import in_background, interruptibly, n_threads

Team = NDArray[np.int64]

# The places on the board. The two counters have cache lines of their own.
_SIZE, _DISMISSED, _YIELD, _CODE, _ARGUMENTS, _N_CHUNKS, _UNCLAIMED, _DONE = *range(6), 16, 32
_LEAST_SHARED_WORK = 60_000  # in entries of a matrix; less is over before a helper has woken
_MOST_DEAF_WORK = 2_000_000  # more would keep Ctrl-C waiting
_SPINS_PER_YIELD = 2000
_CHUNKS_PER_MEMBER = 4

if sys.platform == "win32":
    _yield_processor = ctypes.windll.kernel32.SwitchToThread
else:
    _yield_processor = ctypes.CDLL(None).sched_yield
_BOARD = np.zeros(_DONE + 8, np.int64)
_BOARD[_SIZE], _BOARD[_YIELD] = 1, ctypes.cast(_yield_processor, ctypes.c_void_p).value or 0


def team_size(work: int) -> int:
    """Return the number of threads that so much work gets."""
    return n_threads() if work >= _LEAST_SHARED_WORK else 1


def with_team[Result](work: int, leader: Callable[..., Result], *arguments: Any) -> Result:
    """Return leader(team, *arguments), for a kernel that shares its loops."""
    team = _BOARD.copy()
    if work < _LEAST_SHARED_WORK:
        return leader(team, *arguments)
    team[_SIZE] = size = n_threads()
    try:
        for member in range(1, size):
            in_background(_serve, team, member)
        if work > _MOST_DEAF_WORK:
            return interruptibly(lambda: leader(team, *arguments))
        return leader(team, *arguments)
    finally:
        team[_DISMISSED] = 1


@subroutine
def is_dismissed(team: Team) -> bool:
    """Tell a leader that nobody waits for its result any more, as after Ctrl-C."""
    return bool(read_counter(team, _DISMISSED))


@subroutine
def n_chunks_for(team: Team) -> int:
    """Return into how many chunks a job is best cut, where that cannot change its result."""
    return 1 if team[_SIZE] == 1 else _CHUNKS_PER_MEMBER * team[_SIZE]


@subroutine
def run_job(team: Team, work: tuple[int, int], n_chunks: int) -> None:
    """Run every chunk of a `job`, and return once all are done."""
    if n_chunks == 1:
        _run(work[0], work[1], 0, 1, 0)
        return
    team[_CODE], team[_ARGUMENTS], team[_N_CHUNKS], team[_DONE] = work[0], work[1], n_chunks, 0
    write_counter(team, _UNCLAIMED, n_chunks)
    n_spins = 0
    while read_counter(team, _DONE) < n_chunks:
        n_spins = _work_or_wait(team, 0, n_spins)


@kernel
def _serve(team: Team, member: int) -> None:
    n_spins = 0
    while not is_dismissed(team):
        n_spins = _work_or_wait(team, member, n_spins)


@subroutine
def _work_or_wait(team: Team, member: int, n_spins: int) -> int:
    """Run a chunk if one is free. Whoever has long found none lets other threads have its core."""
    left = fetch_add(team, _UNCLAIMED, -1) if read_counter(team, _UNCLAIMED) > 0 else 0
    if left > 0:
        _run(team[_CODE], team[_ARGUMENTS], team[_N_CHUNKS] - left, team[_N_CHUNKS], member)
        fetch_add(team, _DONE, 1)
        return 0
    if n_spins < _SPINS_PER_YIELD:
        return n_spins + 1
    _run(team[_YIELD], 0, 0, 0, 0)
    return 0


_WORD = ir.IntType(64)
_ENTRY = ir.FunctionType(ir.VoidType(), [_WORD] * 4)


@intrinsic
def job(typing: Any, task: Any, arguments: Any) -> Any:
    """Pack up the subroutine call task(*arguments, chunk, n_chunks, member) for `run_job`.

    It becomes two addresses: that of an entry point, and that of the arguments on our stack.
    """
    call = task.get_call_type(typing, (*map(types.unliteral, arguments), *[types.int64] * 3), {})
    compiled = task.dispatcher.overloads[call.args]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        stored = cgutils.alloca_once_value(builder, args[1])
        entry = ir.Function(builder.module, _ENTRY, builder.module.get_unique_name("job"))
        entry.linkage = "internal"
        inner = ir.IRBuilder(entry.append_basic_block())
        values = cgutils.unpack_tuple(inner, inner.load(inner.inttoptr(entry.args[0], stored.type)))
        context.add_linking_libs([compiled.library])
        context.call_internal_no_propagate(inner, compiled.fndesc, call, [*values, *entry.args[1:]])
        inner.ret_void()
        addresses = [builder.ptrtoint(pointer, _WORD) for pointer in (entry, stored)]
        return context.make_tuple(builder, signature.return_type, addresses)

    return types.UniTuple(types.int64, 2)(task, arguments), generate


@intrinsic
def _run(_typing: Any, code: Any, arguments: Any, chunk: Any, n_chunks: Any, member: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.call(builder.inttoptr(args[0], _ENTRY.as_pointer()), args[1:])
        return context.get_dummy_value()

    return types.none(*[types.int64] * 5), generate


@subroutine
def span_of(size: int, chunk: int, n_chunks: int) -> range:
    """Return a chunk's share of so many items, unsigned so that numba checks for no wrapping."""
    return range(np.uint64(size * chunk // n_chunks), np.uint64(size * (chunk + 1) // n_chunks))
