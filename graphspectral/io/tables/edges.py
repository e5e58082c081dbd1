"""A table with a row an edge: which columns hold what, and the edges that they give."""

import re
from collections import Counter
from itertools import compress
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.graph import Graph
from graphspectral.core.names import take
from graphspectral.core.numbering import number_keys
from graphspectral.io.assembly import Description, Edges, graph_from_edges, two_kinds
from graphspectral.io.options import Options
from graphspectral.io.tables.doubts import (
    NO_VALUE,
    check_no_error_cells,
    check_no_gap_markers,
    check_no_total,
    check_not_all_pairs,
    check_one_kind,
)
from graphspectral.io.tables.ends import end_columns
from graphspectral.io.tables.views import Table
from graphspectral.io.tables.weight_column import table_weights
from graphspectral.io.values import NodeType, all_integers, text_ids, typed_nodes, whole_if_exact
from graphspectral.runtime.errors import InputError, Option

_ODD_SPACES = re.compile("[\u00a0\u2007\u202f]")


def from_edge_table(table: Table, options: Options) -> Graph:
    """Build the graph of a table."""
    return graph_from_edges(*table_edges(table, options))


def table_edges(table: Table, options: Options, undirected: bool = False) -> Edges:
    """Read the edges. A file may call them undirected."""
    if table.n_columns < 2:
        hint = ("; pass ", Option("delimiter"), " if that is wrong") * table.is_text
        raise InputError(
            "an edge needs a source and a target, but there is ",
            "only one column" if table.n_columns else "no column",
            *hint,
        )
    ends = end_columns(table, options)
    check_no_total(table, ends)
    others = [column for column in range(table.n_columns) if column not in ends]
    description, codes = _nodes(table, ends, options)
    weights, unused = table_weights(table, others, options.weight, description)
    declared = undirected or _declared_undirected(table, others)
    if len(ends) == 2:
        if weights is None and options.weight is ... and unused:
            check_not_all_pairs(table, unused, codes)
        return Edges(description, codes[:, 0], codes[:, 1], weights, declared, table.place)
    rows, nominees = np.nonzero(codes[:, 1:] >= 0)
    description.edge_columns = None  # the other columns describe the respondent
    return Edges(
        description,
        codes[rows, 0],
        codes[rows, nominees + 1],
        None if weights is None else weights[rows],
        np.broadcast_to(declared, len(codes))[rows],
        lambda edge: table.place(int(rows[edge])),
    )


def _nodes(table: Table, ends: list[int], options: Options) -> tuple[Description, Array]:
    """Return the nodes, and their positions in each row. Of several targets, any may be empty."""
    try:
        codes, ids = table.factorize(ends)
    except TypeError as error:
        raise InputError(f"a node must be hashable ({error})") from None
    if len(ends) > 2 and table.is_text:
        codes, ids = _without_empty_slots(codes, ids)
    if len(codes) and (needed := codes[:, : 1 + (len(ends) == 2)]).min() < 0:
        row, end = np.argwhere(needed < 0)[0]
        raise InputError(
            f"{table.place(int(row))} has no {('source', 'target')[end]}; fill it in or remove it"
        )
    check_no_error_cells(table, codes, ids)
    codes, ids = _without_padding(codes, ids, table.is_text)
    if table.is_text and options.node_type is None:
        ids = text_ids(ids)
        if ids and isinstance(ids[0], str):
            check_no_gap_markers(table, codes, ids)
            codes, ids = _without_decimal_zeros(codes, ids)
    elif len(ends) > 2:  # gaps have turned a frame's integers into floats
        ids = list(map(whole_if_exact, ids))
    codes, nodes = _retyped(codes, ids, options.node_type)
    if options.two_mode is None:
        check_one_kind(table, ends, codes, nodes)
    if not options.two_mode:
        return Description(nodes, signed=options.signed), codes
    kinds = [table.names[end] for end in ends[:2]] if table.names else None
    is_target, keys = np.arange(len(ends)) > 0, np.where(codes < 0, -1, 2 * codes.astype(np.int64))
    codes, firsts = number_keys(
        np.where(keys < 0, 0, keys + is_target + 1).ravel().astype(np.uint64)
    )
    own = take(nodes, keys.ravel()[firsts] // 2)
    description = two_kinds(own, np.resize(is_target, keys.size)[firsts], kinds)
    description.signed = options.signed
    return description, codes.reshape(keys.shape)


def _retyped(codes: Array, ids: list[Any], node_type: NodeType) -> tuple[Array, Nodes]:
    """Give ids that become equal one code. An empty cell keeps its -1."""
    nodes, merged = typed_nodes(ids, node_type)
    return codes if merged is None else np.append(merged, -1)[codes], nodes


def _without_padding(codes: Array, ids: list[Any], is_text: bool) -> tuple[Array, list[Any]]:
    """Merge names that differ only in padding or in the kind of space, which nobody can see."""
    joined = "\0".join(["", *(ids if is_text else (i for i in ids if isinstance(i, str))), ""])
    if joined.isascii() and " \0" not in joined and "\0 " not in joined:
        return codes, ids
    clean = [_ODD_SPACES.sub(" ", i).strip(" ") or i if isinstance(i, str) else i for i in ids]
    counts = Counter(clean)
    # Alone, a quoted or stored name keeps its padding, so that it still joins to its source.
    chosen = [
        new if counts[new] > 1 or (is_text and not old.isascii()) else old
        for old, new in zip(ids, clean, strict=True)
    ]
    codes, nodes = _retyped(codes, chosen, lambda node: node)
    return codes, list(nodes)


def _without_empty_slots(codes: Array, words: list[str]) -> tuple[Array, list[str]]:
    """In a survey, NA is a slot that was left empty, unless a respondent has that name."""
    is_kept = np.array([word not in NO_VALUE for word in words], bool)
    is_kept[codes[codes[:, 0] >= 0, 0]] = True
    numbers = np.append(np.where(is_kept, np.cumsum(is_kept) - 1, -1), -1)
    return numbers[codes].astype(codes.dtype), list(compress(words, is_kept))


def _without_decimal_zeros(codes: Array, words: list[str]) -> tuple[Array, list[Any]]:
    """pandas writes 7 as 7.0 in a column that once had gaps, and as 7 in the other."""
    if not all_integers([word.removesuffix(".0") for word in words[:20]]):
        return codes, words
    whole = [word.removesuffix(".0") for word in words]
    if not all_integers(whole) or len(set(whole)) == len(words):
        return codes, words
    codes, nodes = _retyped(codes, whole, int)
    return codes, list(nodes)


def _declared_undirected(table: Table, others: list[int]) -> Array | bool:
    """Read Gephi's Type column."""
    for column in others:
        if table.names is not None and str(table.names[column]).lower() == "type":
            codes, kinds = table.factorize([column])
            is_undirected = np.array([str(kind).lower() == "undirected" for kind in [*kinds, ""]])
            return is_undirected[codes[:, 0]]
    return False
