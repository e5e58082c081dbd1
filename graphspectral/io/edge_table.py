"""A table with a row an edge: which columns hold what, and the graph that they make."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.errors import InputError, listing
from graphspectral.core.graph import Graph
from graphspectral.io.assembly import (
    Description,
    WeightChoice,
    choose_weight,
    graph_from_edges,
    unused_note,
)
from graphspectral.io.columns import (
    WEIGHT_NAMES,
    find_column,
    is_row_number,
    named_ends,
    numbered_ends,
)
from graphspectral.io.tables import Table, dict_fields
from graphspectral.io.values import NodeType, is_number, parse_numbers, text_ids, typed_nodes

_LEAST_ROWS_FOR_PATTERN = 10
_SECONDS_1980, _SECONDS_2100 = 3.2e8, 4.1e9


@dataclass(frozen=True)
class Options:
    """What the caller said about a source; `read` explains each."""

    weight: WeightChoice = ...
    node_type: NodeType = None
    source: str | int | None = None
    target: str | int | None = None
    header: bool | None = None
    delimiter: str | None = None
    comments: str | None = None
    name_by: str | None = None
    signed: bool = False
    assemble: Callable[..., Graph] = graph_from_edges
    """What is made of a table's edges; a cluster keeps them as they are, until it has them all."""


def from_edge_table(
    table: Table, options: Options, undirected: bool = False, two_mode: bool = False
) -> Graph:
    """Build the graph. A file may declare it undirected, or that each column counts on its own."""
    if table.n_columns < 2:
        raise InputError(
            "an edge needs a source and a target, but there is only one column"
            + "; pass delimiter= if that is wrong" * table.is_text
        )
    ends = _end_columns(table, options)
    try:
        codes, ids = table.factorize(ends)
    except TypeError as error:
        raise InputError(f"a node must be hashable ({error})") from None
    if len(codes) and codes.min() < 0:
        row, end = np.argwhere(codes < 0)[0]
        raise InputError(f"{table.place(row)} has no {('source', 'target')[end]}")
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
    weights = _weights(table, others, options.weight, description)
    declared = undirected or _declared_undirected(table, others)
    return options.assemble(description, codes[:, 0], codes[:, 1], weights, declared, table.place)


def _end_columns(table: Table, options: Options) -> list[int]:
    names, count = table.names, table.n_columns
    source, target = (
        None if wanted is None else find_column(names, count, wanted, option)
        for option, wanted in (("source", options.source), ("target", options.target))
    )
    if source is not None and target is not None:
        if source == target:
            raise InputError("source and target name the same column")
        return [source, target]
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
                "the first column may number the rows; pass source=1, target=2 if it does, and "
                "source=0, target=1 if it holds nodes"
            )
        return [0, 1]
    columns = [
        i
        for i, name in enumerate(table.names)
        if str(name).lower() not in ("weight", *WEIGHT_NAMES)
    ]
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
            "source and target, or pass source= and target= to read"
        )
    return columns[:2]


def _first_column_numbers_rows(table: Table) -> bool:
    """Tell whether column 0 counts the rows while columns 1 and 2 hold the same kind of thing."""
    if len(table) < 3 or not table.is_numeric(0):
        return False
    if not table.is_numeric(1) and table.is_numeric(2):
        return False
    if table.is_numeric(1) and len(table) < _LEAST_ROWS_FOR_PATTERN:
        return False
    if table.is_text and [*map(str, table.factorize([0])[1][1:3])] not in (["1", "2"], ["2", "3"]):
        return False
    if not _is_counter(table.values(0)):
        return False
    second, third = (set(table.factorize([column])[1]) for column in (1, 2))
    return len(second & third) > len(second | third) / 4


def _is_counter(values: object) -> bool:
    numbers = np.asarray(values)
    return numbers.dtype.kind in "iuf" and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()


def _weights(
    table: Table, others: list[int], weight: WeightChoice, description: Description
) -> Array | None:
    """Return the weights, and describe them and the numeric columns left unused."""
    names = table.names
    if table.is_text and names is None and others == [2] and _holds_dicts(table):
        return _dict_weights(table, weight, description)
    column, weights = None, None
    if weight is not ... and weight is not None:
        column = find_column(names, table.n_columns, weight, "weight")
    elif weight is ... and names is not None:
        plausible = [i for i in others if table.is_numeric(i) or str(names[i]).lower() == "weight"]
        usual = (*WEIGHT_NAMES, *("sign", "rating") * description.signed)
        name = choose_weight((names[i] for i in plausible), ..., usual)
        column = None if name is None else list(names).index(name)
    elif weight is ... and others[:1] == [2] and table.is_numeric(2):
        weights = table.numbers([2], 1)[:, 0]
        column, weights = (2, weights) if _are_weights(weights) else (None, None)

    def title(column: int) -> object:
        return _Plain(f"column {column}") if names is None else names[column]

    if weight is not None:
        description.notes += unused_note(
            title(i) for i in others[:50] if i != column and table.is_numeric(i)
        )
    if column is None:
        return None
    description.weight = repr(title(column))
    return table.numbers([column], 1)[:, 0] if weights is None else weights


class _Plain(str):
    """Text that messages show without quotes."""

    __repr__ = str.__str__


def _are_weights(numbers: Array) -> bool:
    """Tell weights from timestamps, and refuse what could as well be years or row numbers."""
    low, high = numbers.min(), numbers.max()
    for unit in (1, 1e3, 1e6, 1e9):
        if _SECONDS_1980 * unit <= low and high <= _SECONDS_2100 * unit:
            return False
    if low < 0 or not np.isfinite(high) or (numbers[:1000] % 1).any():
        return True
    if low >= 19000101 and high <= 21001231 and (numbers // 100 % 100 <= 12).all():
        return False
    counts_rows = len(numbers) >= _LEAST_ROWS_FOR_PATTERN and _is_counter(numbers)
    if counts_rows or (low >= 1900 and high <= 2100 and low < high):
        raise InputError(
            f"the third column may hold weights or {'row numbers' if counts_rows else 'years'}; "
            "pass weight=2 to use it, or weight=None"
        )
    return True


def _holds_dicts(table: Table) -> bool:
    return not table.is_numeric(2) and any(w.startswith("{") for w in table.factorize([2])[1][:1])


def _dict_weights(table: Table, weight: WeightChoice, description: Description) -> Array | None:
    codes, records = dict_fields(table, 2)
    fields = {name: value for record in records for name, value in record.items()}
    name = choose_weight(fields, weight)
    description.notes += unused_note(
        key for key in fields if key != name and is_number(fields[key])
    )
    if name is None:
        return None
    description.weight = repr(name)
    words = [record.get(name, "1").replace("None", "1") for record in records]
    numbers = parse_numbers(words, lambda code: table.place(int(np.argmax(codes == code))), False)
    return np.append(numbers, 1)[codes]


def _declared_undirected(table: Table, others: list[int]) -> Array | bool:
    """Read Gephi's Type column."""
    for column in others:
        if table.names is not None and str(table.names[column]).lower() == "type":
            codes, kinds = table.factorize([column])
            return np.array([str(kind).lower() == "undirected" for kind in [*kinds, ""]])[
                codes[:, 0]
            ]
    return False
