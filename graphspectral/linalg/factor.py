"""A Cholesky factor of a Laplacian: exact where that is cheap, and otherwise sampled."""

from typing import Any, NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.blocks import empty_block
from graphspectral.linalg.elimination import Columns, Elimination
from graphspectral.linalg.exact import ROUNDING, exact_columns, exact_is_cheap
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.simd import CACHE_LINE, load, store, zeros
from graphspectral.runtime.kernels import kernel, subroutine
from graphspectral.runtime.threads import in_parallel

_PEELED_DEGREE = 3  # up to here a clique has no more edges than the node that it replaces
_MOST_CALL_ENTRIES = 10**7  # more in one kernel call would keep Ctrl-C waiting
LANES = CACHE_LINE // 8
"""The columns that are solved for at once."""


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
    """Solves (A + shift) x = b for blocks b. Both are orthogonal to the null vector.

    It starts by eliminating the nodes that leave no fill. What remains tells whether the factor
    `is_exact`, and is left for `finish`.
    """

    def __init__(self, operator: Laplacian, shift: float, seed: int) -> None:
        self._operator, ground = operator, (operator.ground + shift) * operator.mass
        self._elimination = Elimination(operator.graph, ground, seed)
        self.rounding = 0.0
        """By how much the factor's eigenvalues may be off, though it is exact."""
        self._elimination.run(_PEELED_DEGREE)
        self._rest = self._elimination.rest() if self._elimination.n_left else None
        self.is_exact = not self._rest or exact_is_cheap(self._rest[1], len(operator.graph.indices))

    def finish(self) -> None:
        """Factor what remains."""
        operator, elimination = self._operator, self._elimination
        if not self.is_exact:
            elimination.run(operator.size)
            self.is_exact = elimination.is_exact
        elif self._rest:
            elimination.parts.append(exact_columns(*self._rest))
            self.rounding = ROUNDING
        columns = Columns(*map(np.concatenate, zip(*elimination.parts, strict=True)))
        del self._elimination, self._rest
        self._triangle, self.n_entries = _renumbered(columns, operator), len(columns.shares)

    def solve(self, block: Array) -> Array:
        """Return x for a float64 block."""
        result = empty_block(len(block), block.shape[1], np.float64)
        self._advance(block, block, np.array([[-1.0, 0, 0]]), [result])
        return result

    def energies(self, block: Array) -> Array:
        """Return the inner product of b and x for each column, which takes half a solve."""
        sums = np.empty((1, block.shape[1]))

        def sum_line(column: int) -> None:
            work = empty_block(len(block), LANES, np.float64)
            _sum_energies(self._triangle, block, column, work, sums)

        in_parallel(sum_line, range(0, block.shape[1], LANES))
        return np.asarray(sums[0] / self._operator.mass.sum())

    def recur(self, current: Array, previous: Array | None, steps: Array) -> None:
        """Advance as `Operator.recur` does, but on −A⁻¹, and leave the result in `current`."""
        outs = [current] if previous is None else [current, previous]
        self._advance(current, outs[-1], steps, outs)

    def _advance(self, current: Array, previous: Array, steps: Array, outs: list[Array]) -> None:
        """Take each line of columns through all steps, in the order of elimination."""

        def recur_line(column: int) -> None:
            lines = empty_block(3 * len(current), LANES, np.float64).reshape(3, -1, LANES)
            nodes, batch = self._triangle.nodes, 1 + _MOST_CALL_ENTRIES // self.n_entries
            _gather(current, column, nodes, lines[0])
            if steps[0, 2]:
                _gather(previous, column, nodes, lines[1])
            for first in range(0, len(steps), 2 * batch):
                _recur(self._triangle, steps[first : first + 2 * batch], *lines)
            for age, out in enumerate(outs):
                _scatter(lines[(len(steps) + age) % 2], nodes, out, column)

        in_parallel(recur_line, range(0, current.shape[1], LANES))


def _renumbered(columns: Columns, operator: Laplacian) -> _Triangle:
    nodes = columns.nodes
    rows, indptr = np.empty_like(nodes), np.zeros(len(nodes) + 1, np.uint64)
    rows[nodes] = np.arange(len(nodes))
    np.cumsum(columns.lengths, out=indptr[1:])
    matrix = 1 / columns.pivots, indptr, rows.take(columns.neighbours), columns.shares
    null_metric = operator.n_null * operator.metric.take(nodes)
    return _Triangle(nodes, *matrix, operator.mass.take(nodes), null_metric)


@kernel
def _gather(block: Array, column: int, nodes: Array, out: Array) -> None:
    for step in range(len(nodes)):
        store(out, step, 0, load(block, nodes[step], column, zeros(block, 1)))


@kernel
def _scatter(block: Array, nodes: Array, out: Array, column: int) -> None:
    for step in range(len(nodes)):
        store(out, nodes[step], column, load(block, step, 0, zeros(block, 1)))


@kernel
def _recur(triangle: _Triangle, steps: Array, current: Array, previous: Array, work: Array) -> None:
    line: Any = zeros(work, 1)
    stray = line
    for row in range(len(work)):
        stray = stray + _enter(triangle, work, row, load(current, row, 0, line))
    for step in range(len(steps)):
        source, target = (previous, current) if step % 2 else (current, previous)
        scale, shift, keep = steps[step, 0], steps[step, 1], steps[step, 2]
        _substitute_forwards(triangle, work, stray, line)
        mean, stray = _substitute_backwards(triangle, work, line), line
        for row in range(len(work)):
            total = scale * (mean - load(work, row, 0, line) - shift * load(source, row, 0, line))
            if keep:
                total = total + keep * load(target, row, 0, line)
            store(target, row, 0, total)
            stray = stray + _enter(triangle, work, row, total)


@kernel
def _sum_energies(triangle: _Triangle, block: Array, column: int, work: Array, sums: Array) -> None:
    line: Any = zeros(work, 1)
    stray = line
    for row in range(len(work)):
        stray = stray + _enter(triangle, work, row, load(block, triangle.nodes[row], column, line))
    store(sums, 0, column, _substitute_forwards(triangle, work, stray, line))


@subroutine
def _enter(triangle: _Triangle, work: Array, row: int, values: Any) -> Any:
    """Write a row of the right-hand side, and return its part along the null vector."""
    store(work, row, 0, triangle.mass[row] * values)
    return triangle.null_metric[row] * values


@subroutine
def _substitute_forwards(triangle: _Triangle, work: Array, stray: Any, line: Any) -> Any:
    """Do the first half of a solve in place, and return the energy.

    The `stray` part along the null vector is taken out, or it would grow by 1 / shift.
    """
    indptr, indices, shares, one = triangle.indptr, triangle.indices, triangle.shares, np.uint64(1)
    energy = line
    for row in range(np.uint64(len(work))):
        flow = load(work, row, 0, line) - triangle.mass[row] * stray
        store(work, row, 0, flow)
        energy = energy + triangle.inverse_pivots[row] * flow * flow
        for entry in range(indptr[row], indptr[row + one]):
            later = indices[entry]
            store(work, later, 0, load(work, later, 0, line) + shares[entry] * flow)
    return energy


@subroutine
def _substitute_backwards(triangle: _Triangle, work: Array, line: Any) -> Any:
    """Do the second half, and return the solution's part along the null vector."""
    indptr, indices, shares, one = triangle.indptr, triangle.indices, triangle.shares, np.uint64(1)
    mean = line
    for back in range(len(work)):
        row = np.uint64(len(work) - 1 - back)
        total = triangle.inverse_pivots[row] * load(work, row, 0, line)
        for entry in range(indptr[row], indptr[row + one]):
            total = total + shares[entry] * load(work, indices[entry], 0, line)
        store(work, row, 0, total)
        mean = mean + triangle.null_metric[row] * total
    return mean
