"""Other libraries' graph objects: networkx and igraph."""

from collections.abc import Hashable, Iterable
from itertools import chain, compress
from operator import methodcaller
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.graph import Graph
from graphspectral.core.names import positions_by_name
from graphspectral.io.assembly import Description
from graphspectral.io.fields import columns_of, graph_from_fields
from graphspectral.io.options import Options
from graphspectral.runtime.errors import InputError

_values = methodcaller("values")


def networkx_edges(source: Any) -> tuple[Nodes, Array, Array, Iterable[Any]]:
    """Return the nodes, and each edge's ends and attributes.

    The adjacency dicts are read by iterators that run in C; a Python loop is five times slower.
    """
    nodes = tuple(source)
    if any(isinstance(node, float) and node != node for node in nodes):
        raise InputError("the graph has the node NaN, which stands for missing ends; remove it")
    if nodes and hasattr(type(nodes[0]), "detach"):
        raise InputError(
            "the graph's nodes are tensors, of which no two count as equal; build it from "
            "edge_index.T.tolist(), or pass the edge_index itself"
        )
    rows = list(map(dict(source.adjacency()).__getitem__, nodes))
    if rows and not isinstance(rows[0], dict):  # a filtered view's length can be wrong
        rows = [dict(row.items()) for row in rows]
    sources = np.repeat(np.arange(len(nodes), dtype=np.int32), list(map(len, rows)))
    targets = _positions(chain.from_iterable(rows), nodes, len(sources))
    records: Iterable[Any] = chain.from_iterable(map(_values, rows))
    if not source.is_directed():
        once = sources <= targets
        sources, targets, records = sources[once], targets[once], compress(records, once.tobytes())
    if source.is_multigraph():
        bundles = list(records)
        bundles = [b if isinstance(b, dict) else dict(b.items()) for b in bundles]
        counts = list(map(len, bundles))
        sources, targets = np.repeat(sources, counts), np.repeat(targets, counts)
        records = chain.from_iterable(map(_values, bundles))
    return nodes, sources, targets, records


def from_networkx(source: Any, options: Options) -> Graph:
    """Read a networkx graph with its node attributes."""
    nodes, sources, targets, records = networkx_edges(source)
    description = Description(
        nodes, columns=columns_of(source.nodes.values()), signed=options.signed
    )
    fields = columns_of(records)
    return graph_from_fields(
        description, sources, targets, fields, not source.is_directed(), options
    )


def _positions(names: Iterable[Hashable], nodes: Nodes, count: int) -> Array:
    if set(map(type, nodes)) == {int} and min(nodes) >= 0 and max(nodes) < 4 * len(nodes):  # type: ignore[type-var, operator]
        table = np.empty(4 * len(nodes), np.int32)
        table[np.array(nodes)] = np.arange(len(nodes))
        return table[np.fromiter(names, np.int64, count)]
    return np.fromiter(map(positions_by_name(nodes).__getitem__, names), np.int32, count)


def igraph_nodes(source: Any) -> tuple[Nodes, str | None]:
    """Return the nodes, and the vertex attribute that names them if one tells them apart."""
    for attribute in ("name", "_nx_name"):
        if attribute in source.vs.attributes():
            names = tuple(source.vs[attribute])
            if len(set(names) - {None}) == len(names):
                return names, attribute
    return range(source.vcount()), None


def from_igraph(source: Any, options: Options) -> Graph:
    """Read an igraph graph with its vertex attributes."""
    nodes, naming = igraph_nodes(source)
    columns = {name: source.vs[name] for name in source.vs.attributes() if name != naming}
    ends = np.fromiter(chain.from_iterable(source.get_edgelist()), np.int32, 2 * source.ecount())
    fields = {name: source.es[name] for name in source.es.attributes()}
    description = Description(nodes, columns=columns, signed=options.signed)
    return graph_from_fields(
        description, ends[::2], ends[1::2], fields, not source.is_directed(), options
    )
