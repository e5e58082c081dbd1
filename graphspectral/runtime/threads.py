"""The thread pool that runs kernels.

numba's own pools are unsafe either to fork or to call from two threads, so `nogil` kernels run
on this one. Callers cut work by the graph alone, so results ignore the number of threads.
"""

import math
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import repeat
from numbers import Integral
from typing import Any

from numpy.random import Generator

from graphspectral.runtime.cores import n_cores
from graphspectral.runtime.errors import InputError, named

_THREAD_VARIABLES = (
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
)
_LEAST_SHARED_EDGES = 2000
_allowed: ContextVar[int | None] = ContextVar("threads", default=None)


def n_threads() -> int:
    """Return the number of threads that the running call may use."""
    allowed = _allowed.get()
    if allowed is not None:
        return allowed
    settings = (os.environ.get(name, "") for name in _THREAD_VARIABLES)
    return max(1, min([n_cores(), *(int(text) for text in settings if text.isdecimal())]))


@cache
def _blas_libraries() -> list[Any]:
    import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _swap_blas_threads(counts: Iterable[int]) -> list[int]:
    """Set each library's number of threads, and return the numbers that they had."""
    earlier = []
    for library, count in zip(_blas_libraries(), counts, strict=False):
        # threadpoolctl 3.8 heeds only the thread that last set OpenBLAS; ours take turns.
        release = getattr(library, "clear_controlling_thread", lambda force: None)
        earlier.append(library.get_num_threads())
        release(force=True)
        library.set_num_threads(count)
        release(force=True)
    return earlier


class _Process:
    """The pool and the hold on BLAS, which all calls in a process share."""

    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(n_cores(), thread_name_prefix="graphspectral")
        self.lock = threading.Lock()
        self.n_calls = 0
        self.blas_threads: list[int] = []

    @contextmanager
    def serial_blas(self) -> Iterator[None]:
        """Hold BLAS to one thread until the last call ends: its threads would fight ours."""
        with self.lock:
            if not self.n_calls:
                self.blas_threads = _swap_blas_threads(repeat(1))
            self.n_calls += 1
        try:
            yield
        finally:
            with self.lock:
                self.n_calls -= 1
                if not self.n_calls:
                    _swap_blas_threads(self.blas_threads)


_process = _Process()


def _start_afresh() -> None:
    """Forget the parent's threads and calls, which a forked child does not inherit."""
    global _process
    if _process.n_calls:
        _swap_blas_threads(_process.blas_threads)
    _process = _Process()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


@contextmanager
def _allowing(count: int) -> Iterator[None]:
    token = _allowed.set(count)
    try:
        yield
    finally:
        _allowed.reset(token)


@contextmanager
def using_threads(n_jobs: int | None, n_edges: float = math.inf) -> Iterator[None]:
    """Run a public call on `n_jobs` threads; as in joblib, -1 is every core, -2 all but one.

    A search of a graph with few edges is over before a second thread would have helped.
    """
    if n_jobs is None:
        n_jobs = n_threads()
    elif not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(named("n_jobs"), f" must be a whole number other than 0, not {n_jobs!r}")
    count = n_jobs if n_jobs > 0 else max(1, n_cores() + 1 + n_jobs)
    with _allowing(count if n_edges >= _LEAST_SHARED_EDGES else 1), _process.serial_blas():
        yield


def in_parallel[Item, Result](
    task: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """Return `[task(item) for item in items]`, computed by this thread and the pool's."""
    n_helpers = min(n_threads(), len(items)) - 1 if len(items) > 1 else 0
    if not n_helpers:
        return [task(item) for item in items]
    results: list[Any] = [None] * len(items)
    waiting = list(range(len(items) - 1, -1, -1))

    def work() -> None:
        with _allowing(1):
            while True:
                try:
                    position = waiting.pop()
                except IndexError:
                    return
                results[position] = task(items[position])

    helpers = [_process.pool.submit(work) for _ in range(n_helpers)]
    try:
        work()
    finally:
        waiting.clear()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return results


def in_parallel_seeded[Item, Result](
    task: Callable[[Item, Generator], Result], items: Sequence[Item], rng: Generator
) -> list[Result]:
    """Do the same for a task that needs random numbers: each item gets a stream of its own."""
    return in_parallel(lambda job: task(*job), list(zip(items, rng.spawn(len(items)), strict=True)))


def in_background(task: Callable[..., Any], *arguments: Any) -> None:
    """Let a thread of the pool run a task whose end nobody waits for."""
    _process.pool.submit(task, *arguments)


def interruptibly[Result](task: Callable[[], Result]) -> Result:
    """Run one long native call so that Ctrl-C still ends the wait for it."""
    outcome: Future[Result] = Future()

    def work() -> None:
        try:
            outcome.set_result(task())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    while not wait([outcome], timeout=0.2).done:  # Windows cannot interrupt an untimed wait
        pass
    return outcome.result()
