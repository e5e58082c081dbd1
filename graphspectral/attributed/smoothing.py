"""Low-pass filters of the Laplacian, and what of the features is smooth enough to pass them."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.linalg.operator import Laplacian

_N_STEPS = 10
_MOST_SAMPLED = 50_000


class Walk:
    """A random walk that stays put with the weight of `n_loops` average edges."""

    def __init__(self, graph: Graph, n_loops: float) -> None:
        self._operator = None
        if graph.n_edges:
            mass = graph.degrees + n_loops * graph.degrees.sum() / graph.adjacency.nnz
            self._operator = Laplacian(graph.csr, mass=np.where(mass > 0, mass, mass.max()))

    def step(self, rows: Array) -> Array:
        """Return the mean of the rows that are one step away."""
        return self._filtered(rows, 1.0, 1)

    def smoothed(self, rows: Array, reach: float = 0.8) -> Array:
        """Apply personalized PageRank's filter, (1 − reach) / (1 − reach · μ)."""
        return self._filtered(rows, reach, _N_STEPS)

    def _filtered(self, rows: Array, reach: float, n_steps: int) -> Array:
        if (operator := self._operator) is None:
            return rows.copy()
        step = np.array([(-reach * operator.unit, 1 / operator.unit, 1 - reach)])
        current, spare = (operator.new_block(rows.shape[1], np.float32, rows) for _ in range(2))
        for _ in range(n_steps):
            operator.assign(spare, rows)
            current, spare = operator.recur(current, spare, step)
        return current[:, : rows.shape[1]]


def shared_along_edges(graph: Graph, rows: Array, rng: np.random.Generator) -> Array:
    """Return the directions of the features in which neighbours agree beyond chance, each weighted
    by the root of how far. There may be none.

    These are the canonical correlations between a node's row and its neighbours' mean. Chance is
    what the same rows reach when shuffled, or the edge of Wigner's semicircle if that is more.
    """
    is_linked = (graph.degrees > 0) & rows.any(axis=1)
    if not graph.n_edges:
        return rows if rows.any() else rows[:, :0]
    if is_linked.sum() < 2:
        return rows[:, :0]
    walk, size = Walk(graph, 0), int(is_linked.sum())
    own = (rows - rows[is_linked].mean(axis=0)) * is_linked[:, None]
    variances, axes = np.linalg.eigh((own.T @ own).astype(float) / size)
    is_varied = variances > max(1e-5 * variances[-1], 1e-12)
    if not is_varied.any():
        return rows[:, :0]
    deviations, axes = np.sqrt(variances[is_varied]), axes[:, is_varied]

    def correlations() -> tuple[Array, Array]:
        products = (axes / deviations).T @ (own.T @ walk.step(own)) @ (axes / deviations) / size
        return np.linalg.eigh((products + products.T) / 2)

    found, directions = correlations()
    own[is_linked] = own[rng.permutation(np.flatnonzero(is_linked))]
    shares = graph.adjacency.data / np.repeat(graph.degrees, np.diff(graph.adjacency.indptr))
    edge = (2 * np.sqrt(len(found)) + 2) * np.linalg.norm(shares) / size
    excess = found - max(1.2 * correlations()[0][-1], edge)
    kept = directions[:, excess > 0]
    weighted = (axes / deviations) @ (kept * np.sqrt(excess[excess > 0]))
    # Whitening served the test; what varies most among the nodes should count most again.
    scales = np.linalg.qr(deviations[:, None] * kept, "r")
    return np.asarray(rows @ (weighted @ scales.T).astype(np.float32))


def principal_axes(blocks: list[Array], count: int) -> tuple[Array, Array]:
    """Return the mean and the leading axes of blocks set side by side, from a sample of rows."""
    sample = np.hstack([block[:: 1 + len(block) // _MOST_SAMPLED] for block in blocks])
    centre = sample.mean(axis=0)
    sample -= centre
    return centre, np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :count]


def principal_components(blocks: list[Array], count: int) -> Array:
    """Return the blocks' leading principal components, without ever joining the blocks."""
    centre, axes = principal_axes(blocks, count)
    pieces = np.split(axes, np.cumsum([block.shape[1] for block in blocks])[:-1])
    components = np.tile(-centre @ axes, (len(blocks[0]), 1))
    for block, piece in zip(blocks, pieces, strict=True):
        components += block @ piece
    return components
