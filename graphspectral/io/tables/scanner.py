"""The kernels that find the cells in delimited text."""

from graphspectral.core.arrays import Array
from graphspectral.runtime.kernels import kernel, subroutine

_TAB, _LF, _CR, _SPACE, _QUOTE, _BRACE = b'\t\n\r "{'


@kernel
def count_separators(text: Array, delimiter: int) -> int:
    """Return a bound on the number of cells."""
    count = 0
    for i in range(len(text)):
        count += (text[i] <= _SPACE) | (text[i] == delimiter)
    return count


@subroutine
def _ends_line(byte: int) -> bool:
    return (byte == _LF) | (byte == _CR)


@subroutine
def _skip_padding(text: Array, at: int, delimiter: int) -> int:
    while True:
        if text[at] == _SPACE or (text[at] == _TAB and delimiter != _TAB):
            at += 1
        elif text[at] == 0xC2 and text[at + 1] == 0xA0:  # a no-break space
            at += 2
        else:
            return at


@subroutine
def _plain_cell(text: Array, at: int, delimiter: int) -> tuple[int, int]:
    """Return where the cell ends without its padding, and where its delimiter is."""
    start = at
    # networkx writes an edge's attributes as one dict, with spaces and commas in it.
    whole_line = text[at] == _BRACE and text[at + 1] == ord("'")
    stop, other_stop = delimiter, _TAB if delimiter == _SPACE else delimiter
    while not _ends_line(text[at]) and (whole_line or text[at] not in (stop, other_stop)):
        at += 1
    end = at
    while end > start:
        if text[end - 1] in (_SPACE, _TAB):
            end -= 1
        elif text[end - 1] == 0xA0 and text[end - 2] == 0xC2:
            end -= 2
        else:
            break
    return end, at


@subroutine
def _quoted_cell(text: Array, at: int, delimiter: int) -> tuple[int, int]:
    """Unquote in place, and return where the content ends and where its delimiter is.

    The end is -1 where more text follows the closing quote, and -2 where none closes it.
    """
    close, spans_lines = at + 1, False
    while close < len(text) and (text[close] != _QUOTE or text[close + 1] == _QUOTE):
        spans_lines |= _ends_line(text[close])
        close += 2 if text[close] == _QUOTE else 1
    if close >= len(text) or (spans_lines and delimiter == _SPACE):
        return -2, at
    after = _skip_padding(text, close + 1, delimiter)
    spaced = delimiter == _SPACE and after > close + 1
    if not (spaced or text[after] == delimiter or _ends_line(text[after])):
        return -2 if spans_lines else -1, at
    end = source = at + 1
    while source < close:
        text[end] = text[source]
        source += 2 if text[source] == _QUOTE else 1
        end += 1
    for spare in range(end, close):
        text[spare] = _SPACE
    return end, after


@kernel
def find_cells(
    text: Array,
    at: int,
    stop: int,
    delimiter: int,
    is_marker: Array,
    starts: Array,
    lengths: Array,
    widths: Array,
) -> tuple[int, int, int]:
    """Return the number of cells and rows, and where an unclosed quote is, or -1."""
    n_cells = n_rows = 0
    while at < stop:
        count = width = 0
        while True:
            at = start = _skip_padding(text, at, delimiter)
            if is_marker[text[at]] and (count == 0 or (count >= 2 and delimiter == _SPACE)):
                following = text[at + 1]
                if following <= _SPACE or is_marker[following]:
                    while not _ends_line(text[at]):
                        at += 1
                    break
            end = -1
            if text[at] == _QUOTE:
                end, at = _quoted_cell(text, at, delimiter)
                if end == -2:
                    return n_cells, n_rows, at
                start += end >= 0
            if end < 0:
                end, at = _plain_cell(text, at, delimiter)
            starts[n_cells + count], lengths[n_cells + count] = start, end - start
            count += 1
            if end > start:
                width = count
            if _ends_line(text[at]):
                break
            at += delimiter != _SPACE
        at += 1
        widths[n_rows] = width
        n_cells += width
        n_rows += width > 0
    return n_cells, n_rows, -1
