"""Solving a graph one connected component at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.graph import Graph
from graphspectral.core.rows import in_kernel_order, row_sums
from graphspectral.core.subgraphs import subgraph
from graphspectral.linalg.dense import stacked_eigenpairs
from graphspectral.linalg.eigensolver import lowest_eigenpairs
from graphspectral.linalg.operator import LEAST_METRIC, Laplacian
from graphspectral.runtime.errors import InputError
from graphspectral.runtime.memory import check_fits
from graphspectral.runtime.threads import in_parallel

_STACKED_SIZE = 48
_STACKED_VALUES = 2**21


@dataclass
class Solutions:
    """The lowest eigenpairs of a whole graph."""

    values: Array
    vectors: Array
    residuals: Array
    solver: str
    n_iterations: int


class Solved(NamedTuple):
    """The lowest eigenpairs of L y = λ M y, null vector included, for components of one size.

    Each array has a row a component. A vector's mass-weighted mean square is 1.
    """

    members: Array
    values: Array
    vectors: Array
    residuals: Array
    solver: str = "dense"
    n_iterations: int = 0

    def without_null(self) -> Solved:
        """Drop each component's first eigenpair."""
        return self._replace(
            values=self.values[:, 1:],
            vectors=self.vectors[:, :, 1:],
            residuals=self.residuals[:, 1:],
        )


def lowest_solutions(
    graph: Graph, k: int, normalized: bool, tol: float, rng: np.random.Generator
) -> Solutions:
    """Solve L y = λ M y on a whole graph.

    Each vector lives on one component, where its mass-weighted mean square is 1.
    """
    check_fits(8 * k * graph.n_nodes, f"{k:,} eigenvectors", "ask for fewer")
    labels, n_null = graph.components.labels, min(k, len(graph.components.sizes))
    solved = solve_components(graph, k - n_null + 1, normalized, tol, rng) if k > n_null else []
    found = merge_lowest([batch.without_null() for batch in solved], graph.n_nodes, k, n_null)
    in_null = np.flatnonzero(labels < n_null)
    found.vectors[in_null, labels[in_null]] = 1
    return found


def solve_components(
    graph: Graph, k: int, normalized: bool, tol: float, rng: np.random.Generator
) -> Iterator[Solved]:
    """Yield up to k eigenpairs for each component that has an edge, the largest component first."""
    components, sizes = graph.components, graph.components.sizes
    position = np.empty(graph.n_nodes, np.int32)

    def solve_one(component: int) -> Solved:
        members, depth = components.members(component), components.depths[component]
        if not components.have_locality:
            members, csr = np.arange(graph.n_nodes), graph.csr
        else:
            members = in_kernel_order(graph.csr, members)
            position[members] = np.arange(len(members))
            csr = subgraph(graph.csr, members, position)
        return solve_connected(csr, members, k, normalized, tol, rng, depth)

    def solve_stack(batch: Array) -> tuple[Solved, Array]:
        """Return what LAPACK solves precisely, and the components that are left."""
        size = sizes[batch[0]]
        members = components.order[components.bounds[batch, None] + np.arange(size)]
        position[members] = np.arange(size)
        stack = subgraph(graph.csr, members.ravel(), position)
        values, vectors, residuals, precise = stacked_eigenpairs(stack, size, k, normalized, tol)
        arrays = members[precise], values[precise], vectors[precise], residuals[precise]
        return Solved(*arrays), batch[~precise]

    batches: list[Array] = []
    for size in np.unique(sizes[sizes > 1])[::-1]:
        waiting = np.flatnonzero(sizes == size)
        if size > _STACKED_SIZE or (len(waiting) == 1 and not batches):
            yield from map(solve_one, waiting.tolist())
        else:
            batches += np.array_split(waiting, 1 + len(waiting) * size**2 // _STACKED_VALUES)
    for solved, left in in_parallel(solve_stack, batches):
        if len(solved.members):
            yield solved
        yield from map(solve_one, left)


def solve_connected(
    graph: Csr,
    members: Array,
    k: int,
    normalized: bool,
    tol: float,
    rng: np.random.Generator,
    depth: int,
) -> Solved:
    """Return up to k eigenpairs of one component, in the graph's own units."""
    operator = Laplacian(graph, normalized=normalized)
    if operator.metric.min() < LEAST_METRIC:
        degrees = row_sums(graph)
        raise InputError(
            f"the weighted degrees range from {degrees.min():.0e} to {degrees.max():.0e}, which is "
            "more than floating point can hold in one eigenvector; drop the lightest edges, or "
            "rescale the weights to a narrower range"
        )
    pairs = lowest_eigenpairs(operator, min(k, len(members)), tol, rng, depth=depth)
    values, residuals = pairs.values * operator.unit, pairs.residuals * operator.unit
    arrays = members[None], values[None], pairs.vectors[None], residuals[None]
    return Solved(*arrays, pairs.solver, pairs.n_iterations)


def merge_lowest(solved: list[Solved], n_nodes: int, k: int, n_null: int = 0) -> Solutions:
    """Return `n_null` empty columns, and then the lowest eigenpairs of all components."""
    solver = solved[0].solver if solved else "components"
    n_iterations = sum(batch.n_iterations for batch in solved)
    found = Solutions(np.zeros(k), np.zeros((n_nodes, k)), np.zeros(k), solver, n_iterations)
    if solved:
        free = slice(n_null, None)
        _fill_lowest(solved, found.values[free], found.vectors[:, free], found.residuals[free])
    return found


def _fill_lowest(solved: list[Solved], values: Array, vectors: Array, residuals: Array) -> None:
    candidates = np.concatenate([batch.values.ravel() for batch in solved])
    chosen = np.argsort(candidates, kind="stable")[: len(values)]
    values[:] = candidates[chosen]
    first = 0
    for batch in solved:
        n_components, n_pairs = batch.values.shape
        columns = np.flatnonzero((chosen >= first) & (chosen < first + n_components * n_pairs))
        components, pairs = np.divmod(chosen[columns] - first, n_pairs)
        residuals[columns] = batch.residuals[components, pairs]
        if np.array_equal(pairs, np.arange(len(values))) and n_components == 1:
            vectors[batch.members[0]] = batch.vectors[0]  # whole rows: far faster
        else:
            rows = batch.members[components]
            vectors[rows, columns[:, None]] = batch.vectors[components, :, pairs]
        first += n_components * n_pairs
