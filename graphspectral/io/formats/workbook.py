"""Reading one sheet of an xlsx workbook, through openpyxl."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from graphspectral.io.formats.guards import reading, unpacked_size
from graphspectral.io.streams import Stream
from graphspectral.io.tables.formulas import escape
from graphspectral.runtime.errors import InputError, listing
from graphspectral.runtime.extras import import_extra

_MOST_EXPANSION = 200
_TITLES = {"edge": r"edge(s|list)?|links?|ties", "node": r"node(s|list)?|vertices"}


def sheet_text(stream: Stream, subject: str) -> str:
    """Return the one visible sheet, or the one whose title has the subject as a word, as TSV."""
    openpyxl = import_extra("openpyxl", "excel")
    import_extra("defusedxml", "excel")  # openpyxl then refuses XML entities
    text = io.StringIO()
    with reading("xlsx"):
        unpacked_size(stream, _MOST_EXPANSION)
        sheets = openpyxl.load_workbook(stream.file, read_only=True).worksheets
        filled = [s for s in sheets if s.sheet_state == "visible" and any(_filled_cells(s))]
        titled = [s for s in filled if _has_word(s.title, _TITLES[subject])]
        exact = [s for s in titled if re.fullmatch(_TITLES[subject], s.title.strip().lower())]
        if len(chosen := exact or titled or filled) > 1:
            titles = listing(sheet.title for sheet in chosen)
            raise InputError(f"the workbook has the sheets {titles}; call one '{subject}s'")
        rows = [row for sheet in chosen for row in _filled_cells(sheet)]
    # Far out, columns that are empty throughout are closed up.
    used = sorted({column for row in rows for column in row})
    places = {column: column - 1 if column < 100 else 99 + i for i, column in enumerate(used)}
    writer = csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        cells = [""] * (places[max(row)] + 1 if row else 0)
        for column, value in row.items():
            cells[places[column]] = _cell_text(value)
        writer.writerow(cells)
    return unicodedata.normalize("NFC", text.getvalue())


def _has_word(title: str, pattern: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", title)
    return any(re.fullmatch(pattern, word.lower()) for word in words)


def _filled_cells(sheet: Any) -> Iterator[dict[int, Any]]:
    """Yield each row's values by column. openpyxl's public rows are padded out to the last styled
    cell, which may be 16,000 columns away, and do not tell a formula without a value from a gap.
    """
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> Any:
            cell = super().parse_cell(element)
            is_formula = element.find(FORMULA_TAG) is not None
            if cell["value"] is None and is_formula and element.get("t") != "str":
                raise InputError(
                    f"the cell {element.get('r')} has a formula that was never calculated; open "
                    "and save the workbook in a spreadsheet program"
                )
            return cell

    book, last = sheet.parent, 0
    dates = {"epoch": book.epoch, "date_formats": book._date_formats}
    with sheet._get_source() as source:
        for number, cells in Parser(source, sheet._shared_strings, data_only=True, **dates).parse():
            yield from [{}] * min(number - last - 1, 2**20)  # so that lines keep the rows' numbers
            yield {cell["column"]: cell["value"] for cell in cells if cell["value"] is not None}
            last = number


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return escape(str(value).strip())  # the TSV reader undoes it
