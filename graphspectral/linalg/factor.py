"""A Cholesky factor of a Laplacian: exact where that is cheap, and otherwise sampled."""

from typing import Any, NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.blocks import empty_block
from graphspectral.linalg.elimination import Columns, Elimination
from graphspectral.linalg.exact import exact_columns, exact_is_cheap
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.simd import CACHE_LINE, load, store, zeros
from graphspectral.runtime.kernels import kernel
from graphspectral.runtime.threads import in_parallel

_PEELED_DEGREE = 3  # up to here a clique has no more edges than the node that it replaces
_LANES = CACHE_LINE // 8


class _Triangle(NamedTuple):
    """`Columns` and the operator's mass, with nodes numbered in the order of elimination."""

    nodes: Array
    inverse_pivots: Array
    indptr: Array
    indices: Array
    shares: Array
    mass: Array
    null_metric: Array
    """The metric if there is a null vector, and otherwise zeros."""


class Factor:
    """Solves (A + shift) x = b for blocks b. Both are orthogonal to the null vector."""

    def __init__(self, operator: Laplacian, shift: float, seed: int) -> None:
        ground = (operator.ground + shift) * operator.mass
        elimination = Elimination(operator.graph, ground, seed)
        elimination.run(_PEELED_DEGREE)
        parts = elimination.parts
        if elimination.n_left and exact_is_cheap((rest := elimination.rest())[1]):
            parts.append(exact_columns(*rest))
        else:
            elimination.run(operator.size)
        self.is_exact = elimination.is_exact
        nodes, pivots, lengths, neighbours, shares = Columns(
            *map(np.concatenate, zip(*parts, strict=True))
        )
        steps, indptr = np.empty_like(nodes), np.zeros(len(nodes) + 1, np.uint64)
        steps[nodes] = np.arange(len(nodes))
        np.cumsum(lengths, out=indptr[1:])
        if operator.n_null:
            pivots[-1] = np.inf  # it is that of the null vector
        self._triangle = _Triangle(
            nodes, 1 / pivots, indptr, steps.take(neighbours), shares,
            operator.mass[nodes], operator.n_null * operator.metric[nodes],
        )  # fmt: skip
        self.n_entries = len(shares)

    def solve(self, block: Array, out: Array, factors: Any = (1.0, 0.0, 0.0)) -> None:
        """Set out to a sum of x, b and out with these factors, for whole float64 blocks."""
        factors = tuple(map(float, factors))

        def solve_line(column: int) -> None:
            work = empty_block(len(block), _LANES, np.float64)
            _substitute(self._triangle, block, out, factors, column, work)

        in_parallel(solve_line, range(0, block.shape[1], _LANES))


@kernel
def _substitute(
    triangle: _Triangle, block: Array, out: Array, factors: Any, column: int, work: Array
) -> None:
    nodes, inverse_pivots, indptr, indices, shares, mass, null_metric = triangle
    line: Any = zeros(block, 1)
    for step in range(len(nodes)):
        store(work, step, 0, mass[step] * load(block, nodes[step], column, line))
    for step in range(len(nodes)):
        flow = load(work, step, 0, line)
        for entry in range(indptr[step], indptr[step + 1]):
            store(
                work, indices[entry], 0, load(work, indices[entry], 0, line) + shares[entry] * flow
            )
    mean = line
    for step in range(len(nodes) - 1, -1, -1):
        total = inverse_pivots[step] * load(work, step, 0, line)
        for entry in range(indptr[step], indptr[step + 1]):
            total = total + shares[entry] * load(work, indices[entry], 0, line)
        store(work, step, 0, total)
        mean = mean + null_metric[step] * total
    for step in range(len(nodes)):
        total = factors[0] * (load(work, step, 0, line) - mean)
        total = total + factors[1] * load(block, nodes[step], column, line)
        store(out, nodes[step], column, total + factors[2] * load(out, nodes[step], column, line))
