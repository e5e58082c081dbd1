"""Which column of an edge table holds the weights."""

from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.io.assembly import Description, WeightChoice, choose_weight, unused_note
from graphspectral.io.tables.columns import (
    LEAST_ROWS_FOR_PATTERN,
    WEIGHT_NAMES,
    find_column,
    is_counter,
)
from graphspectral.io.tables.views import Table, dict_fields
from graphspectral.io.values import parse_numbers
from graphspectral.runtime.errors import InputError, Option

_SECONDS_AN_HOUR, _SECONDS_1980, _SECONDS_2100 = 3600, 3.2e8, 4.1e9


def table_weights(
    table: Table, others: list[int], weight: WeightChoice, description: Description
) -> tuple[Array | None, list[int]]:
    """Return the weights and the unused columns, and describe both."""
    names = table.names
    if table.is_text and names is None and others == [2] and _holds_dicts(table):
        return _dict_weights(table, weight, description), []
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

    def title(column: int) -> Any:
        return (
            _Plain(f"column {column}") if names is None or column >= len(names) else names[column]
        )

    unused = [i for i in others if i != column and not _is_bookkeeping(table, i, title(i))]
    description.notes += unused_note(map(title, unused))
    description.edge_columns = {str(title(i)): table.values(i) for i in unused} or None
    if column is not None:
        description.weight = repr(title(column))
        weights = table.numbers([column], 1)[:, 0] if weights is None else weights
    return weights, unused


def _is_bookkeeping(table: Table, column: int, name: Any) -> bool:
    """Tell row numbers without a name, and Gephi's column of directions, from attributes."""
    if str(name).lower() == "type":
        return {str(v).lower() for v in table.factorize([column])[1]} <= {"directed", "undirected"}
    return str(name).lower() in ("", "unnamed: 0")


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
    if low >= 190001 and high <= 210012 and ((numbers - 1) % 100 < 12).all():
        return False
    other = "years" if low >= 1900 and high <= 2100 and low < high else None
    if len(numbers) >= LEAST_ROWS_FOR_PATTERN and (steps := np.diff(numbers)).min() >= 0:
        is_clock = high >= _SECONDS_AN_HOUR and np.count_nonzero(steps) >= LEAST_ROWS_FOR_PATTERN
        other = "row numbers" if is_counter(numbers) else "times" if is_clock else other
    if other:
        raise InputError(
            f"the third column may hold weights or {other}; pass ",
            Option("weight", 2),
            " to use it, or ",
            Option("weight", None),
        )
    return True


def _holds_dicts(table: Table) -> bool:
    return not table.is_numeric(2) and any(w.startswith("{") for w in table.factorize([2])[1][:1])


def _dict_weights(table: Table, weight: WeightChoice, description: Description) -> Array | None:
    codes, records = dict_fields(table, 2)
    fields = {name: value for record in records for name, value in record.items()}
    name = choose_weight(fields, weight)
    description.notes += unused_note(key for key in fields if key != name)
    if name is None:
        return None
    description.weight = repr(name)
    words = [record.get(name, "1").replace("None", "1") for record in records]
    numbers = parse_numbers(words, lambda code: table.place(int(np.argmax(codes == code))), False)
    return np.append(numbers, 1)[codes]
