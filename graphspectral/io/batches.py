"""Many small graphs as one, without the cost of converting each on its own."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.io import foreign
from graphspectral.io.convert import as_graph, as_unsigned, is_instance
from graphspectral.io.objects import networkx_edges
from graphspectral.runtime.errors import InputError

type _Arcs = tuple[int, Array, Array, Array]


def disjoint_union(graphs: Iterable[Any], purpose: str) -> tuple[Graph, Array]:
    """Return the graphs end to end, and where each begins. A graph's weights may be doubled."""
    is_one = isinstance(graphs, Graph | str) or sp.issparse(graphs) or foreign.is_geometric(graphs)
    if is_one or any(is_instance(graphs, library, "Graph") for library in ("networkx", "igraph")):
        raise InputError(f"{purpose} takes a list of graphs; for one, pass [graph]")
    graphs = list(graphs)
    with suppress(InputError, TypeError, ValueError):
        return _joined(list(map(_arcs, graphs)))
    converted = []
    for position, graph in enumerate(graphs):  # the slow way, which names the graph at fault
        try:
            converted.append(_arcs(as_unsigned(graph, purpose).adjacency))
        except InputError as error:
            raise InputError(f"graph {position}: {error}") from None
    return _joined(converted)


def _joined(pieces: list[_Arcs]) -> tuple[Graph, Array]:
    none = np.zeros(0, np.int64)
    sizes, sources, targets, weights = zip((0, none, none, none), *pieces, strict=True)
    bounds = np.cumsum(sizes)
    offsets = np.repeat(bounds - sizes, list(map(len, sources)))
    ends = np.concatenate(sources) + offsets, np.concatenate(targets) + offsets
    return as_graph(sp.coo_array((np.concatenate(weights), ends), (bounds[-1],) * 2)), bounds


def _arcs(graph: Any) -> _Arcs:
    if is_instance(graph, "networkx", "Graph"):
        nodes, sources, targets, records = networkx_edges(graph)
        weights = np.fromiter((record.get("weight", 1) for record in records), float, len(sources))
        return len(nodes), sources, targets, weights
    if isinstance(graph, np.ndarray) and graph.shape == (len(graph),) * 2:
        sources, targets = graph.nonzero()
        return len(graph), sources, targets, graph[sources, targets]
    if foreign.is_geometric(graph):
        graph = foreign.geometric_matrix(graph)
    elif not sp.issparse(graph) or graph.shape[0] != graph.shape[1]:
        graph = as_graph(graph).adjacency
    if graph.format != "csr":
        entries = graph.tocoo()
        return entries.shape[0], entries.row, entries.col, entries.data
    size = graph.shape[0]
    return size, np.repeat(np.arange(size), np.diff(graph.indptr)), graph.indices, graph.data
