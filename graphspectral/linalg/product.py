"""The block kernel: a graph Laplacian times many vectors at once.

A row of 16 float32 values is one cache line, so gathering it costs about as much as gathering a
single number. Each edge contributes w (yᵢ − yⱼ): smooth vectors then keep their digits, which
dᵢ yᵢ − Σ w yⱼ would cancel away.
"""

from typing import Any, NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.rows import edges_of
from graphspectral.linalg.simd import CACHE_LINE, load, prefetch, store, zeros
from graphspectral.runtime.kernels import fetch_add, kernel, read_counter, subroutine

_EDGES_AHEAD = 32


class Stencil(NamedTuple):
    """(A y)ᵢ = scalesᵢ Σ |shares| (yᵢ − sign(shares) yⱼ) + groundᵢ yᵢ, in the blocks' precision."""

    indptr: Array
    indices: Array
    shares: Array
    """Empty if all are 1."""
    scales: Array
    ground: Array


@kernel
def scale_weights(graph: Csr, scales: Array, shares: Array, start: int, stop: int) -> None:
    """Multiply some rows' weights by their scales."""
    for row in range(start, stop):
        for edge in edges_of(graph, row):
            shares[edge] = scales[row] * graph.weights[edge]


@kernel
def run_recurrence(
    stencil: Stencil, block: Array, out: Array, steps: Array, cuts: Array, claims: Array, home: int
) -> None:
    """Set out to scale · (A − shift) block + keep · out and swap the two, for each row of `steps`.

    Waking a thread takes longer than a whole product on a mid-sized graph. So every thread enters
    once, and in each step claims the ranges of rows in `cuts` that are still free, starting at
    `home`, whose rows are in its cache. It waits only for ranges that are being worked on, so a
    thread that comes late or never holds up nothing. The last of `claims` counts finished ranges.
    """
    n_ranges, finished = len(cuts) - 1, len(claims) - 1
    for step in range(len(steps)):
        source, target = (out, block) if step % 2 else (block, out)
        factors = steps[step, 0], steps[step, 1], steps[step, 2]
        for turn in range(n_ranges):
            part = (home + turn) % n_ranges
            if fetch_add(claims, step * n_ranges + part, 1) == 0:
                _product(stencil, source, target, factors, cuts[part], cuts[part + 1])
                fetch_add(claims, finished, 1)
        while read_counter(claims, finished) < (step + 1) * n_ranges:
            pass


@subroutine
def _product(
    stencil: Stencil, block: Array, out: Array, factors: Any, start: int, stop: int
) -> None:
    lanes = CACHE_LINE // block.itemsize
    for column in range(0, block.shape[1], 4 * lanes):
        n_lines, span = (block.shape[1] - column) // lanes, (start, stop, column)
        if n_lines == 1:
            _panel_product(stencil, block, out, factors, span, zeros(block, 1))
        elif n_lines == 2:
            _panel_product(stencil, block, out, factors, span, zeros(block, 2))
        elif n_lines == 3:
            _panel_product(stencil, block, out, factors, span, zeros(block, 3))
        else:
            _panel_product(stencil, block, out, factors, span, zeros(block, 4))


@subroutine
def _panel_product(
    stencil: Stencil, block: Array, out: Array, factors: Any, span: Any, zero: Any
) -> None:
    (scale, shift, keep), (start, stop, column) = factors, span
    for row in range(np.uint64(start), np.uint64(stop)):
        own = load(block, row, column, zero)
        total = stencil.scales[row] * _differences(stencil, block, row, column, own, zero)
        total = scale * (total + (stencil.ground[row] - shift) * own)
        if keep:
            total = total + keep * load(out, row, column, zero)
        store(out, row, column, total)


@subroutine
def _differences(stencil: Stencil, block: Array, row: Any, column: int, own: Any, zero: Any) -> Any:
    indptr, indices, shares = stencil.indptr, stencil.indices, stencil.shares
    one, two = np.uint64(1), np.uint64(2)  # unsigned, so never checked for wrapping
    edge, end, total = np.uint64(indptr[row]), np.uint64(indptr[row + one]), zero
    ahead = np.uint64(_EDGES_AHEAD if end + np.uint64(_EDGES_AHEAD) < len(indices) else 0)
    if len(shares):
        while edge < end:
            prefetch(block, indices[edge + ahead], column, zero)
            other = load(block, indices[edge], column, zero)
            if shares[edge] < 0:
                total = total - shares[edge] * (own + other)
            else:
                total = total + shares[edge] * (own - other)
            edge += one
        return total
    while edge + one < end:  # two at a time, since each sum waits for the last
        prefetch(block, indices[edge + ahead], column, zero)
        prefetch(block, indices[edge + ahead + one], column, zero)
        first = own - load(block, indices[edge], column, zero)
        total = total + (first + (own - load(block, indices[edge + one], column, zero)))
        edge += two
    if edge < end:
        prefetch(block, indices[edge + ahead], column, zero)
        total = total + (own - load(block, indices[edge], column, zero))
    return total
