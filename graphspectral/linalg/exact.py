"""An exact Cholesky factor from QDLDL, for graphs with small separators."""

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.components import level_sizes
from graphspectral.core.rows import edges_of, row_sums
from graphspectral.linalg.elimination import Columns
from graphspectral.runtime.kernels import kernel
from graphspectral.runtime.threads import interruptibly

# The work for each entry of the matrix at which a sampled factor is as fast in the end.
_MOST_WORK = 1000
# QDLDL's pivots come from subtractions, which lose the digits of weights far below the largest.
_MOST_SPREAD = 1e7
_QUICK_ENTRIES = 100_000
ROUNDING = 1e-15
"""The error in a pivot, as a share of the degrees that went into it."""


def exact_is_cheap(graph: Csr, n_entries: int) -> bool:
    """Predict whether a connected graph's factor has little fill and keeps its digits.

    `n_entries` is the size of the whole matrix, of which this graph is what elimination left.
    """
    if not _MOST_SPREAD * abs(graph.weights).min(initial=np.inf) > row_sums(graph).max():
        return False
    # Each level of a breadth-first search is a separator, and ends as a dense block. There are
    # as many large blocks as the graph is longer than wide.
    sizes = level_sizes(graph)
    widest = float(sizes.max())
    n_blocks = np.sum(sizes > widest / 2) / (1 + np.argmax(sizes > widest / 2))
    return bool(widest**3 * max(n_blocks, 1) <= _MOST_WORK * n_entries)


def exact_columns(nodes: Array, graph: Csr, ground: Array) -> Columns:
    """Factor the Laplacian of a graph on these nodes, plus a diagonal `ground`."""
    import qdldl

    degrees = row_sums(graph)
    # With less on the diagonal, rounding could leave the last pivot zero or negative.
    diagonal = degrees + np.maximum(ground, ROUNDING * degrees)
    room = len(graph.indices) // 2 + graph.size
    arrays = np.empty(room), np.empty(room, np.int32), np.zeros(graph.size + 1, np.int32)
    _fill_upper(graph, diagonal, *arrays)
    upper = sp.csc_matrix(arrays, (graph.size, graph.size))

    def factor() -> tuple[sp.csc_matrix, Array, Array]:
        return tuple(qdldl.Solver(upper, upper=True).factors())

    lower, pivots, order = factor() if upper.nnz < _QUICK_ENTRIES else interruptibly(factor)
    pivots[-1] = max(pivots[-1], ROUNDING * degrees.sum() / 10)
    nodes = nodes[order].astype(np.uint32)
    lengths = np.diff(lower.indptr).astype(np.uint32)
    return Columns(nodes, pivots, lengths, nodes.take(lower.indices), -lower.data)


@kernel
def _fill_upper(graph: Csr, diagonal: Array, values: Array, indices: Array, indptr: Array) -> None:
    count = 0
    for column in range(len(diagonal)):
        for edge in edges_of(graph, column):
            if graph.indices[edge] < column:
                indices[count], values[count] = graph.indices[edge], -graph.weights[edge]
                count += 1
        indices[count], values[count] = column, diagonal[column]
        count += 1
        indptr[column + 1] = count
