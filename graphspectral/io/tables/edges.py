"""A table with a row an edge: which columns hold what, and the edges that they give."""

from functools import partial

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.io.assembly import (
    Description,
    Edges,
    graph_from_edges,
)
from graphspectral.io.options import Options
from graphspectral.io.tables.columns import (
    LEAST_ROWS_FOR_PATTERN,
    WEIGHT_NAMES,
    find_column,
    is_counter,
    is_row_number,
    named_ends,
    names_its_ends,
    numbered_ends,
)
from graphspectral.io.tables.views import Table
from graphspectral.io.tables.weight_column import table_weights
from graphspectral.io.values import text_ids, typed_nodes
from graphspectral.runtime.errors import InputError, Option, listing

_ENDS = Option("source"), " and ", Option("target", in_python="target= to read")


def from_edge_table(table: Table, options: Options) -> Graph:
    """Build the graph of a table."""
    return graph_from_edges(*table_edges(table, options))


def table_edges(
    table: Table, options: Options, undirected: bool = False, two_mode: bool = False
) -> Edges:
    """Read the edges. A file may call them undirected, or say that each column counts alone."""
    if table.n_columns < 2:
        hint = ("; pass ", Option("delimiter"), " if that is wrong") * table.is_text
        raise InputError(
            "an edge needs a source and a target, but there is ",
            "only one column" if table.n_columns else "no column",
            *hint,
        )
    ends = _end_columns(table, options)
    try:
        codes, ids = table.factorize(ends)
    except TypeError as error:
        raise InputError(f"a node must be hashable ({error})") from None
    if len(codes) and codes.min() < 0:
        row, end = np.argwhere(codes < 0)[0]
        raise InputError(
            f"{table.place(row)} has no {('source', 'target')[end]}; fill it in or remove it"
        )
    others = [column for column in range(table.n_columns) if column not in ends]
    if two_mode:
        used, codes = np.unique(2 * codes + np.arange(2), return_inverse=True)
        ids = ["uv"[number % 2] + ids[number // 2] for number in used.tolist()]
    elif table.is_text and options.node_type is None:
        ids = text_ids(ids)
    nodes, merged = typed_nodes(ids, options.node_type)
    if merged is not None:
        codes = merged[codes]
    description = Description(nodes, signed=options.signed)
    weights = table_weights(table, others, options.weight, description)
    declared = undirected or _declared_undirected(table, others)
    return Edges(description, codes[:, 0], codes[:, 1], weights, declared, table.place)


def _end_columns(table: Table, options: Options) -> list[int]:
    names, count = table.names, table.n_columns
    source, target = (
        None if wanted is None else find_column(names, count, wanted, option)
        for option, wanted in (("source", options.source), ("target", options.target))
    )
    if source is not None and target is not None:
        if source == target:
            raise InputError("source and target name the same column; name two different ones")
        return [source, target]
    if not names_its_ends(names or ()) and _looks_like_matrix(table):
        raise InputError(
            "this looks like a matrix whose rows and columns differ; pass it to coclusters or "
            "knn_graph, as a DataFrame indexed by its row names. If its rows are edges, call two "
            "columns source and target, or pass ",
            *_ENDS,
        )
    usual = list((names and (named_ends(names) or numbered_ends(names))) or _unnamed_ends(table))
    if source is not None:
        return [source, next(column for column in usual[::-1] if column != source)]
    if target is not None:
        return [next(column for column in usual if column != target), target]
    return usual


def _unnamed_ends(table: Table) -> list[int]:
    """Return the first two columns, past a weight and row numbers."""
    if table.names is None:
        if table.n_columns > 2 and _first_column_numbers_rows(table):
            raise InputError(
                "the first column may number the rows; pass ",
                Option("source", 1),
                ", ",
                Option("target", 2),
                " if it does, and ",
                Option("source", 0),
                ", ",
                Option("target", 1),
                " if it holds nodes",
            )
        return [0, 1]
    weight_names = ("weight", *WEIGHT_NAMES)
    columns = [i for i, name in enumerate(table.names) if str(name).lower() not in weight_names]
    if len(columns) > 2 and is_row_number(table.names[columns[0]]):
        codes, _ = table.factorize(columns[:1])
        if codes.max(initial=-1) + 1 == len(table):
            columns = columns[1:]
    if len(columns) > 2 and not all(map(table.is_numeric, columns[2:])):
        first, second, *rest = (set(table.factorize([column])[1]) for column in columns[:12])
        if not first & second and any(values & (first | second) for values in rest):
            columns = []  # the nodes seem to be elsewhere
    if len(columns) < 2:
        raise InputError(
            f"which of {listing(table.names, 12)} hold an edge's ends is not clear; call them "
            "source and target, or pass ",
            *_ENDS,
        )
    return columns[:2]


def _looks_like_matrix(table: Table) -> bool:
    """Tell whether the numbers beside the first column are counts, often 0, and not nodes."""
    columns = range(1, min(table.n_columns, 12))
    if len(columns) < 2 or not all(map(table.is_numeric, columns)):
        return False
    if table.has_row_names:
        return True
    if len(columns) == 2 and table.is_numeric(0):
        return False
    return all(map(partial(_is_often_zero, table), (1, 2)))


def _is_often_zero(table: Table, column: int) -> bool:
    codes, values = table.factorize([column])
    is_zero = np.array([*(value in (0, "0", "0.0") for value in values), True])
    return bool(is_zero[codes].mean() >= 0.25)


def _first_column_numbers_rows(table: Table) -> bool:
    """Tell whether column 0 counts the rows while columns 1 and 2 hold the same kind of thing."""
    if len(table) < 3 or not table.is_numeric(0):
        return False
    if not table.is_numeric(1) and table.is_numeric(2):
        return False
    if table.is_numeric(1) and len(table) < LEAST_ROWS_FOR_PATTERN:
        return False
    if table.is_text and [*map(str, table.factorize([0])[1][1:3])] not in (["1", "2"], ["2", "3"]):
        return False
    if not is_counter(table.values(0)):
        return False
    second, third = (set(table.factorize([column])[1]) for column in (1, 2))
    return len(second & third) > len(second | third) / 4


def _declared_undirected(table: Table, others: list[int]) -> Array | bool:
    """Read Gephi's Type column."""
    for column in others:
        if table.names is not None and str(table.names[column]).lower() == "type":
            codes, kinds = table.factorize([column])
            is_undirected = np.array([str(kind).lower() == "undirected" for kind in [*kinds, ""]])
            return is_undirected[codes[:, 0]]
    return False
