"""The one door through which anything becomes a `Graph`."""

import sys
from dataclasses import replace
from types import EllipsisType
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.graph import Graph
from graphspectral.core.names import check_distinct
from graphspectral.io.files import is_file, read, read_node_table
from graphspectral.io.matrices import from_matrix
from graphspectral.io.node_table import with_node_table
from graphspectral.io.objects import from_igraph, from_networkx
from graphspectral.io.options import Options
from graphspectral.io.tables.adjacency import as_adjacency_frame, from_adjacency_frame
from graphspectral.io.tables.edges import from_edge_table
from graphspectral.io.tables.views import FrameTable
from graphspectral.runtime.errors import InputError


def as_graph(
    source: Any,
    weight: str | int | EllipsisType | None = ...,
    nodes: Any = None,
    *,
    signed: bool = False,
) -> Graph:
    """Convert a networkx or igraph graph, an adjacency matrix, a DataFrame of edges or a path.

    `weight` names the field that holds the weights, by default `weight` in any letter case; None
    ignores them. `nodes` is a list, a DataFrame or a file that sets the order of the nodes and adds
    attributes and isolated nodes; for a matrix, it names the rows. `signed` allows negative
    weights, for enemies.

    Repeated edges add up, self-loops are dropped, and arcs that are not symmetric give A + Aᵀ.

    >>> gs.as_graph(nx.karate_club_graph())
    <Graph: 34 nodes, 78 edges, weighted by 'weight'>
    >>> gs.as_graph(np.array([[0, 2], [2, 0]]), nodes=["a", "b"]).nodes
    ('a', 'b')
    """
    if is_file(source):
        return read(source, weight=weight, nodes=nodes, signed=signed)
    options = Options(weight, signed=signed)
    if isinstance(source, list):
        source = _nested_lists(source)
    if sp.issparse(source) or isinstance(source, np.ndarray):
        if nodes is None:
            return from_matrix(source, options)
        ids, columns = read_node_table(nodes, None)
        check_distinct(ids, "nodes")
        return replace(from_matrix(source, options, tuple(ids)), columns=columns)
    graph = _from_object(source, options)
    return graph if nodes is None else with_node_table(graph, *read_node_table(nodes, graph))


def as_unsigned(source: Any, purpose: str) -> Graph:
    """Convert a graph for a call that has no meaning with negative weights."""
    graph = as_graph(source)
    if graph.signed:
        raise InputError(
            f"{purpose} has no meaning on a signed graph; laplacian, spectrum, communities and "
            "embed do, and a partition has a frustration"
        )
    return graph


def is_instance(value: Any, module: str, name: str) -> bool:
    """Test for another library's class without importing that library."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name, ()))


def _from_object(source: Any, options: Options) -> Graph:
    if isinstance(source, Graph):
        graph = replace(source, signed=True) if options.signed else source
        return _reweighted(graph, options.weight)
    if is_instance(source, "networkx", "Graph"):
        return from_networkx(source, options)
    if is_instance(source, "igraph", "Graph"):
        return from_igraph(source, options)
    if is_instance(source, "pandas", "DataFrame"):
        if (matrix := as_adjacency_frame(source)) is not None:
            return from_adjacency_frame(matrix, options)
        return from_edge_table(FrameTable(source), options)
    if hasattr(type(source), "run_remotely"):
        raise InputError(
            "on a cluster, only communities, spectrum, embed and the scores are supported"
        )
    raise InputError(
        f"cannot make a graph of this {type(source).__name__}; pass a networkx or igraph graph, an "
        "adjacency matrix, a DataFrame or list of edges, or a path"
    )


def _reweighted(graph: Graph, weight: Any) -> Graph:
    if weight is ... or repr(weight) == graph.weight:
        return graph
    if weight is not None:
        raise InputError(f"a Graph keeps no field {weight!r}; convert its source again")
    matrix = graph.adjacency if graph.arcs is None else graph.arcs
    plain = from_matrix(matrix, Options(None))
    return replace(graph, adjacency=plain.adjacency, arcs=plain.arcs, weight=None, signed=False)


def _nested_lists(rows: list[Any]) -> Any:
    """Take a square list of lists of numbers as a matrix. Tuples are edges, so they never are."""
    if rows and all(isinstance(row, list) and len(row) == len(rows) for row in rows):
        return np.array(rows)
    if rows and all(isinstance(r, tuple) and len(r) == 3 and isinstance(r[2], dict) for r in rows):
        raise InputError("these edges have attributes; pass nx.Graph(edges), or the graph itself")
    import pandas as pd

    if not all(isinstance(row, tuple) and len(row) in (2, 3) for row in rows):
        raise InputError("a list must hold (source, target) or (source, target, weight) tuples")
    ends = {
        name: pd.Series([row[i] for row in rows], dtype=object)
        for i, name in enumerate(("source", "target"))
    }
    if any(len(row) == 3 for row in rows):
        ends["weight"] = pd.Series([row[2] if len(row) == 3 else 1 for row in rows])
    return pd.DataFrame(ends)
