"""Sources whose nodes and edges carry named fields: graph objects, and most network formats."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.names import check_distinct, positions_by_name
from graphspectral.io.assembly import Description, choose_weight, graph_from_edges, unused_note
from graphspectral.io.node_table import Columns, named_by
from graphspectral.io.options import Options
from graphspectral.io.values import distinct_nodes
from graphspectral.runtime.errors import InputError, Option, brief, counted, listing

Record = dict[Hashable, Any]


def columns_of(records: Iterable[Record]) -> Columns:
    """Turn a dict for each row into a list for each field, with None in the gaps."""
    records = list(records)
    n_values = sum(map(len, records))
    if records and n_values == len(records) * len(records[0]):
        try:  # most graphs give every edge the same fields, which spares a pass to list them
            return {name: list(map(itemgetter(name), records)) for name in records[0]}
        except KeyError:
            pass
    names = dict.fromkeys(chain.from_iterable(records))
    return {name: list(map(methodcaller("get", name), records)) for name in names}


def graph_from_fields(
    description: Description,
    sources: Array,
    targets: Array,
    fields: Columns,
    undirected: Array | bool,
    options: Options,
    usual: Iterable[str] = (),
) -> Graph:
    """Take the weights from one field of the edges, and keep the others. `usual` adds its names."""
    name, weights = choose_weight(fields, options.weight, usual), None
    description.notes += unused_note(other for other in fields if other not in (name, "id"))
    kept = {key: values for key, values in fields.items() if key != name or name != "weight"}
    description.edge_columns = kept or description.edge_columns
    if name is not None:
        description.weight, values = repr(name), fields[name]
        try:
            weights = np.fromiter(values, float, len(values))  # None arrives as NaN
        except TypeError, ValueError, OverflowError:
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
    return graph_from_edges(description, sources, targets, weights, undirected)


def _is_weight(value: Any) -> bool:
    try:
        np.fromiter([value], float)
    except TypeError, ValueError, OverflowError:
        return False
    return True


@dataclass
class Listing:
    """A file's nodes and edges, by its own ids, as a reader collects them."""

    ids: list[Any] = field(default_factory=list)
    nodes: list[Record] = field(default_factory=list)
    ends: list[Any] = field(default_factory=list)
    edges: list[Record] = field(default_factory=list)
    undirected: list[bool] = field(default_factory=list)

    def add_node(self, node: Any, record: Record) -> None:
        """Declare a node."""
        self.ids.append(node)
        self.nodes.append(record)

    def add_edge(self, source: Any, target: Any, record: Record, undirected: bool) -> None:
        """Add an edge, whose ends need not be declared."""
        self.ends += source, target
        self.edges.append(record)
        self.undirected.append(undirected)

    def graph(
        self, options: Options, labels: Iterable[str] = (), usual: Iterable[str] = ()
    ) -> Graph:
        """Build the graph. The first of `labels` that tells all nodes apart names them."""
        check_distinct(self.ids, "the list of nodes")
        try:
            positions = positions_by_name(dict.fromkeys(chain(self.ids, self.ends)))
        except TypeError as error:
            raise InputError(f"a node must be hashable ({error})") from None
        ids, strangers = list(positions), list(positions)[len(self.ids) :]
        columns = columns_of(self.nodes + [{}] * len(strangers))
        description = Description(
            tuple(ids), columns=columns, signed=options.signed, edge_columns={}
        )
        if self.ids and strangers:
            description.notes.append(
                f"{counted(len(strangers), 'undeclared node')}: {listing(strangers)}"
            )
        naming = (name for name in labels if _tell_apart(columns.get(name, [])))
        description = named_by(description, options.name_by or next(naming, None))
        description.nodes = distinct_nodes(list(description.nodes), options.node_type)
        ends = np.fromiter(map(positions.__getitem__, self.ends), np.int32, len(self.ends))
        fields, undirected = columns_of(self.edges), np.array(self.undirected, bool)
        return graph_from_fields(
            description, ends[::2], ends[1::2], fields, undirected, options, usual
        )


def _tell_apart(values: list[Any]) -> bool:
    return bool(values) and len({v for v in values if isinstance(v, str | int | float)}) == len(
        values
    )
