"""Adjacency matrices, sparse or dense."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Nodes
from graphspectral.core.graph import Graph
from graphspectral.io.assembly import Description, graph_from_edges, graph_from_matrix, two_kinds
from graphspectral.io.options import Options
from graphspectral.runtime.errors import InputError, Option


def from_matrix(source: Any, options: Options, nodes: Nodes | None = None, first: int = 0) -> Graph:
    """Read a sparse or dense adjacency matrix, whose rows `nodes` names.

    With `two_mode`, rows and columns are different nodes, and each kind is numbered from `first`.
    """
    weight = options.weight
    if options.two_mode and source.ndim == 2:
        return from_biadjacency(source, options, [range(first, first + n) for n in source.shape])
    if source.ndim != 2 or source.shape[0] != source.shape[1]:
        raise InputError(
            f"an adjacency matrix must be square, but this has the shape {source.shape}; "
            "pass edges as a DataFrame, vectors to knn_graph, or, for two kinds of node, ",
            Option("two_mode", True),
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
        matrix.data = abs(np.sign(matrix.data))  # NaN stays, to be refused
    nodes = range(source.shape[0]) if nodes is None else nodes
    description = Description(nodes, signed=options.signed)
    if (matrix.data != 1).any():
        description.weight = "the matrix entries"
    return graph_from_matrix(description, matrix)


def from_biadjacency(source: Any, options: Options, ids: list[Nodes], kinds: Any = None) -> Graph:
    """Read a matrix whose rows and columns are two kinds of node, with these ids."""
    if source.dtype.kind not in "biuf":
        raise InputError(f"a matrix must hold real numbers, not {source.dtype}")
    entries = sp.coo_array(_as_float64(source))
    description = two_kinds((*ids[0], *ids[1]), np.repeat([0, 1], entries.shape), kinds)
    description.signed = options.signed
    weights = abs(np.sign(entries.data)) if options.weight is None else entries.data
    description.weight = "the matrix entries" if (weights != 1).any() else None
    return graph_from_edges(description, entries.row, entries.col + entries.shape[0], weights, True)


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
