"""Writing a table as CSV, TSV, JSON, Parquet or xlsx.

pandas takes longer to import than a small job takes to run, so a table here is a plain dict.
"""

import csv
import io
import json
import math
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.io.tables.formulas import escape
from graphspectral.runtime.errors import InputError, brief
from graphspectral.runtime.extras import import_extra

type Table = dict[str, Any]
"""Each column is a numeric array, or a sequence of Python values with None in the gaps."""

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Readers trim, skip or split such a cell unless it is quoted.
_NEEDS_QUOTES = re.compile(r"^[\s#%{]|\s$|[\r\t;|]")
# Between NULs, all that might need quotes or escaping, or leave a cell empty.
_SPECIAL = re.compile(r"""[\r\n\t;|,"]|\0[\0\s#%{=+\-@']|\s\0""")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 2**20, 2**14, 32767
_BATCH_CELLS = 2**18


def as_list(column: Any) -> list[Any]:
    """Return a column as Python values; float32 ones print with no more digits than they have."""
    if not isinstance(column, np.ndarray):
        return list(column)
    return (_shortened(column) if column.dtype == np.float32 else column).tolist()


def _shortened(singles: Array) -> Array:
    """Round to the fewest digits that keep each value. Going through text is far slower."""
    exact = shortest = singles.astype(float)
    with np.errstate(all="ignore"):
        exponents = np.floor(np.log10(abs(exact)))
        for n_digits in (9, 8, 7, 6):
            scales = 10 ** (n_digits - 1 - exponents)
            rounded = np.round(exact * scales) / scales
            shortest = np.where(rounded.astype(np.float32) == singles, rounded, shortest)
    return shortest


def is_numeric(column: Any) -> bool:
    """Tell whether a column holds only integers or only floats, besides gaps."""
    if isinstance(column, np.ndarray | range):
        return True
    return set(map(type, column)) - {type(None)} in ({int}, {float})


def _batches(table: Table) -> Iterator[list[list[Any]]]:
    step = 1 + _BATCH_CELLS // len(table)
    for start in range(0, len(next(iter(table.values()))), step):
        yield [as_list(column[start : start + step]) for column in table.values()]


def _rows(table: Table) -> Iterator[tuple[Any, ...]]:
    return chain.from_iterable(zip(*columns, strict=True) for columns in _batches(table))


def write_delimited(table: Table, file: IO[bytes], delimiter: str) -> None:
    """Write UTF-8 text in which no name can run as a formula."""
    if all(map(_is_plain, [list(table), *table.values()])):
        _write_plain(table, file, delimiter)
    else:
        _write_quoted(table, file, delimiter)


def _is_plain(column: Any) -> bool:
    """Tell whether every cell can be written as it prints."""
    if isinstance(column, np.ndarray | range):
        return True
    types = set(map(type, column))
    if types == {str}:
        return not _SPECIAL.search("\0".join(["", *column, ""]))
    return types <= {int, float}


def _write_plain(table: Table, file: IO[bytes], delimiter: str) -> None:
    """Format a whole batch at once, which is twice as fast as the csv module."""
    line = delimiter.join(["%s"] * len(table)) + "\n"
    file.write((line % tuple(table)).encode())
    for columns in _batches(table):
        cells = tuple(chain.from_iterable(zip(*columns, strict=True)))
        file.write((line * len(columns[0]) % cells).encode())


def _write_quoted(table: Table, file: IO[bytes], delimiter: str) -> None:
    texts = {
        name: [None if value is None else escape(str(value)) for value in column]
        for name, column in table.items()
        if not is_numeric(column)
    }
    is_awkward = any(
        any(map(_NEEDS_QUOTES.search, filter(None, cells))) for cells in (table, *texts.values())
    )
    quoting: Any = csv.QUOTE_NONNUMERIC if is_awkward else csv.QUOTE_MINIMAL
    text = io.TextIOWrapper(file, "utf-8", newline="")
    try:
        writer = csv.writer(text, delimiter=delimiter, lineterminator="\n", quoting=quoting)
        writer.writerow(map(escape, table))
        writer.writerows(_rows(table | texts))
    finally:
        text.detach()


def write_json(table: Table, file: IO[bytes]) -> None:
    """Write a list with an object a row."""
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    lines = (encode(dict(zip(table, map(_finite, row), strict=True))) for row in _rows(table))
    file.write(("[\n" + ",\n".join(lines) + "\n]\n").encode())


def _finite(value: Any) -> Any:
    """JSON has no NaN, which becomes null, and no infinity, which becomes text."""
    if isinstance(value, tuple | list):
        return list(map(_finite, value))
    value = _native(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value


def _native(value: Any) -> Any:
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value


def write_parquet(table: Table, file: IO[bytes]) -> None:
    """Write Parquet, with names of mixed types, or beyond 64 bits, as text."""
    arrow = import_extra("pyarrow", "parquet")

    def stored(column: Any) -> Any:
        if isinstance(column, np.ndarray):
            return column
        column = list(map(_native, column))
        types = set(map(type, column)) - {type(None)}
        if types in ({bool}, {float}) or (
            types == {int} and all(abs(v or 0) < 2**63 for v in column)
        ):
            return column
        return [None if value is None else str(value) for value in column]

    columns = arrow.table({name: stored(column) for name, column in table.items()})
    import_extra("pyarrow.parquet", "parquet").write_table(columns, file)


def write_xlsx(table: Table, file: IO[bytes]) -> None:
    """Write one sheet, in which text is never a formula and long integers keep their digits."""
    openpyxl = import_extra("openpyxl", "excel")
    if len(next(iter(table.values()))) >= _SHEET_ROWS or len(table) > _SHEET_COLUMNS:
        raise InputError(f"a sheet holds {_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,}; use .csv")
    rows = [list(map(_sheet_value, row)) for row in (table, *_rows(table))]
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("graphspectral")

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = openpyxl.cell.WriteOnlyCell(sheet, value)
        text.data_type = "s"
        return text

    for row in rows:
        sheet.append(list(map(cell, row)))
    book.save(file)


def _sheet_value(value: Any) -> Any:
    value = _native(value)
    if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 1e15):
        return value
    if NOT_IN_XML.search(text := str(value)) or len(text) > _CELL_CHARACTERS:
        raise InputError(f"a sheet cannot hold the name {brief(text)}; use .csv")
    return text
