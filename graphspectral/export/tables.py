"""Writing a table as CSV, TSV, JSON, Parquet or xlsx."""

import csv
import json
import re
from typing import IO, Any

import pandas as pd

from graphspectral.core.errors import InputError, brief
from graphspectral.core.extras import import_extra
from graphspectral.io.formulas import escape

# Readers trim, skip or split such a cell unless it is quoted.
_NEEDS_QUOTES = re.compile(r"^[\s#%{]|\s$|[\r\t;|]")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 2**20, 2**14, 32767
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "biuf"


def _as_text(column: pd.Series) -> pd.Series:
    return column.astype(object).map(str, na_action="ignore")


def write_delimited(table: pd.DataFrame, file: IO[bytes], delimiter: str) -> None:
    """Write UTF-8 text in which no name can run as a formula."""
    table, quoted = table.copy(deep=False), False
    for name in table:
        if _is_text(table[name]):
            table[name] = _as_text(table[name]).map(escape, na_action="ignore")
            quoted |= any(map(_NEEDS_QUOTES.search, table[name].dropna()))
    table.columns = pd.Index([escape(str(name)) for name in table])
    quoting: Any = csv.QUOTE_NONNUMERIC if quoted else csv.QUOTE_MINIMAL
    table.to_csv(file, sep=delimiter, index=False, lineterminator="\n", quoting=quoting, mode="wb")


def write_json(table: pd.DataFrame, file: IO[bytes]) -> None:
    """Write a list with an object a row."""
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    lines = (json.dumps(row, ensure_ascii=False, default=_plain) for row in rows)
    file.write(("[\n" + ",\n".join(lines) + "\n]\n").encode())


def _plain(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else str(value)


def write_parquet(table: pd.DataFrame, file: IO[bytes]) -> None:
    """Write Parquet, with names of mixed types as text."""
    import_extra("pyarrow", "parquet")
    table = table.infer_objects()
    texts = {name: _as_text(table[name]) for name in table if table[name].dtype == object}
    table.assign(**texts).to_parquet(file, index=False)


def write_xlsx(table: pd.DataFrame, file: IO[bytes]) -> None:
    """Write one sheet, in which text is never a formula and long integers keep their digits."""
    openpyxl = import_extra("openpyxl", "excel")
    if len(table) >= _SHEET_ROWS or table.shape[1] > _SHEET_COLUMNS:
        raise InputError(f"a sheet holds {_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,}; use .csv")
    rows = [list(table), *table.astype(object).where(table.notna(), None).itertuples(index=False)]
    rows = [list(map(_sheet_value, row)) for row in rows]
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
    if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 1e15):
        return value
    if NOT_IN_XML.search(text := str(value)) or len(text) > _CELL_CHARACTERS:
        raise InputError(f"a sheet cannot hold the name {brief(text)}; use .csv")
    return text
