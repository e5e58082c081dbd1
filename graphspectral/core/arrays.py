"""Array types shared by all layers."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

type Array = NDArray[Any]
type Nodes = Sequence[Hashable]


class Csr(NamedTuple):
    """A square sparse matrix as kernels take it. Build it with `as_csr`."""

    indptr: Array
    indices: Array
    weights: Array
    is_even: bool = False
    """Whether all weights are known to be equal, which spares reading them."""

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.indptr) - 1


def as_csr(indptr: Array, indices: Array, weights: Array, is_even: bool = False) -> Csr:
    """Give the arrays one fixed set of types, so that each kernel compiles once.

    Unsigned indices also spare numba its check for negative ones.
    """
    return Csr(
        frozen(np.ascontiguousarray(indptr, np.int64)),
        frozen(np.ascontiguousarray(indices, np.int32).view(np.uint32)),
        frozen(np.ascontiguousarray(weights, np.float64)),
        bool(is_even),
    )


def csr_of(matrix: sp.csr_array) -> Csr:
    """Return a SciPy matrix as kernels take it."""
    return as_csr(matrix.indptr, matrix.indices, matrix.data)


def unweighted(graph: Csr) -> Csr:
    """Return the same edges, each of weight 1."""
    return as_csr(graph.indptr, graph.indices, np.ones(len(graph.indices)), is_even=True)


def matrix_of(graph: Csr) -> sp.csr_array:
    """Return a read-only SciPy matrix on the same entries."""
    indptr, indices, weights, _ = graph
    if len(indices) < 2**31:  # or SciPy would widen the indices too
        indptr = indptr.astype(np.int32)
    return sp.csr_array((weights, indices.view(np.int32), indptr), (graph.size, graph.size))


def frozen(array: Array) -> Array:
    """Return a read-only view."""
    view = array.view()
    view.flags.writeable = False
    return view
