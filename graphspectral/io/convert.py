"""The one door through which anything becomes a `Graph`."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from types import EllipsisType
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.graph import Graph
from graphspectral.core.names import check_distinct, unwrapped
from graphspectral.io import foreign
from graphspectral.io.files import is_file, read, read_node_table
from graphspectral.io.matrices import from_biadjacency, from_matrix
from graphspectral.io.node_table import with_node_table
from graphspectral.io.objects import from_igraph, from_networkx
from graphspectral.io.options import Options
from graphspectral.io.tables.adjacency import as_adjacency_frame, from_adjacency_frame
from graphspectral.io.tables.columns import named_ends
from graphspectral.io.tables.edges import from_edge_table
from graphspectral.io.tables.views import edge_frame
from graphspectral.runtime.errors import InputError


def as_graph(
    graph: Any,
    /,
    weight: str | int | EllipsisType | None = ...,
    nodes: Any = None,
    *,
    source: str | int | None = None,
    target: str | int | Sequence[str | int] | None = None,
    two_mode: bool | None = None,
    node_column: str | int | None = None,
    signed: bool = False,
) -> Graph:
    """Convert anything that holds a graph.

    Repeated edges add up, self-loops are dropped, and arcs that are not symmetric give A + Aᵀ.

    Parameters
    ----------
    graph : graph-like
        A networkx or igraph graph, an adjacency matrix, a table, array or list of edges, PyTorch
        Geometric's `Data`, an AnnData, or a path. Tensors count as arrays.
    weight : str, int or None, optional
        The field that holds the weights, by default `weight` in any letter case. None ignores them.
    nodes : list, DataFrame or path, optional
        Sets the order of the nodes, and adds attributes and isolated nodes. For a matrix, it names
        the rows.
    source : str or int, optional
        The column of a table where each edge starts, by name or by position from 0.
    target : str, int or list of those, optional
        The column where it ends. With several, each filled cell is an edge.
    two_mode : bool, optional
        Whether sources and targets, or a matrix's rows and columns, are two kinds of node.
    node_column : str or int, optional
        The column of `nodes` that holds the ids.
    signed : bool
        Whether negative weights, for enemies, are allowed.

    Returns
    -------
    Graph

    Examples
    --------
    >>> gs.as_graph(nx.karate_club_graph())
    <Graph: 34 nodes, 78 edges, weighted by 'weight'>
    >>> gs.as_graph(np.array([[0, 2], [2, 0]]), nodes=["a", "b"]).nodes
    ('a', 'b')
    """
    if is_file(graph):
        columns: dict[str, Any] = {"source": source, "target": target, "node_column": node_column}
        return read(graph, weight=weight, nodes=nodes, two_mode=two_mode, signed=signed, **columns)
    options = Options(weight, source=source, target=target, signed=signed, two_mode=two_mode)
    if type(graph).__module__ == "networkx.classes.reportviews":
        graph = _viewed(graph)
    graph, nodes = foreign.plain(graph), foreign.plain(nodes)
    if foreign.is_geometric(graph):
        graph = foreign.geometric_matrix(graph, weight)
        options = replace(options, weight=None if weight is None else ...)
    elif isinstance(graph, list):
        graph = _nested_lists(graph)
    elif not two_mode:
        graph, nodes = _unpacked(graph, nodes, node_column)
    is_matrix, is_table = sp.issparse(graph) or isinstance(graph, np.ndarray), _is_table(graph)
    if (source is not None or target is not None) and not is_table:
        raise InputError("source and target name the columns of a table, and this is none")
    if two_mode and not (is_matrix or is_table):
        raise InputError("two_mode is for tables and matrices; this graph names each node")
    if is_matrix and nodes is not None and not two_mode:
        ids, attributes = read_node_table(nodes, None, column=node_column)
        check_distinct(ids, "nodes")
        return replace(from_matrix(graph, options, tuple(ids)), columns=attributes)
    found = from_matrix(graph, options) if is_matrix else _from_object(graph, options)
    if nodes is None:
        return found
    return with_node_table(found, *read_node_table(nodes, found, column=node_column))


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


def _unpacked(source: Any, nodes: Any, node_column: Any) -> tuple[Any, Any]:
    """Return an array of edges, or the graph inside a container, as a matrix or a table."""
    if hasattr(type(source), "obsp"):
        names = source.obs.rename_axis("node") if nodes is None else nodes
        return foreign.neighbour_matrix(source), names
    if not isinstance(source, np.ndarray):
        return source, nodes
    if foreign.is_edge_index(source):
        if source.shape[1] == 3:
            raise InputError(
                "a 2 × 3 array may be three edges in columns or two weighted ones in rows; "
                "pass a list of tuples"
            )
        size = None if nodes is None else len(read_node_table(nodes, None, column=node_column)[0])
        return foreign.edge_index_matrix(source, size), nodes
    if foreign.is_edge_list(source):
        frame = foreign.edge_list_frame(source)
        if nodes is None and source.dtype.kind in "iuf":  # so that node i has row i, if all occur
            nodes = np.unique(frame[["source", "target"]])
        return frame, nodes
    return source, nodes


def _from_object(source: Any, options: Options) -> Graph:
    if isinstance(source, Graph):
        graph = replace(source, signed=True) if options.signed else source
        return _reweighted(graph, options.weight)
    if is_instance(source, "networkx", "Graph"):
        return from_networkx(source, options)
    if is_instance(source, "igraph", "Graph"):
        return from_igraph(source, options)
    if _is_table(source):
        return _from_table(source, options)
    if hasattr(type(source), "run_remotely"):
        raise InputError(
            "on a cluster, only communities, spectrum, embed and the scores are supported"
        )
    raise InputError(
        f"cannot make a graph of this {type(source).__name__}; pass a networkx or igraph graph, an "
        "adjacency matrix, a DataFrame or list of edges, or a path"
    )


def is_labelled_matrix(source: Any) -> bool:
    """Tell a table of counts, with names down its side, from a table of edges."""
    if not is_instance(source, "pandas", "DataFrame") or source.index.nlevels > 1:
        return False
    has_names = source.index.dtype.kind not in "iu" or source.index.name is not None
    has_ends = named_ends([source.index.name, *source]) is not None
    return has_names and not has_ends and all(dtype.kind in "biuf" for dtype in source.dtypes)


def _is_table(source: Any) -> bool:
    return any(is_instance(source, "pandas", name) for name in ("DataFrame", "Series"))


def _from_table(frame: Any, options: Options) -> Graph:
    if frame.ndim == 2 and options.source is None and options.target is None:
        if options.two_mode and is_labelled_matrix(frame):
            kinds = [frame.index.name or "row", frame.columns.name or "column"]
            ids = [labels.tolist() for labels in frame.axes]
            return from_biadjacency(frame.to_numpy(float), options, ids, kinds)
        if not options.two_mode and (matrix := as_adjacency_frame(frame)) is not None:
            return from_adjacency_frame(matrix, options)
    return from_edge_table(edge_frame(frame), options)


def _viewed(view: Any) -> Any:
    """Return the graph behind networkx's `G.edges`, or else the view's items."""
    return (
        view._graph.edge_subgraph(view)
        if hasattr(view, "data") and hasattr(view, "_graph")
        else list(view)
    )


def _reweighted(graph: Graph, weight: Any) -> Graph:
    if weight is ... or repr(weight) == graph.weight:
        return graph
    if weight is not None:
        raise InputError(f"a Graph keeps no field {weight!r}; convert its source again")
    matrix = graph.adjacency if graph.arcs is None else graph.arcs
    plain = from_matrix(matrix, Options(None))
    return replace(
        graph, records=None, adjacency=plain.adjacency, arcs=plain.arcs, weight=None, signed=False
    )


def _are_keyed(rows: list[Any]) -> bool:
    """Tell whether each pair's third values count from 0, which as weights would drop edges."""
    counts: Counter[str] = Counter()
    for *ends, key in rows:
        if type(key) is not int or key != counts[pair := repr(ends)]:
            return False
        counts[pair] += 1
    return True


def _nested_lists(rows: list[Any]) -> Any:
    """Take a square list of lists of numbers as a matrix. Tuples are edges, so they never are."""
    if rows and all(isinstance(row, list) and len(row) == len(rows) for row in rows):
        return np.array(rows)
    if rows and all(isinstance(r, tuple) and len(r) == 3 and isinstance(r[2], dict) for r in rows):
        raise InputError("these edges have attributes; pass nx.Graph(edges), or the graph itself")
    import pandas as pd

    if not all(isinstance(row, tuple) and len(row) in (2, 3) for row in rows):
        raise InputError("a list must hold (source, target) or (source, target, weight) tuples")
    if rows and all(len(row) == 3 for row in rows) and _are_keyed(rows):
        raise InputError("the third values are a multigraph's keys; pass the graph itself")
    ends = {
        name: pd.Series([unwrapped(row[i]) for row in rows], dtype=object)
        for i, name in enumerate(("source", "target"))
    }
    if any(len(row) == 3 for row in rows):
        ends["weight"] = pd.Series([unwrapped(row[2]) if len(row) == 3 else 1 for row in rows])
    return pd.DataFrame(ends)
