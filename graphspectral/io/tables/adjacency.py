"""A square table with a row and a column for each node."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from graphspectral.core.graph import Graph
from graphspectral.core.names import by_text, check_distinct, matched
from graphspectral.io.matrices import from_matrix
from graphspectral.io.options import Options
from graphspectral.io.tables.cells import Cells
from graphspectral.io.tables.columns import names_its_ends
from graphspectral.io.tables.formulas import unescape
from graphspectral.io.tables.views import FrameTable, first_place
from graphspectral.io.values import distinct_nodes, is_number, parse_numbers, text_ids
from graphspectral.runtime.errors import InputError, counted

if TYPE_CHECKING:
    import pandas as pd

_MISSING = ("NA", "NaN", "nan", "N/A")


def column_labels(cells: Cells) -> list[str] | None:
    """Return the labels in the first row if the first column has the same ones."""
    size = len(cells) - 1
    if size < 2 or cells.widths[0] not in (size, size + 1):
        return None
    first = cells.row(0)
    labels, below = first[-size:], cells[1:]
    if below.widths.max() > size + 1:
        return None
    if set(labels) != set(rows := below.factorize([0])[1]):
        is_from_r = _are_r_names(labels, rows) and (below.widths == size + 1).all()
        if not is_from_r or any(below.row(i)[i + 1].strip("0.") for i in range(size)):
            return None
        labels = rows
    # A few edges, such as a ring of three, can have this shape by chance.
    corner = first[0] if len(first) > size else None
    by_chance = size <= 3 and corner != "" and (below.widths.max() <= size or corner is not None)
    if len(set(labels)) < size or (by_chance and (size == 2 or is_number(corner or "0"))):
        return None
    return labels if all(is_number(w) or w in _MISSING for w in below.factorize([1])[1]) else None


def _are_r_names(columns: list[Any], rows: list[Any]) -> bool:
    """R calls unnamed columns V1, V2, …, and makes X7 of 7 and Ann.Lee of Ann Lee."""
    dotted = [re.sub(r"\W", ".", str(row)) for row in rows]
    return len(columns) == len(rows) > 2 and all(
        column in (f"V{number}", name, f"X{name}")
        for number, (column, name) in enumerate(zip(columns, dotted, strict=True), 1)
    )


def looks_like_bare_matrix(cells: Cells) -> bool:
    """Tell whether the cells are a square of numbers, which no edge list is likely to be."""
    size = len(cells)
    if size < 3 or (cells.widths != size).any():
        return False
    codes, words = cells.factorize(list(range(size)))
    hollow = (
        (codes == codes.T).all() and (codes.diagonal() == 0).all() and not words[0].strip("0.e+")
    )
    return all(map(is_number, words)) and bool(size > 4 or hollow)


def _heads_edges(names: list[Any]) -> bool:
    """Among many names, a pair such as Child1 and Child2 is chance."""
    return len(names) < 8 and names_its_ends(names)


def has_names_on_top(cells: Cells) -> bool:
    """Tell whether a square of numbers, with zeros down its diagonal, lies under a row of names."""
    size = len(cells) - 1
    if size < 3 or (cells.widths != size).any() or _heads_edges(names := cells.row(0)):
        return False
    codes, words = cells[1:].factorize(list(range(size)))
    is_hollow = all(
        not words[code].strip("0.") or words[code] in _MISSING for code in codes.diagonal()
    )
    are_numbers = all(is_number(word) or word in _MISSING for word in words)
    is_named = len(set(names)) == size and (size > 4 or not any(map(is_number, names)))
    return is_named and are_numbers and (is_hollow or size > 8 or len(words) <= 2)


def from_adjacency_text(cells: Cells, delimiter: str, options: Options) -> Graph:
    """Read a matrix with labels on both sides, on top or nowhere. A gap or NA is no edge."""
    labels, size = column_labels(cells), len(cells)
    if labels is not None:
        rows, names = cells[1:], cells[1:].factorize([0])[1]
        places = {label: column + 1 for column, label in enumerate(labels)}
        columns = [places[label] for label in names]
    elif size and (cells.widths == size).all():
        rows, names, columns = cells, None, list(range(size))
    elif size > 1 and (cells.widths == size - 1).all():
        rows, names, columns = cells[1:], cells.row(0), list(range(size - 1))
        check_distinct(names, "the header")
    else:
        raise InputError("an adjacency table must be square, with the same labels on both sides")
    codes, words = rows.factorize(columns)
    known = ["0" if word in _MISSING else word for word in words]
    numbers = parse_numbers(known, first_place(rows, codes), delimiter == ";", is_field=False)
    nodes = None
    if names is not None:
        names = list(map(unescape, names))
        nodes = distinct_nodes(names if options.node_type else text_ids(names), options.node_type)
    graph = from_matrix(np.append(numbers, 0)[codes], options, nodes)
    n_missing = int(np.array([*(word in _MISSING for word in words), False])[codes].sum())
    notes = (f"{counted(n_missing, 'missing entry', 'missing entries')} read as no edge",)
    return replace(graph, notes=graph.notes + notes * bool(n_missing))


def as_adjacency_frame(frame: "pd.DataFrame") -> "pd.DataFrame | None":
    """Return the frame with the same labels on both sides, or None if it is no adjacency matrix.

    After `read_csv` the column labels are text, and the row labels may be a column of their own.
    """
    size, names = len(frame), FrameTable(frame).names
    if (
        size > 1
        and frame.shape[1] == size + 1
        and _print_alike(frame.iloc[:, 0], frame.columns[1:])
    ):
        frame = frame.iloc[:, 1:].set_axis(frame.iloc[:, 0].tolist())
    if not size or frame.shape[1] != size:
        return None
    if _are_r_names(list(frame), list(frame.index)) and _is_hollow(frame):
        return frame.set_axis(frame.index, axis=1)
    if _print_alike(frame.index, frame.columns):
        if set(frame.index) != set(frame.columns):
            frame = frame.set_axis(matched(frame.columns, by_text(frame.index)), axis=1)
        return frame if size > 3 or names is not None or _is_undirected(frame) else None
    is_plain = size > 3 and names is not None and _is_hollow(frame)  # R's, with column names only
    if size < 3 or _heads_edges(list(frame)) or not (is_plain or _is_undirected(frame)):
        return None
    if names is None:
        return frame.set_axis(frame.index, axis=1)
    return frame.set_axis(frame.columns) if frame.index.tolist() == list(range(size)) else None


def _print_alike(rows: Any, columns: Any) -> bool:
    return set(rows) == set(columns) or set(map(str, rows)) == set(map(str, columns))


def _is_hollow(frame: "pd.DataFrame") -> bool:
    are_numbers = all(dtype.kind in "biuf" for dtype in frame.dtypes)
    return are_numbers and not frame.to_numpy().diagonal().any()


def _is_undirected(frame: "pd.DataFrame") -> bool:
    values: Any = frame.to_numpy()
    return bool(np.array_equal(values, values.T) and not values.diagonal().any())


def from_adjacency_frame(frame: "pd.DataFrame", options: Options) -> Graph:
    """Read a matrix whose columns carry the same labels as its rows, in any order."""
    check_distinct(labels := frame.index.tolist(), "the index")
    matrix = FrameTable(frame).numbers(frame.columns.get_indexer(frame.index).tolist(), 0)
    return from_matrix(matrix, options, tuple(labels))
