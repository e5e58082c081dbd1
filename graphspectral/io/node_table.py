"""Setting a graph's nodes from a list or a table: their order, attributes and names."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.names import by_text, check_distinct, matched, unwrapped
from graphspectral.io.assembly import Description
from graphspectral.io.tables.columns import find_column
from graphspectral.io.tables.dialect import split_table
from graphspectral.io.tables.views import FrameTable, Table, TextTable
from graphspectral.io.values import all_integers
from graphspectral.runtime.errors import InputError, Option, brief, counted, listing

Columns = dict[Hashable, list[Any]]

ID_NAMES = ("id", "node", "node_id", "nodeid", "vertex", "name", "label")


def node_records(nodes: Any, graph: Graph | None, wanted: Any = None) -> tuple[list[Any], Columns]:
    """Return the ids and attributes in a list or a DataFrame."""
    if hasattr(nodes, "to_frame") and hasattr(nodes, "index"):  # a Series lists nodes
        return nodes.tolist(), {}
    if hasattr(nodes, "columns"):
        table = FrameTable(nodes)
        is_index = nodes.index.name and wanted in (None, nodes.index.name)
        column = None if is_index else _id_column(table, graph, nodes.index, wanted)
        ids = nodes.index.tolist() if column is None else table.values(column)
        return ids, _attributes(table, column)
    if not isinstance(nodes, Iterable):
        raise InputError(f"nodes must be a list, a DataFrame or a path, not {brief(nodes)}")
    return nodes.tolist() if hasattr(nodes, "tolist") else list(map(unwrapped, nodes)), {}


def text_records(text: str, graph: Graph | None, wanted: Any = None) -> tuple[list[Any], Columns]:
    """Return the ids and attributes in a text table; ids match nodes that print the same."""
    cells, delimiter = split_table(text, None, None)
    printed = by_text(() if graph is None else graph.nodes)
    rows = [cells.row(row) for row in range(min(len(cells), 20))]
    if not rows:
        raise InputError("the table has no rows")
    if delimiter == " " and any(" ".join(row) in printed for row in rows if len(row) > 1):
        cells, delimiter = split_table(text, "\t", None)  # one column, of names with spaces
        rows = [cells.row(row) for row in range(len(rows))]
    titles = ID_NAMES if wanted is None else [str(wanted).lower()] * (not str(wanted).isdecimal())
    named = [any(cell.lower() in titles for cell in row) and row[0] not in printed for row in rows]
    top = named.index(True) if any(named) else 0
    has_header = any(named) or not (rows[0][0] in printed or rows[0][0].isdecimal())
    table = TextTable(cells[top + has_header :], rows[top] if has_header else None, delimiter)
    if has_header and table.n_columns > len(rows[top]):
        row = int(np.argmax(table.cells.widths > len(rows[top])))
        raise InputError(
            f"{table.place(row)} has more cells than the header; quote any that hold the delimiter"
        )
    column = _id_column(table, graph, None, wanted) or 0
    codes, words = table.factorize([column])
    if (codes < 0).any():
        raise InputError(f"{table.place(int(np.argmin(codes)))} has no id; fill it in or remove it")
    if all(isinstance(node, int) for node in printed.values()):
        words = [int(word) if all_integers([word]) else word for word in words]
    ids = matched(words, printed)
    return [ids[code] for code in codes[:, 0].tolist()], _attributes(table, column)


def _id_column(table: Table, graph: Graph | None, index: Any, wanted: Any) -> int | None:
    """Return the first likely column that names some node; None stands for the index."""
    if wanted is not None:
        return find_column(table.names, table.n_columns, wanted, "node_column")
    names = [str(name).lower() for name in table.names or ()]
    likely: list[int | None] = [names.index(name) for name in ID_NAMES if name in names]
    if index is not None:
        numbered = index.tolist() == list(range(len(index)))
        likely.insert(len(likely) if numbered else 0, None)
    likely += [0] * bool(table.n_columns)
    if graph is None:
        return likely[0]
    known = by_text(graph.nodes).keys()
    for column in likely:
        ids = index if column is None else table.factorize([column])[1]
        if not known.isdisjoint(map(str, ids)):
            return column
    return likely[0]


def _attributes(table: Table, id_column: int | None) -> Columns:
    names = list(table.names or ()) or [f"column {i}" for i in range(table.n_columns)]
    return {name: table.values(i) for i, name in enumerate(names) if i != id_column and name != ""}


def with_node_table(graph: Graph, ids: list[Any], columns: Columns) -> Graph:
    """Put the listed nodes first, in their order. Nodes that the list lacks follow, with a note."""
    check_distinct(ids, "nodes")
    old_rows = np.array([graph.positions.get(node, -1) for node in ids], np.int64)
    if graph.n_edges and ids and old_rows.max() < 0:
        raise InputError(
            f"none of the listed nodes ({listing(ids, 3)}) is in the graph "
            f"({listing(graph.nodes, 3)}); check the type of the ids, or name their column with ",
            Option("node_column"),
        )
    unlisted = np.setdiff1d(np.arange(graph.n_nodes), old_rows)
    extra = [graph.nodes[row] for row in unlisted.tolist()]
    new = [ids[row] for row in np.flatnonzero(old_rows < 0).tolist()]
    old_rows = np.concatenate([old_rows, unlisted])
    new_rows = np.empty(graph.n_nodes, np.int32)
    new_rows[old_rows[old_rows >= 0]] = np.flatnonzero(old_rows >= 0)
    notes = [
        f"{counted(len(nodes), 'node')} {what}: {listing(nodes)}"
        for nodes, what in ((new, "listed but in no edge"), (extra, "in edges but not listed"))
        if nodes
    ]
    rows = old_rows.tolist()
    kept = {
        name: list(map([*values, None].__getitem__, rows)) for name, values in graph.columns.items()
    }
    return replace(
        graph,
        adjacency=_renumbered(graph.adjacency, new_rows, len(rows)),
        arcs=None if graph.arcs is None else _renumbered(graph.arcs, new_rows, len(rows)),
        nodes=(*ids, *extra),
        records=graph.records and graph.records.renumbered(new_rows),
        notes=(*graph.notes, *notes),
        columns=kept | {name: values + [None] * len(extra) for name, values in columns.items()},
    )


def _renumbered(matrix: sp.csr_array, new_rows: Array, size: int) -> sp.csr_array:
    entries = matrix.tocoo()
    ends = new_rows[entries.row], new_rows[entries.col]
    return sp.csr_array((entries.data, ends), shape=(size, size))


def named_by(description: Description, attribute: str | None) -> Description:
    """Name the nodes by an attribute, and keep their ids as the attribute `id`."""
    if attribute is None:
        return description
    columns = dict(description.columns)
    if attribute not in columns:
        known = listing(columns, 12) or "none"
        raise InputError(
            Option("name_by", attribute), f" is not a node attribute; those are {known}"
        )
    names = columns.pop(attribute)
    if None in names:
        node = description.nodes[names.index(None)]
        raise InputError(
            f"the node {brief(node)} has no {attribute!r} to be named by; leave out name_by"
        )
    check_distinct(names, f"the attribute {attribute!r}")
    return replace(
        description, nodes=tuple(names), columns={"id": list(description.nodes)} | columns
    )
