"""Anything with rows and columns, as one graph that has a node for each."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.components import two_colouring
from graphspectral.core.graph import Graph
from graphspectral.core.names import take
from graphspectral.io.assembly import Description, graph_from_edges
from graphspectral.io.convert import as_graph, as_unsigned, is_labelled_matrix
from graphspectral.runtime.errors import InputError


class TwoMode(NamedTuple):
    """The nodes of the rows, those of the columns, and the graph [[0, M], [Mᵀ, 0]] on both."""

    rows: Graph
    columns: Graph
    joint: Graph


def sides_of(source: Any, two_mode: bool | None = None) -> TwoMode:
    """Read a matrix, a bipartite graph, or any other graph as its senders and receivers."""
    if is_labelled_matrix(source):
        row_names, column_names = (tuple(labels.tolist()) for labels in source.axes)
        return TwoMode(
            _lone_nodes(row_names), _lone_nodes(column_names), dilation(source.to_numpy(float))
        )
    if sp.issparse(source) or isinstance(source, np.ndarray):
        if source.ndim != 2 or source.dtype.kind not in "biuf":
            raise InputError("a matrix must have two dimensions, and hold real numbers")
        n_rows, n_columns = source.shape
        return TwoMode(_lone_nodes(range(n_rows)), _lone_nodes(range(n_columns)), dilation(source))
    graph = as_unsigned(as_graph(source, two_mode=two_mode), "coclusters")
    is_row = _sides(graph)
    if is_row is None:
        return TwoMode(
            graph, graph, dilation(graph.adjacency if graph.arcs is None else graph.arcs)
        )
    rows, columns = np.flatnonzero(is_row), np.flatnonzero(~is_row)
    if two_mode:  # each side is a result of its own, so its ids need no prefix
        graph = replace(graph, nodes=graph.columns["id"], columns={})
    return TwoMode(
        _side(graph, rows), _side(graph, columns), dilation(graph.adjacency[rows][:, columns])
    )


def dilation(matrix: Any) -> Graph:
    """Return the graph whose eigenvectors are the matrix's left and right singular vectors."""
    entries = sp.coo_array(matrix if sp.issparse(matrix) else np.asarray(matrix, float))
    n_rows, n_columns = matrix.shape
    description = Description(range(n_rows + n_columns))
    targets = entries.col.astype(np.int64) + n_rows

    def place(entry: int) -> str:
        return f"row {entries.row[entry]}, column {entries.col[entry]}"

    return graph_from_edges(
        description, entries.row, targets, entries.data.astype(float), True, place
    )


def declared_sides(graph: Graph) -> Array | None:
    """Mark the rows of a bipartite graph by networkx's or igraph's attribute, if it has one."""
    for name in ("bipartite", "type"):
        if set(map(str, graph.columns.get(name, ()))) in ({"0", "1"}, {"False", "True"}):
            is_row = np.array([str(value) in ("0", "False") for value in graph.columns[name]])
            if np.not_equal(*(is_row[ends] for ends in graph.adjacency.nonzero())).all():
                return is_row
    return None


def _sides(graph: Graph) -> Array | None:
    """Mark the rows of a bipartite graph: as it declares them, or by its edges."""
    if (is_row := declared_sides(graph)) is not None:
        return is_row
    sources, targets = graph.adjacency.nonzero()
    if graph.arcs is not None:
        receives = np.bincount(graph.arcs.indices, minlength=graph.n_nodes) > 0
        return None if np.diff(graph.arcs.indptr)[receives].any() else ~receives
    is_row = two_colouring(graph.csr, graph.components, np.ones(len(sources), bool)) > 0
    return is_row if (is_row[sources] != is_row[targets]).all() else None


def _lone_nodes(nodes: Nodes) -> Graph:
    return Graph(sp.csr_array((len(nodes), len(nodes))), nodes)


def _side(graph: Graph, rows: Array) -> Graph:
    columns = {name: list(take(values, rows)) for name, values in graph.columns.items()}
    return replace(_lone_nodes(take(graph.nodes, rows)), columns=columns)
