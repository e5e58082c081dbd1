"""Tables that other libraries read: Parquet, JSON and xlsx."""

import csv
import io
import json
import unicodedata
from typing import TYPE_CHECKING, Any

from graphspectral.io.formats.guards import reading, unpacked_size
from graphspectral.io.streams import Stream, read_text
from graphspectral.io.tables.formulas import escape
from graphspectral.runtime.errors import InputError, listing
from graphspectral.runtime.extras import import_extra

if TYPE_CHECKING:
    import pandas as pd

_MOST_EXPANSION = 200


def parquet_frame(stream: Stream) -> "pd.DataFrame":
    """Return a Parquet table; gaps leave integers as they are."""
    parquet = import_extra("pyarrow.parquet", "parquet")
    with reading("Parquet"):
        table = parquet.read_table(stream.file)
        nested = [field.name for field in table.schema if field.type.num_fields]
        frame: pd.DataFrame = table.drop_columns(nested).to_pandas(integer_object_nulls=True)
    return frame


def json_frame(stream: Stream) -> "pd.DataFrame":
    """Return a JSON list with an object a row."""
    import pandas as pd

    with reading("JSON"):
        rows = json.loads(read_text(stream))
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise InputError("a JSON table must be a list with an object a row")
        frame = pd.DataFrame(rows, dtype=object).map(_hashable)
        return frame.convert_dtypes(convert_floating=False)


def _hashable(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return str(value) if isinstance(value, dict) else value


def sheet_text(stream: Stream, subject: str) -> str:
    """Return a workbook's one sheet, or the one whose title names the subject, as TSV."""
    openpyxl = import_extra("openpyxl", "excel")
    import_extra("defusedxml", "excel")  # openpyxl then refuses XML entities
    text = io.StringIO()
    with reading("xlsx"):
        unpacked_size(stream, _MOST_EXPANSION)
        sheets = openpyxl.load_workbook(stream.file, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some writers declare too few rows, and some far too many
        filled = [s for s in sheets if any(any(v is not None for v in row) for row in s.values)]
        chosen = [sheet for sheet in filled if subject in sheet.title.lower()] or filled
        if len(chosen) > 1:
            titles = listing(sheet.title for sheet in chosen)
            raise InputError(f"the workbook has the sheets {titles}; call one '{subject}s'")
        rows = (map(_cell_text, row) for sheet in chosen for row in sheet.values)
        csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return unicodedata.normalize("NFC", text.getvalue())


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else escape(str(value).strip())  # the TSV reader undoes it
