"""Passes over the rows of a sparse matrix: sharing them among threads, sums and subgraphs."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.runtime.kernels import fetch_early, kernel, subroutine
from graphspectral.runtime.threads import in_parallel

CACHED_NODES = 50_000
"""On a graph with more nodes, the order in which memory is read starts to matter."""
_RANGE_ENTRIES = 250_000  # fewer are not worth waking a thread for
_ROWS_AHEAD = 6


def over_rows[Result](task: Callable[..., Result], graph: Csr, *arguments: Any) -> list[Result]:
    """Run task(graph, *arguments, start, stop) in parallel, on row ranges of equal work."""
    count, totals = len(graph.indices) // _RANGE_ENTRIES, graph.indptr
    if count < 2:
        return [task(graph, *arguments, 0, graph.size)]
    count += count % 2
    inner = np.searchsorted(totals, np.arange(1, count) * totals[-1] // count).tolist()
    ranges = list(pairwise([0, *inner, graph.size]))
    return in_parallel(lambda rows: task(graph, *arguments, *rows), ranges)


@subroutine
def edges_of(graph: Csr, row: int) -> range:
    """Return the positions of a row's entries, unsigned so that numba checks for no wrapping."""
    return range(np.uint64(graph.indptr[row]), np.uint64(graph.indptr[row + 1]))


@subroutine
def row_length(graph: Csr, row: int) -> int:
    """Return the number of a row's entries."""
    return int(graph.indptr[np.uint64(row + 1)] - graph.indptr[np.uint64(row)])


@subroutine
def weight_of(graph: Csr, edge: Any) -> float:
    """Return an entry's weight. Where all are equal, only the first is ever fetched."""
    return float(graph.weights[np.uint64(0) if graph.is_even else edge])


@subroutine
def rows_of_chunk(totals: Array, chunk: int, n_chunks: int) -> tuple[int, int]:
    """Return the bounds of a chunk with its share of the work, from the total before each row."""
    stop = _first_row(totals, chunk + 1, n_chunks) if chunk + 1 < n_chunks else len(totals) - 1
    return _first_row(totals, chunk, n_chunks), stop


@subroutine
def _first_row(totals: Array, chunk: int, n_chunks: int) -> int:
    low, high = 0, len(totals) - 1
    while low < high:
        middle = (low + high) // 2
        is_before = totals[middle] * n_chunks < totals[len(totals) - 1] * chunk
        low, high = (middle + 1, high) if is_before else (low, middle)
    return low


@subroutine
def fetch_rows(graph: Csr, rows: Array, position: int, end: int) -> None:
    """Start fetching the rows that follow rows[position], for a walk that jumps about in memory."""
    if position + 2 * _ROWS_AHEAD < end:
        fetch_early(graph.indptr, rows[position + 2 * _ROWS_AHEAD])
        first = graph.indptr[rows[position + _ROWS_AHEAD]]
        fetch_early(graph.indices, first)
        fetch_early(graph.indices, first + 16)
        for line in range(0 if graph.is_even else 3):
            fetch_early(graph.weights, first + 8 * line)


def row_sums(graph: Csr) -> Array:
    """Return each node's total absolute weight."""
    if graph.is_even:
        return (graph.indptr[1:] - graph.indptr[:-1]) * abs(graph.weights[:1]).sum()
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


@subroutine
def close_gaps_between(
    indptr: Array, indices: Array, weights: Array, work: Array, room: Array, n_chunks: int
) -> None:
    """Join the rows of chunks that were cut by `work`, and each written from its `room` on.

    The weights may be empty.
    """
    for chunk in range(1, n_chunks):
        first, stop = rows_of_chunk(work, chunk, n_chunks)
        gap = room[first] - indptr[first]
        for row in range(first, stop):
            indptr[row + 1] -= gap
        for entry in range(np.uint64(indptr[first]), np.uint64(indptr[stop if gap else first])):
            indices[entry] = indices[entry + np.uint64(gap)]
            if len(weights):
                weights[entry] = weights[entry + np.uint64(gap)]
