"""Passes over the rows of a sparse matrix: sharing them among threads, sums and subgraphs."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from graphspectral.core.arrays import Array, Csr, as_csr
from graphspectral.runtime.kernels import fetch_early, kernel, subroutine
from graphspectral.runtime.threads import in_parallel

Result = TypeVar("Result")

_RANGE_ENTRIES = 250_000  # fewer are not worth waking a thread for
_ROWS_AHEAD = 6


def over_rows(task: Callable[..., Result], graph: Csr, *arguments: Any) -> list[Result]:
    """Run task(graph, *arguments, start, stop) in parallel, on row ranges of equal work."""
    return in_parallel(lambda rows: task(graph, *arguments, *rows), row_ranges(graph))


def row_ranges(graph: Csr) -> list[tuple[int, int]]:
    """Cut the rows into ranges that are each worth a thread."""
    n_ranges = len(graph.indices) // _RANGE_ENTRIES
    return even_ranges(graph.indptr, n_ranges + n_ranges % 2) if n_ranges > 1 else [(0, graph.size)]


def even_ranges(totals: Array, count: int) -> list[tuple[int, int]]:
    """Cut rows into ranges of about equal work, given the running total before each row."""
    inner = np.searchsorted(totals, np.arange(1, count) * totals[-1] // count).tolist()
    return list(pairwise([0, *inner, len(totals) - 1]))


@subroutine
def edges_of(graph: Csr, row: int) -> range:
    """Return the positions of a row's entries, unsigned so that numba checks for no wrapping."""
    return range(np.uint64(graph.indptr[row]), np.uint64(graph.indptr[row + 1]))


@subroutine
def fetch_rows(graph: Csr, rows: Array, position: int, end: int) -> None:
    """Start fetching the rows that follow rows[position], for a walk that jumps about in memory."""
    if position + 2 * _ROWS_AHEAD < end:
        fetch_early(graph.indptr, rows[position + 2 * _ROWS_AHEAD])
        first = graph.indptr[rows[position + _ROWS_AHEAD]]
        for entry in (first, first + 16):
            fetch_early(graph.indices, entry)
        for entry in (first, first + 8, first + 16):
            fetch_early(graph.weights, entry)


def row_sums(graph: Csr) -> Array:
    """Return each node's total absolute weight."""
    sums = np.empty(graph.size)
    over_rows(_add_rows, graph, sums)
    return sums


@kernel
def _add_rows(graph: Csr, sums: Array, start: int, stop: int) -> None:
    for row in range(start, stop):
        total = 0.0
        for edge in edges_of(graph, row):
            total += abs(graph.weights[edge])
        sums[row] = total


def in_kernel_order(graph: Csr, members: Array) -> Array:
    """Sort short runs of a breadth-first order by degree, so the processor can predict row ends."""
    lengths = np.minimum(graph.indptr[members + 1] - graph.indptr[members], 15)
    runs = np.arange(len(members)) // max(512, 1 + len(members) // 4096)
    return members[np.argsort((16 * runs + lengths).astype(np.uint16), kind="stable")]


def restricted(graph: Csr, is_kept: Array) -> Csr:
    """Return the graph on the marked nodes, without a copy if that is all of them."""
    return graph if is_kept.all() else subgraph(graph, np.flatnonzero(is_kept))


def subgraph(
    graph: Csr, members: Array, position: Array | None = None, constraints: Array | None = None
) -> Csr:
    """Return the graph on `members`, in that order; rows are left unsorted.

    `position` maps each node to its new number, or to -1. Pass it to cut out many subgraphs
    without paying for the whole graph each time. With `constraints`, an edge stays only if both
    its ends have the same value there.
    """
    members = members.astype(np.int32)
    if position is None:
        position = np.full(graph.size, -1, np.int32)
        position[members] = np.arange(len(members))
    most = (graph.indptr[members + 1] - graph.indptr[members]).sum()
    indptr = np.zeros(len(members) + 1, np.int64)
    indices, weights = np.empty(most, np.int32), np.empty(most)
    constraints = np.empty(0, np.int32) if constraints is None else constraints.astype(np.int32)
    _copy_rows(graph, members, position, constraints, indptr, indices, weights)
    return as_csr(indptr, indices[: indptr[-1]], weights[: indptr[-1]])


@kernel
def _copy_rows(
    graph: Csr,
    members: Array,
    position: Array,
    constraints: Array,
    indptr: Array,
    indices: Array,
    weights: Array,
) -> None:
    count = 0
    for row in range(len(members)):
        fetch_rows(graph, members, row, len(members))
        for edge in edges_of(graph, members[row]):
            other = graph.indices[edge]
            indices[count], weights[count] = position[other], graph.weights[edge]
            is_inner = len(constraints) == 0 or constraints[other] == constraints[members[row]]
            count += (indices[count] >= 0) & is_inner
        indptr[row + 1] = count
