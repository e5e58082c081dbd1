"""How a text table is written: its delimiter and its comment lines."""

import re

import numpy as np

from graphspectral.io.tables.cells import WHITESPACE, Cells, split_cells
from graphspectral.io.tables.columns import names_its_ends
from graphspectral.io.values import all_integers, is_number
from graphspectral.runtime.errors import InputError, Option, brief

MARKERS = "#%"
_SAMPLE_CHARACTERS = 2**16
_SAMPLE_ROWS = 200
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": WHITESPACE, "whitespace": WHITESPACE}
_SPACED_DECIMAL = re.compile(r"(?P<ends>[^\s,]+ +[^\s,]+) +\d+,\d+")
_COMMENTS = re.compile(r"(?:[ \t]*+(?:[#%][^\r\n]*+)?[\r\n]++)*+")


def leading_comments(text: str) -> str:
    """Return the comments and empty lines at the top."""
    match = _COMMENTS.match(text)
    return match[0] if match else ""


def split_table(text: str, delimiter: str | None, comments: str | None) -> tuple[Cells, str]:
    """Return the cells, and the delimiter that was given or found."""
    markers = MARKERS if comments is None else comments
    if not markers.isascii():
        raise InputError(f"comments must be ASCII characters, not {comments!r}")
    if delimiter == "::" or (delimiter is None and re.match(r"\d+::\d+\b", text)):  # MovieLens
        text, delimiter = text.replace("::", "\t"), "\t"
    delimiter = _DELIMITER_NAMES.get(delimiter or "", delimiter) or _find_delimiter(text, markers)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(f"delimiter must be one ASCII character, not {delimiter!r}")
    cells = split_cells(text, delimiter, markers)
    if comments and (marked := cells.marked(0, comments)).any():
        cells = cells[~marked]
    return cells, delimiter


def _find_delimiter(text: str, markers: str) -> str:
    """Take the delimiter that splits the most rows; in a tie, the one least likely in a name."""
    top = len(leading_comments(text))
    sample = text[top : top + _SAMPLE_CHARACTERS] or text[:_SAMPLE_CHARACTERS]
    sample = re.sub(r"\t+([,;])|([,;])\t+", r"\1\2", sample)  # tabs that only pad
    sample = re.sub(r"(?m)\{['\"].*", "{}", sample)  # networkx's attributes, with their commas
    samples, scores = {}, {}
    for delimiter in "\t;,|" + WHITESPACE:
        if delimiter in sample or delimiter == WHITESPACE:
            cells = split_cells(sample, delimiter, markers, strict=False)[:_SAMPLE_ROWS]
            if (marked := cells.marked(0, markers)).any() and not marked.all():
                cells = cells[~marked]
            samples[delimiter] = cells
            # Rows are counted from the end of the sample, so that titles weigh little.
            split = cells.widths[len(cells) // 2 * (len(cells) > 2) :] >= 2
            scores[delimiter] = split.mean() if len(split) else 0
    best = max(scores, key=lambda delimiter: scores[delimiter] + 0.1 * (delimiter != WHITESPACE))
    rows = samples[best][len(samples[best]) // 2 :]
    if best == "\t" and _all_numbers(samples[WHITESPACE][len(samples[WHITESPACE]) // 2 :]):
        return best if re.search(r"\t\t|^\t", sample, re.M) and _has_gaps(sample) else WHITESPACE
    if best == "," and len(rows):
        matches = [_SPACED_DECIMAL.fullmatch(",".join(rows.row(i))) for i in range(len(rows))]
        if sum(map(bool, matches)) == np.count_nonzero(rows.widths >= 2) > 0:
            first = next(filter(None, matches))
            if not all(map(is_number, first["ends"].split())):
                raise InputError(
                    f"{brief(first[0])} may be split by spaces or by its comma; pass ",
                    Option("delimiter"),
                )
            return WHITESPACE
    return best


def _all_numbers(cells: Cells) -> bool:
    return all(map(is_number, cells.factorize(list(range(min(8, cells.widths.max(initial=1)))))[1]))


def _has_gaps(sample: str) -> bool:
    """Tell tabs around empty cells, which every row has as many of, from tabs that align."""
    counts = [line.count("\t") for line in sample.splitlines()[:-1] if "\t" in line]
    return len(set(counts[1:])) <= 1 and " " not in sample.partition("\n")[2]


def is_marked_header(names: list[str], delimiter: str, rows: Cells) -> bool:
    """Tell whether a line behind a comment marker names the columns, as #node1,node2 does.

    Prose can have any number of words, but seldom as many tabs or commas as the rows.
    """
    is_table = delimiter != WHITESPACE and len(names) > 2 and not any(map(is_number, names))
    width = int(rows.widths[:_SAMPLE_ROWS].max(initial=0))
    if names_its_ends(names):
        return len(names) == width or (len(names) > width and is_table)
    is_new = set(names[1:]).isdisjoint(rows[:_SAMPLE_ROWS].factorize(list(range(width)))[1])
    is_prose = delimiter == "," and any(name.count(" ") > 2 for name in names)
    return is_table and len(names) == width and is_new and not is_prose


def without_comments(cells: Cells, delimiter: str) -> Cells:
    """Drop the rows like `#note` that are comments, and keep those that start with a hashtag."""
    marked = cells.marked(0, MARKERS)
    if marked[:1].any() and not marked.all():
        last = int(marked.argmin()) - 1
        marked[last] = not is_marked_header(cells.row(last), delimiter, cells[~marked])
    if not marked.any():
        return cells
    others = cells[~marked]
    if len(others) and all_integers(others[-_SAMPLE_ROWS:][len(others) > 1 :].factorize([0])[1]):
        return others
    if cells[: 10**5].marked(1, MARKERS).any():
        return cells
    doubtful = marked & (cells.widths >= 2)
    if delimiter == WHITESPACE and len(others):
        doubtful &= cells.widths <= others.widths.max()
    if not doubtful.any():
        return others
    row = int(np.argmax(doubtful))
    raise InputError(
        f"{cells.place(row)} starts with {brief(cells.row(row)[0])}, which may be a comment or a "
        "node; pass ",
        Option("comments", "#%"),
        " to skip such lines, or ",
        Option("comments", ""),
        " to read them",
    )
