"""Reading delimited text: an edge list, or an adjacency table."""

import re
from dataclasses import replace

import numpy as np

from graphspectral.core.arrays import Nodes
from graphspectral.core.graph import Graph
from graphspectral.io.assembly import Edges, graph_from_edges
from graphspectral.io.options import Options
from graphspectral.io.tables.adjacency import (
    column_labels,
    from_adjacency_text,
    has_names_on_top,
    looks_like_bare_matrix,
)
from graphspectral.io.tables.cells import WHITESPACE, Cells
from graphspectral.io.tables.columns import named_ends
from graphspectral.io.tables.dialect import leading_comments, split_table, without_comments
from graphspectral.io.tables.edges import table_edges
from graphspectral.io.tables.header import check_widths, commented_header, split_header
from graphspectral.io.tables.views import TextTable
from graphspectral.runtime.errors import InputError, Option, brief, counted, listing


class NoEdges(InputError):
    """A file has no rows. As one part among many, that is no fault."""


def read_delimited(text: str, options: Options, layout: str | None = None) -> Graph:
    """Read text whose layout is "edgelist", "adjacency", or None to tell from its shape."""
    cells, delimiter = split_table(text, options.delimiter, options.comments)
    comments = leading_comments(text)
    del text
    is_open = layout is None and options.source is None and options.target is None
    if layout == "adjacency" or (is_open and (column_labels(cells) or has_names_on_top(cells))):
        return from_adjacency_text(cells, delimiter, options)
    if is_open and looks_like_bare_matrix(cells):
        raise InputError(
            "this square of numbers needs ",
            Option("format", "adjacency"),
            " or ",
            Option("format", "edgelist"),
        )
    return graph_from_edges(*listed_edges(cells, delimiter, comments, options))


def listed_edges(cells: Cells, delimiter: str, comments: str, options: Options) -> Edges:
    """Read the rows of an edge list that opens with these comments."""
    chosen = options.source is not None or options.target is not None
    if options.comments is None:
        cells = without_comments(cells, delimiter)
    targets = options.target if isinstance(options.target, list | tuple) else [options.target]
    wanted = [options.source, *targets, options.weight]
    names, rows = split_header(cells, options.header, wanted)
    has_header = names is not None
    if not len(rows):
        raise NoEdges("the file has no edges; it needs rows of a source and a target")
    if names is None and options.header is None:
        names = commented_header(comments, delimiter, rows)
    table = TextTable(rows, names, delimiter)
    check_widths(rows, names, delimiter, lenient=chosen and names is None)
    if names is None and delimiter == WHITESPACE and not chosen:
        _check_no_spaces_in_names(table)
    # KONECT's first line tells whether a graph is undirected, or has two kinds of node.
    is_undirected, is_two_mode = (bool(re.match(rf"% ?{k}\b", comments)) for k in ("sym", "bip"))
    if options.two_mode is None and re.match(r"% ?(sym|asym|bip)\b", comments):
        options = replace(options, two_mode=is_two_mode)
    edges = table_edges(table, options, is_undirected)
    if n_titles := len(cells) - len(rows) - has_header:
        note = f"{counted(n_titles, 'title row')} skipped: {brief(' '.join(cells.row(0)))}"
        edges.description.notes.append(note)
    if names is not None and options.header is None:
        _check_one_header(table, edges.description.nodes)
    return edges


def _check_no_spaces_in_names(table: TextTable) -> None:
    """Refuse words after the second cell: the row may be `Ann Lee Bob`, or `a likes b`."""
    if table.n_columns < 3 or table.is_numeric(2) or (table.is_numeric(0) and table.is_numeric(1)):
        return
    row = int(np.argmax(table.cells.widths > 2))
    cells = table.cells.row(row)
    if not re.match(r"[{\d]", cells[2]):
        raise InputError(
            f"{table.place(row)} has words past its second cell ({listing(cells)}); quote names "
            "that hold spaces, or pass ",
            Option("delimiter"),
            ", or ",
            Option("source"),
            " and ",
            Option("target"),
        )


def _check_one_header(table: TextTable, nodes: Nodes) -> None:
    """Refuse files that were joined with their headers, where a header would become an edge."""
    names = list(table.names or ())
    ends = named_ends(names) or (0, 1)
    if isinstance(nodes[0], str) and all(names[end] in nodes for end in ends[: len(names)]):
        codes, words = table.factorize(list(ends))
        again = (codes == [words.index(names[end]) for end in ends]).all(axis=1)
        if again.any():
            raise InputError(
                f"{table.place(int(again.argmax()))} repeats the header; remove it, or pass ",
                Option("header", True),
                " if it is an edge",
            )
