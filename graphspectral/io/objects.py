"""Other libraries' graph objects: networkx and igraph."""

from collections.abc import Hashable, Iterable
from itertools import chain, compress
from numbers import Real
from operator import methodcaller
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.graph import Graph
from graphspectral.core.names import positions_by_name
from graphspectral.io.assembly import (
    Description,
    choose_weight,
    graph_from_edges,
    unused_note,
)
from graphspectral.io.options import Options
from graphspectral.runtime.errors import InputError, Option, brief

_values = methodcaller("values")


def networkx_edges(source: Any) -> tuple[Nodes, Array, Array, Iterable[Any]]:
    """Return the nodes, and each edge's ends and attributes.

    The adjacency dicts are read by iterators that run in C; a Python loop is five times slower.
    """
    nodes = tuple(source)
    rows = list(map(dict(source.adjacency()).__getitem__, nodes))
    sources = np.repeat(np.arange(len(nodes), dtype=np.int32), list(map(len, rows)))
    targets = _positions(chain.from_iterable(rows), nodes, len(sources))
    records: Iterable[Any] = chain.from_iterable(map(_values, rows))
    if not source.is_directed():
        once = sources <= targets
        sources, targets, records = sources[once], targets[once], compress(records, once.tobytes())
    if source.is_multigraph():
        bundles = list(records)
        counts = list(map(len, bundles))
        sources, targets = np.repeat(sources, counts), np.repeat(targets, counts)
        records = chain.from_iterable(map(_values, bundles))
    return nodes, sources, targets, records


def from_networkx(source: Any, options: Options) -> Graph:
    """Read a networkx graph with its node attributes."""
    (nodes, sources, targets, records), weight = networkx_edges(source), options.weight
    records = list(records) if weight is not None else []
    fields = list(dict.fromkeys(chain.from_iterable(filter(None, records))))
    name = choose_weight(fields, weight)
    description = Description(nodes, columns=_columns(source.nodes.values()), signed=options.signed)
    description.notes += unused_note(
        field
        for field in fields
        if field != name and _is_numeric(record.get(field) for record in records)
    )
    values = None if name is None else list(map(methodcaller("get", name), records))
    return _from_values(description, sources, targets, name, values, source.is_directed())


def _positions(names: Iterable[Hashable], nodes: Nodes, count: int) -> Array:
    if set(map(type, nodes)) == {int} and min(nodes) >= 0 and max(nodes) < 4 * len(nodes):  # type: ignore[type-var, operator]
        table = np.empty(4 * len(nodes), np.int32)
        table[np.array(nodes)] = np.arange(len(nodes))
        return table[np.fromiter(names, np.int64, count)]
    return np.fromiter(map(positions_by_name(nodes).__getitem__, names), np.int32, count)


def _columns(records: Iterable[dict[Hashable, Any]]) -> dict[Hashable, list[Any]]:
    records = list(records)
    names = dict.fromkeys(chain.from_iterable(records))
    return {name: [record.get(name) for record in records] for name in names}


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
    fields = source.es.attributes()
    name = choose_weight(fields, options.weight)
    unused = unused_note(
        field for field in fields if field != name and _is_numeric(source.es[field])
    )
    description = Description(nodes, notes=unused, columns=columns, signed=options.signed)
    values = None if name is None else source.es[name]
    return _from_values(description, ends[::2], ends[1::2], name, values, source.is_directed())


def _is_numeric(values: Iterable[Any]) -> bool:
    first = next((value for value in values if value is not None), None)
    return isinstance(first, Real) and not isinstance(first, bool)


def _from_values(
    description: Description,
    sources: Array,
    targets: Array,
    name: Any,
    values: list[Any] | None,
    directed: bool,
) -> Graph:
    weights = None
    if values is not None:
        description.weight = repr(name)
        try:
            weights = np.fromiter(values, float, len(values))  # None arrives as NaN
        except (TypeError, ValueError, OverflowError):
            edge = next(i for i, value in enumerate(values) if not _is_weight(value))
            source, target = (brief(description.nodes[end[edge]]) for end in (sources, targets))
            raise InputError(
                f"the edge from {source} to {target} has the weight {brief(values[edge])}, "
                "which is not a number; name another field with ",
                Option("weight"),
                ", or pass ",
                Option("weight", None),
            ) from None
        weights[[edge for edge in np.flatnonzero(np.isnan(weights)) if values[edge] is None]] = 1
    return graph_from_edges(description, sources, targets, weights, not directed)


def _is_weight(value: Any) -> bool:
    try:
        np.fromiter([value], float)
    except (TypeError, ValueError, OverflowError):
        return False
    return True
