"""Adjacency matrices, sparse or dense."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Nodes
from graphspectral.core.graph import Graph
from graphspectral.io.assembly import Description, graph_from_matrix
from graphspectral.io.options import Options
from graphspectral.runtime.errors import InputError, Option


def from_matrix(source: Any, options: Options, nodes: Nodes | None = None) -> Graph:
    """Read a sparse or dense adjacency matrix, whose rows `nodes` names."""
    weight = options.weight
    if source.ndim != 2 or source.shape[0] != source.shape[1]:
        raise InputError(
            f"an adjacency matrix must be square, but this has the shape {source.shape}; "
            "pass edges as a DataFrame, vectors to knn_graph, or two-mode data to coclusters"
        )
    if source.dtype.kind not in "biuf":
        raise InputError(f"an adjacency matrix must hold real numbers, not {source.dtype}")
    if nodes is not None and len(nodes) != source.shape[0]:
        raise InputError(
            f"nodes has {len(nodes):,} names for {source.shape[0]:,} rows; give one for each"
        )
    if weight not in (None, ...):
        raise InputError(
            f"a matrix has no field {weight!r}: its entries are the weights; leave out ",
            Option("weight"),
        )
    # Repeated entries must add up in float64, where they cannot wrap round.
    matrix = sp.csr_array(_as_float64(source))
    matrix.sum_duplicates()
    if weight is None:
        matrix.data = (matrix.data != 0).astype(float)
    nodes = range(source.shape[0]) if nodes is None else nodes
    description = Description(nodes, signed=options.signed)
    if (matrix.data != 1).any():
        description.weight = "the matrix entries"
    return graph_from_matrix(description, matrix)


def _as_float64(source: Any) -> Any:
    """Return a copy that is safe to change, or a dense array that will not be."""
    if not sp.issparse(source):
        return np.asarray(source, float)
    if source.format == "csr":
        arrays = source.data.astype(float), source.indices.astype(np.int32), source.indptr.copy()
        matrix = sp.csr_array(arrays, shape=source.shape)
        matrix.has_canonical_format = source.has_canonical_format
        return matrix
    entries = source.tocoo()
    return sp.coo_array((entries.data.astype(float), entries.coords), shape=source.shape)
