"""Reading a table with a row of numbers for each node."""

from typing import Any

import numpy as np
import pandas as pd

from graphspectral.io.formats.detection import detect_format
from graphspectral.io.formats.table_files import parquet_frame
from graphspectral.io.formats.workbook import sheet_text
from graphspectral.io.streams import opened, read_text
from graphspectral.io.tables.dialect import split_table
from graphspectral.io.tables.views import FrameTable, Table, TextTable
from graphspectral.io.values import is_number, text_ids
from graphspectral.runtime.errors import InputError, Option

_ID_NAMES = ("", "id", "node", "name")


def read_vectors(
    path: Any, header: Any = None, delimiter: Any = None, encoding: Any = None
) -> pd.DataFrame:
    """Return the numbers, indexed by the first column if that holds words or is called id."""
    with opened(path, encoding) as stream:
        format = detect_format(stream)
        if format == "parquet":
            frame = parquet_frame(stream)
            return _numbers(
                FrameTable(frame if isinstance(frame.index, pd.RangeIndex) else frame.reset_index())
            )
        text = sheet_text(stream, "vector") if format == "xlsx" else read_text(stream)
        cells, delimiter = split_table(text, "\t" if format == "xlsx" else delimiter, None)
        if len(cells) < 2:
            raise InputError("a table of vectors needs at least two rows")
        first, second = cells.row(0), cells.row(1)
        if header is None:
            counts = first == list(map(str, range(len(first))))  # as pandas numbers columns
            if counts:
                raise InputError(
                    "line 1 may number the columns; pass ",
                    Option("header", True),
                    " or ",
                    Option("header", False),
                )
            header = any(
                is_number(b) and not is_number(a) for a, b in zip(first, second, strict=False)
            )
        if header and len(first) == len(second) - 1:
            first.insert(0, "")  # R writes row names, with no name above them
        table = TextTable(cells[int(header) :], first if header else None, delimiter)
        return _numbers(table)


def _numbers(table: Table) -> pd.DataFrame:
    has_ids = not table.is_numeric(0) or bool(
        table.names and str(table.names[0]).lower() in _ID_NAMES
    )
    columns = list(range(has_ids, table.n_columns))
    for column in columns:
        if not table.is_numeric(column):
            name = table.names[column] if table.names and column < len(table.names) else column
            raise InputError(
                f"the column {name!r} is not numeric; only the first may name the rows"
            )
    if not columns:
        raise InputError(
            "the table has no numbers; pass ", Option("delimiter"), " if that is wrong"
        )
    numbers = table.numbers(columns, np.nan)
    if not np.isfinite(numbers).all():
        row = int(np.isfinite(numbers).all(axis=1).argmin())
        raise InputError(f"{table.place(row)} lacks a number; fill it in or remove the row")
    if not has_ids:
        return pd.DataFrame(numbers)
    codes, ids = table.factorize([0])
    if codes.min() < 0:
        raise InputError(f"{table.place(int(codes.argmin()))} has no id; fill it in or remove it")
    ids = text_ids(ids) if table.is_text else ids
    return pd.DataFrame(numbers, [ids[code] for code in codes[:, 0].tolist()])
