"""Low-pass filters of the Laplacian, and what of the features is smooth enough to pass them."""

import math

import numpy as np
from numpy.polynomial import Chebyshev

from graphspectral.core.arrays import Array
from graphspectral.core.components import nearest_marked
from graphspectral.core.graph import Graph
from graphspectral.linalg.blocks import empty_block
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.tall import inner_products, row_chunks
from graphspectral.runtime.threads import in_parallel

_RIPPLE = 0.07
_MOST_SAMPLED = 50_000


class Walk:
    """A random walk that stays put with the weight of `n_loops` average edges."""

    def __init__(self, graph: Graph, n_loops: float) -> None:
        self._graph, self._operator = graph, None
        if graph.n_edges:
            mass = graph.degrees + n_loops * graph.degrees.sum() / graph.adjacency.nnz
            self._operator = Laplacian(graph.csr, mass=np.where(mass > 0, mass, mass.max()))

    def step(self, rows: Array) -> Array:
        """Return the mean of the rows that are one step away."""
        return self._filtered(rows, np.array([(-1.0, 1, 0)]))

    def smoothed(self, rows: Array, reach: float = 0.8) -> Array:
        """Apply personalized PageRank's filter, (1 − reach) / (1 − reach · μ). A node that it does
        not reach takes the row of the nearest one that it does.
        """
        smooth = self._filtered(rows, pagerank_steps(reach))
        is_reached = np.einsum("ij,ij->i", smooth, smooth) > 0
        if len(far := np.flatnonzero(~is_reached & (self._graph.degrees > 0))):
            nearest = nearest_marked(self._graph.csr, is_reached)[far]
            smooth[far[nearest >= 0]] = smooth[nearest[nearest >= 0]]
        return smooth

    def _filtered(self, rows: Array, steps: Array) -> Array:
        """Run a recurrence that is written for I − walk, which the operator scales by its unit."""
        if (operator := self._operator) is None:
            return rows.copy()
        block = operator.new_block(rows.shape[1], np.float32, rows)
        spare = empty_block(len(block), block.shape[1], np.float32)
        steps = steps * (operator.unit, 1 / operator.unit, 1)
        return operator.recur(block, spare, steps)[0][:, : rows.shape[1]]


def pagerank_steps(reach: float) -> Array:
    """Return a polynomial that is near the filter, and 1 at λ = 0, as its quadratic factors.

    Chebyshev interpolation needs under half the products of the power series. Its roots are complex
    pairs.
    """
    decay = reach / (1 + math.sqrt(1 - reach**2))  # of the filter's Chebyshev coefficients
    degree = 2 * math.ceil(math.log(_RIPPLE, decay) / 2)
    polynomial = Chebyshev.interpolate(lambda x: 1 / (1 - reach + reach * x), degree, (0, 2))
    steps = []
    for root in polynomial.roots()[::2]:
        size = abs(root) ** 2
        steps += [(1, root.real, 0), (1 / size, root.real, root.imag**2 / size)]
    return np.array(steps)


def shared_directions(graph: Graph, rows: Array, rng: np.random.Generator) -> Array:
    """Return a column for each direction of the features in which neighbours agree beyond chance,
    weighted by the root of how far. There may be none.

    These are the canonical correlations between a node's row and its neighbours' mean. Chance is
    what the same rows reach when shuffled, or the edge of Wigner's semicircle if that is more.
    """
    is_linked = (graph.degrees > 0) & rows.any(axis=1)
    every = np.eye(rows.shape[1], dtype=np.float32)
    if not graph.n_edges and rows.any():
        return every
    if is_linked.sum() < 2:
        return every[:, :0]
    walk, size = Walk(graph, 0), int(is_linked.sum())
    own = rows - (is_linked.astype(np.float32) @ rows) / size
    own[~is_linked] = 0
    variances, axes = np.linalg.eigh(inner_products(own, own) / size)
    is_varied = variances > max(1e-5 * variances[-1], 1e-12)
    if not is_varied.any():
        return every[:, :0]
    deviations, axes = np.sqrt(variances[is_varied]), axes[:, is_varied]

    def correlations() -> tuple[Array, Array]:
        products = inner_products(own, walk.step(own)) / size
        products = (axes / deviations).T @ products @ (axes / deviations)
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
    return np.asarray(weighted @ scales.T, np.float32)


def principal_components(blocks: list[tuple[Array, Array]], count: int) -> Array:
    """Return the leading principal components of blocks set side by side, each with a scale for
    every row. The axes come from a sample, and the blocks are only joined chunk by chunk.
    """

    def joined(rows: slice) -> Array:
        return np.hstack([block[rows] * scales[rows, None] for block, scales in blocks])

    def project(rows: slice) -> None:
        components[rows] = (joined(rows) - centre) @ axes

    size = len(blocks[0][0])
    sample = joined(slice(None, None, 1 + size // _MOST_SAMPLED))
    centre = sample.mean(axis=0)
    sample -= centre
    axes = np.linalg.eigh(inner_products(sample, sample))[1][:, ::-1][:, :count].astype(np.float32)
    components = np.empty((size, axes.shape[1]), np.float32)
    in_parallel(project, row_chunks(components))
    return components
