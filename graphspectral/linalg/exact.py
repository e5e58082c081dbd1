"""An exact Cholesky factor from QDLDL, for graphs with small separators."""

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.components import level_sizes
from graphspectral.core.rows import row_sums
from graphspectral.linalg.elimination import Columns
from graphspectral.runtime.threads import interruptibly

# Multiplications for each entry of the matrix, at which a sampled factor is as fast in the end.
_MOST_WORK = 2000
# QDLDL's pivots come from subtractions, which lose the digits of weights far below the largest.
_MOST_SPREAD = 1e7
_QUICK_ENTRIES = 100_000


def exact_is_cheap(graph: Csr) -> bool:
    """Predict whether a connected graph's factor has little fill and keeps its digits."""
    if not _MOST_SPREAD * abs(graph.weights).min(initial=np.inf) > row_sums(graph).max():
        return False
    # Each level of a breadth-first search is a separator, and ends as a dense block. There are
    # as many large blocks as the graph is longer than wide.
    sizes = level_sizes(graph)
    widest = float(sizes.max())
    n_blocks = np.sum(sizes > widest / 2) / (1 + np.argmax(sizes > widest / 2))
    return bool(widest**3 * max(n_blocks, 1) <= _MOST_WORK * len(graph.indices))


def exact_columns(nodes: Array, graph: Csr, ground: Array) -> Columns:
    """Factor the Laplacian of a graph on these nodes, plus a diagonal `ground`."""
    import qdldl

    degrees = row_sums(graph)
    # With less on the diagonal, rounding could leave the last pivot zero or negative.
    diagonal = degrees + np.maximum(ground, 1e-15 * degrees)
    weights = sp.csc_array((-graph.weights, graph.indices, graph.indptr), (graph.size,) * 2)
    upper = sp.csc_matrix(sp.triu(weights, format="csc") + sp.diags_array(diagonal))

    def factor() -> tuple[sp.csc_matrix, Array, Array]:
        return tuple(qdldl.Solver(upper, upper=True).factors())

    lower, pivots, order = factor() if upper.nnz < _QUICK_ENTRIES else interruptibly(factor)
    nodes = nodes[order].astype(np.uint32)
    lengths = np.diff(lower.indptr).astype(np.uint32)
    return Columns(nodes, pivots, lengths, nodes.take(lower.indices), -lower.data)
