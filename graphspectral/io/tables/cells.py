"""Delimited text, cut into cells that stay spans of its bytes until someone needs them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import number_keys
from graphspectral.io.tables.scanner import count_separators, find_cells
from graphspectral.io.tables.vocabulary import Spans, cells_match, hash_cells, join_cells
from graphspectral.runtime.errors import InputError
from graphspectral.runtime.threads import in_parallel

WHITESPACE = " "
"""As a delimiter, any run of spaces and tabs."""

_CHUNK_BYTES = 2**22
_CHUNK_CELLS = 2**19


@dataclass(frozen=True)
class Cells:
    """Rows of trimmed, unquoted cells. A row ends at its last filled cell; empty ones are gone."""

    text: Array
    starts: Array
    lengths: Array
    firsts: Array
    """The first cell of each row."""
    widths: Array

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, rows: Any) -> Cells:
        return replace(self, firsts=self.firsts[rows], widths=self.widths[rows])

    def row(self, row: int) -> list[str]:
        """Return one row's cells."""
        cells, text = slice(self.firsts[row], self.firsts[row] + self.widths[row]), self.text.data
        spans = zip(self.starts[cells].tolist(), self.lengths[cells].tolist(), strict=True)
        return [str(text[start : start + length], "utf-8") for start, length in spans]

    def place(self, row: int) -> str:
        """Name the line that a row starts on."""
        return _line_at(self.text, self.starts[self.firsts[row]])

    def marked(self, column: int, markers: str) -> Array:
        """Tell which rows have a cell in this column that opens, unquoted, with a marker."""
        cells = self.firsts + np.minimum(column, self.widths - 1) if column else self.firsts
        starts = self.starts[cells]
        found = _byte_set(markers)[self.text[starts]] & (column < self.widths)
        found[found] = self.text[starts[found] - 1] != ord('"')
        return found

    def hashes(self, columns: list[int]) -> Array:
        """Return a 64-bit hash of each cell in some columns."""
        keys, wanted = np.empty((len(self), len(columns)), np.uint64), np.array(columns, np.int64)
        in_parallel(lambda c: hash_cells(self._spans(c), wanted, keys[c]), self._chunks(columns))
        return keys

    def factorize(self, columns: list[int]) -> tuple[Array, list[str]]:
        """Number the distinct cells of some columns by first appearance; an empty one gets -1."""
        codes, places = number_keys(self.hashes(columns).ravel())
        codes, wanted = codes.reshape(len(self), len(columns)), np.array(columns, np.int64)
        rows, which = np.divmod(places, len(columns))
        bounds, joined = self._join(self.firsts[rows] + wanted[which])
        if len(self) < _CHUNK_CELLS or self.lengths.max() > 8:
            checks = in_parallel(
                lambda c: cells_match(self._spans(c), wanted, codes[c], bounds, joined),
                self._chunks(columns),
            )
            if not all(checks):
                raise InputError("two different names have the same hash; rename one of them")
        return codes, joined[: bounds[-1]].tobytes().decode().split("\0")[:-1]

    def _chunks(self, columns: list[int]) -> list[slice]:
        step = 1 + _CHUNK_CELLS // len(columns)
        return [slice(start, start + step) for start in range(0, len(self), step)]

    def _spans(self, rows: slice) -> Spans:
        return Spans(self.text, self.starts, self.lengths, self.firsts[rows], self.widths[rows])

    def _join(self, cells: Array) -> tuple[Array, Array]:
        """Return some cells end to end, each followed by a NUL, and where each starts."""
        bounds = np.append(0, np.cumsum(self.lengths[cells] + 1, dtype=np.int64))
        joined = np.zeros(bounds[-1] + 8, np.uint8)
        join_cells(self._spans(slice(0)), cells.astype(np.int64), bounds, joined)
        return bounds, joined


def _byte_set(characters: str) -> Array:
    is_member = np.zeros(256, bool)
    is_member[list(characters.encode())] = True
    return is_member


def split_cells(text: str, delimiter: str, markers: str, strict: bool = True) -> Cells:
    """Cut text that has no NUL into cells, skipping lines that a comment marker opens.

    A marker with a word stuck to it may be a name, as in #metoo, so its row is kept. Unless
    `strict`, the cells end quietly at a quote that is never closed.
    """
    content = bytearray(text, "utf-8")
    content += b"\n" * 9  # kernels read eight bytes at a time, and count on a last line end
    data = np.frombuffer(content, np.uint8)
    is_marker = _byte_set(markers)
    place_type = np.int32 if len(content) < 2**31 else np.int64
    cuts = [0]
    if b'"' not in content:  # a quoted cell may span lines, so only other text is cut up
        while 0 < (cut := content.find(b"\n", cuts[-1] + _CHUNK_BYTES) + 1) < len(content):
            cuts.append(cut)
    cuts.append(len(content))

    def split_chunk(chunk: int) -> tuple[Array, Array, Array]:
        room = count_separators(data[cuts[chunk] : cuts[chunk + 1]], ord(delimiter))
        starts, lengths = np.empty(room, place_type), np.empty(room, np.int32)
        widths = np.empty(room, np.int32)
        n_cells, n_rows, open_quote = find_cells(
            data, cuts[chunk], cuts[chunk + 1], ord(delimiter), is_marker, starts, lengths, widths
        )
        if open_quote >= 0 and strict:
            raise InputError(
                f"{_line_at(data, open_quote)} opens a quote that is never closed; close it"
            )
        return starts[:n_cells], lengths[:n_cells], widths[:n_rows]

    pieces = in_parallel(split_chunk, range(len(cuts) - 1))
    columns = list(zip(*pieces, strict=True))
    joined = in_parallel(np.concatenate, columns) if len(pieces) > 1 else pieces[0]
    starts, lengths, widths = joined
    return Cells(data, starts, lengths, np.cumsum(widths, dtype=place_type) - widths, widths)


def _line_at(text: Array, position: int) -> str:
    before = text[:position].tobytes()
    n_ends = before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n")
    return f"line {n_ends + 1}"
