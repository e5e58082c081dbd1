"""Finding where a text table's edges begin, and whether a header names its columns."""

import re
from typing import Any

import numpy as np

from graphspectral.io.tables.cells import WHITESPACE, Cells, split_cells
from graphspectral.io.tables.columns import is_role, is_row_number, named_ends, numbered_ends
from graphspectral.io.tables.dialect import MARKERS, is_marked_header
from graphspectral.io.values import all_integers, is_number
from graphspectral.runtime.errors import InputError, Option, listing

_MOST_TITLE_ROWS = 20
_SAMPLE_ROWS = 200


def split_header(cells: Cells, header: bool | None, wanted: list[Any]) -> tuple[Any, Cells]:
    """Return the column names or None, and the rows of edges. `wanted` are columns asked for."""
    if header is False or not len(cells):
        return None, cells
    if header is None and (_has_column_numbers(cells) or _has_counts(cells)):
        return None, cells[1:]
    top = _first_table_row(cells, wanted)
    names, rows = cells.row(top), cells[top + 1 :]
    if not (header or _names_wanted(names, wanted) or _is_header(cells[top:])):
        return None, cells[top:]
    names[0] = names[0].lstrip(MARKERS) or names[0]
    if len(rows) and (rows.widths == len(names) + 1).all() and _numbers_rows(rows):
        names.insert(0, "")  # R writes row names, with no name above them
    elif len(names) != _usual_width(rows) and not (header or named_ends(names)):
        numeric = len(rows) and all(map(is_number, rows.row(0)[:2]))
        if numeric and not numbered_ends(names) and len(names) < _usual_width(rows):
            return None, rows  # a title
    return names, rows


def commented_header(comments: str, delimiter: str, rows: Cells) -> list[str] | None:
    """Return the names in a last comment such as `# source target time`."""
    line = "".join(comments.strip().splitlines()[-1:]).lstrip(MARKERS + " \t")
    cells = split_cells(line, delimiter, "", strict=False)
    names = cells.row(0) if len(cells) else []
    return names if is_marked_header(names, delimiter, rows) else None


def _has_column_numbers(cells: Cells) -> bool:
    """Tell whether the first row is pandas' 0, 1, … above names."""
    first = cells.row(0)
    if len(first) < 2 or first != list(map(str, range(len(first)))) or len(cells) < 4:
        return False
    return not any(map(is_number, cells[1:].factorize([0, 1])[1]))


def _has_counts(cells: Cells) -> bool:
    """Tell whether the first row gives the number of nodes, once or twice, and that of edges."""
    *sizes, n_edges = cells.row(0)
    if n_edges != str(len(cells) - 1) or len(set(sizes)) != 1 or len(cells) < _MOST_TITLE_ROWS:
        return False
    words = [sizes[0], *cells[1:].factorize([0, 1])[1]]
    return all_integers(words) and max(map(int, words)) == int(sizes[0]) < len(cells) - 1


def _usual_width(cells: Cells) -> int:
    return int(np.bincount(cells.widths[:_SAMPLE_ROWS], minlength=1).argmax())


def _numbers_rows(rows: Cells) -> bool:
    words = rows[:_SAMPLE_ROWS].factorize([0])[1]
    return len(words) == min(len(rows), _SAMPLE_ROWS) and all(map(str.isdecimal, words))


def _names_wanted(names: list[str], wanted: list[Any]) -> bool:
    asked = {name.lower() for name in wanted if isinstance(name, str) and not name.isdecimal()}
    return bool(asked) and asked <= {name.lower() for name in names}


def _first_table_row(cells: Cells, wanted: list[Any]) -> int:
    """Skip titles: rows of another shape above a sure header, or rows of words above numbers."""
    rows = [cells.row(row) for row in range(min(len(cells), _MOST_TITLE_ROWS))]
    filled = [sum(map(bool, row)) for row in rows]
    for top, row in enumerate(rows):
        sure = named_ends(row) or _names_wanted(row, wanted) or _is_titled_pair(row, filled[:top])
        if (
            sure
            and len(row) >= _usual_width(cells[top + 1 :]) - 1
            and filled[top] not in filled[:top]
        ):
            return top
    numeric = [len(row) > 1 and any(map(is_number, row[:2])) for row in rows]
    if any(numeric) and all(map(is_number, cells[numeric.index(True) :].row(0)[:2])):
        top = max(numeric.index(True) - 1, 0)
        if _usual_width(cells[top + 1 :]) not in filled[:top]:
            return top + (filled[top] == 1)
    return 0


def _is_titled_pair(row: list[str], filled_above: list[int]) -> bool:
    """Tell whether a row such as Vertex 1, Vertex 2 is a header under a banner with gaps."""
    pair = numbered_ends(row)
    return bool(pair and is_role(row[pair[0]]) and 0 < max(filled_above, default=0) < len(row))


def _is_header(cells: Cells) -> bool:
    """Tell a header from a first edge, and refuse where that cannot be told."""
    first, rest = cells.row(0), cells[1:]
    if len(first) < 2:
        return False
    sample = [rest.row(row) for row in range(min(len(rest), _SAMPLE_ROWS // 4))]
    numeric = [
        bool(below := [row[i] for row in sample if i < len(row) and row[i]])
        and all(map(is_number, below))
        for i in range(min(len(first), 50))
    ]
    if not first[0] and len(first) > 2 and all(row[0] for row in sample):
        return True  # a table with row names
    if any(map(is_number, first[:2])):
        return False
    if first[0].startswith(tuple(MARKERS)) and is_marked_header(first, "\t", rest):
        return True
    ends = named_ends(first)
    if ends and {first[end].lower() for end in ends} == {"source", "target"}:
        return True
    if any(map(is_number, first[2:])) and not ends:
        return False
    titled = any(numeric[i] and first[i] and first[i][0] != "{" for i in range(2, len(numeric)))
    if titled and (ends or first[2].lower() not in ("nan", "inf", "-inf", "na", "null", "none")):
        return True
    keys = cells.hashes([0, 1])
    recurs = any((keys[1:] == key).any() for key in keys[0])
    if ends and recurs:
        raise _doubt(cells)
    if recurs:
        return False
    if ends or all(numeric[:2]) or (is_row_number(first[0]) and len(first) > 2):
        return True
    shapes = set(map(_shape, rest[:_SAMPLE_ROWS].factorize([0, 1])[1]))
    is_over_numbers = any(numeric[:2]) and len(sample) > 2
    alike = not is_over_numbers and all(_shape(name) in shapes for name in first[:2])
    if alike and not all(len(name) > 1 and name.isalpha() for name in first[:2]):
        return False  # ids of one pattern, such as n1 or single letters
    if numbered_ends(first) or all(map(is_role, first[:2])) or any(numeric[:2]):
        return True
    codes = rest.factorize([0, 1])[0] + 1
    if not len(rest) or (np.bincount(codes.ravel())[codes] == 1).all(axis=1).mean() >= 0.25:
        return False  # pairs that appear only once are usual here
    raise _doubt(cells)


def _shape(word: str) -> str:
    return "a" if len(word) == 1 else re.sub(r"[^\W\d]+", "w", re.sub(r"\d+", "0", word))


def _doubt(cells: Cells) -> InputError:
    return InputError(
        f"{cells.place(0)} ({listing(cells.row(0))}) may be a header or an edge; pass ",
        Option("header", True),
        " or ",
        Option("header", False),
    )


def check_widths(cells: Cells, names: list[str] | None, delimiter: str, lenient: bool) -> None:
    """Refuse a row whose cells cannot be matched to the columns; `lenient` allows extra cells."""
    if lenient or not len(cells):
        return
    usual = len(names) if names else _usual_width(cells)
    odd = cells.widths > (usual if names else max(usual, 3))
    if delimiter == WHITESPACE and usual > 3:  # spaces cannot mark an empty cell
        odd |= cells.widths < (usual if not names else 2)
    if odd.any():
        row = int(np.argmax(odd))
        raise InputError(
            f"{cells.place(row)} has {cells.widths[row]} cells ({listing(cells.row(row))}) where "
            f"{'the header has' if names else 'other rows have'} {usual}; quote cells that hold "
            "the delimiter, or pass ",
            Option("delimiter"),
            *("; for lines of neighbours, ", Option("format", "adjlist")) * (names is None),
        )
