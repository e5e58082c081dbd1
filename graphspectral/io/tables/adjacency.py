"""A square table with a row and a column for each node."""

from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.graph import Graph
from graphspectral.core.names import by_text, check_distinct, matched
from graphspectral.io.matrices import from_matrix
from graphspectral.io.options import Options
from graphspectral.io.tables.cells import Cells
from graphspectral.io.tables.columns import named_ends
from graphspectral.io.tables.formulas import unescape
from graphspectral.io.tables.views import FrameTable, TextTable
from graphspectral.io.values import distinct_nodes, is_number, text_ids
from graphspectral.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def column_labels(cells: Cells) -> list[str] | None:
    """Return the labels in the first row if the first column has the same ones."""
    size = len(cells) - 1
    if size < 2 or cells.widths[0] not in (size, size + 1):
        return None
    first = cells.row(0)
    labels, below = first[-size:], cells[1:]
    if below.widths.max() > size + 1 or set(labels) != set(below.factorize([0])[1]):
        return None
    # A few edges, such as a ring of three, can have this shape by chance.
    corner = first[0] if len(first) > size else None
    by_chance = size <= 3 and corner != "" and (below.widths.max() <= size or corner is not None)
    if len(set(labels)) < size or (by_chance and (size == 2 or is_number(corner or "0"))):
        return None
    return labels if all(map(is_number, below.factorize([1])[1])) else None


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


def from_adjacency_text(cells: Cells, delimiter: str, options: Options) -> Graph:
    """Read a matrix with labels on both sides, or with none. An empty cell is no edge."""
    labels = column_labels(cells)
    if labels is None:
        if not len(cells) or (cells.widths != len(cells)).any():
            raise InputError(
                "an adjacency table must be square, with the same labels on both sides"
            )
        matrix = TextTable(cells, None, delimiter).numbers(list(range(len(cells))), 0)
        return from_matrix(matrix, options)
    table = TextTable(cells[1:], None, delimiter)
    rows = table.factorize([0])[1]
    columns = {unescape(label): column + 1 for column, label in enumerate(labels)}
    matrix = table.numbers([columns[unescape(label)] for label in cells[1:].factorize([0])[1]], 0)
    nodes = distinct_nodes(rows if options.node_type else text_ids(rows), options.node_type)
    return from_matrix(sp.csr_array(matrix), options, nodes)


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
    if _print_alike(frame.index, frame.columns):
        if set(frame.index) != set(frame.columns):
            frame = frame.set_axis(matched(frame.columns, by_text(frame.index)), axis=1)
        return frame if size > 3 or names is not None or _is_undirected(frame) else None
    if size < 3 or named_ends(list(frame)) or not _is_undirected(frame):
        return None
    if names is None:
        return frame.set_axis(frame.index, axis=1)
    return frame.set_axis(frame.columns) if frame.index.tolist() == list(range(size)) else None


def _print_alike(rows: Any, columns: Any) -> bool:
    return set(rows) == set(columns) or set(map(str, rows)) == set(map(str, columns))


def _is_undirected(frame: "pd.DataFrame") -> bool:
    values: Any = frame.to_numpy()
    return bool(np.array_equal(values, values.T) and not values.diagonal().any())


def from_adjacency_frame(frame: "pd.DataFrame", options: Options) -> Graph:
    """Read a matrix whose columns carry the same labels as its rows, in any order."""
    check_distinct(labels := frame.index.tolist(), "the index")
    matrix = FrameTable(frame).numbers(frame.columns.get_indexer(frame.index).tolist(), 0)
    return from_matrix(matrix, options, tuple(labels))
