"""The block kernel: a graph Laplacian times many vectors at once.

A row of 16 float32 values is one cache line, so gathering it costs about as much as gathering a
single number. Each edge contributes w (yᵢ − yⱼ): smooth vectors then keep their digits, which
dᵢ yᵢ − Σ w yⱼ would cancel away.
"""

from typing import Any

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.kernels import kernel, subroutine
from graphspectral.linalg.simd import CACHE_LINE, load, prefetch, store, zeros

_EDGES_AHEAD = 24


@kernel
def laplacian_product(
    graph: Csr,
    inverse_mass: Array,
    ground: Array,
    block: Array,
    out: Array,
    factors: tuple[float, float, float],
    start: int,
    stop: int,
) -> None:
    """Set out to scale · (A − shift) block + keep · out on some rows.

    A is diag(inverse_mass) (D − W) + diag(ground), and `factors` is (scale, shift, keep).
    """
    lanes = CACHE_LINE // block.itemsize
    terms = (inverse_mass, ground, factors)
    for column in range(0, block.shape[1], 4 * lanes):
        n_lines = (block.shape[1] - column) // lanes
        span = (start, stop, column)
        if n_lines == 1:
            _panel_product(graph, terms, block, out, span, zeros(block, 1))
        elif n_lines == 2:
            _panel_product(graph, terms, block, out, span, zeros(block, 2))
        elif n_lines == 3:
            _panel_product(graph, terms, block, out, span, zeros(block, 3))
        else:
            _panel_product(graph, terms, block, out, span, zeros(block, 4))


@subroutine
def _panel_product(graph: Csr, terms: Any, block: Array, out: Array, span: Any, zero: Any) -> None:
    indptr, indices, weights = graph
    inverse_mass, ground, (scale, shift, keep) = terms
    start, stop, column = span
    last_edge = len(indices) - 1
    for row in range(start, stop):
        own, total, share = load(block, row, column, zero), zero, inverse_mass[row]
        for edge in range(indptr[row], indptr[row + 1]):
            ahead = edge + _EDGES_AHEAD
            prefetch(block, indices[ahead if ahead < last_edge else last_edge], column, zero)
            total = total + (share * weights[edge]) * (own - load(block, indices[edge], column, zero))
        total = scale * (total + (ground[row] - shift) * own)
        if keep:
            total = total + keep * load(out, row, column, zero)
        store(out, row, column, total)
