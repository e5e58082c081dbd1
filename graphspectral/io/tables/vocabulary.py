"""Hashing and comparing the words of a large text, without making a Python string of each."""

from typing import Any, NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.runtime.kernels import kernel, scramble, subroutine


class Spans(NamedTuple):
    """Where the cells of some rows lie in a text that ends with eight spare bytes."""

    text: Array
    starts: Array
    lengths: Array
    firsts: Array
    widths: Array


@subroutine
def _word(text: Array, start: int, length: int) -> Any:
    """Return up to eight bytes as one number."""
    word = np.uint64(0)
    for i in range(8):
        word |= np.uint64(text[np.uint64(start + i)]) << np.uint64(8 * i)
    return word if length >= 8 else word & ((np.uint64(1) << np.uint64(8 * length)) - np.uint64(1))


@kernel
def hash_cells(spans: Spans, columns: Array, keys: Array) -> None:
    """Hash each cell. Cells of up to eight bytes cannot collide, and an empty one gets 0."""
    text, starts, lengths, firsts, widths = spans
    for row in range(len(firsts)):
        for i in range(len(columns)):
            key, cell = np.uint64(0), firsts[row] + columns[i]
            for offset in range(0, lengths[cell] if columns[i] < widths[row] else 0, 8):
                key = scramble(key ^ _word(text, starts[cell] + offset, lengths[cell] - offset))
            keys[row, i] = key


@kernel
def join_cells(spans: Spans, cells: Array, bounds: Array, joined: Array) -> None:
    """Copy cells into `joined`, each from its bound on."""
    for word in range(len(cells)):
        for i in range(spans.lengths[cells[word]]):
            start = spans.starts[cells[word]]
            joined[bounds[word] + i] = spans.text[start + i]


@kernel
def cells_match(spans: Spans, columns: Array, codes: Array, bounds: Array, joined: Array) -> bool:
    """Tell whether every cell equals the word that its code stands for."""
    text, starts, lengths, firsts, widths = spans
    n_wrong = 0
    for row in range(len(firsts)):
        for i in range(len(columns)):
            if columns[i] < widths[row] and lengths[firsts[row] + columns[i]]:
                cell, word = firsts[row] + columns[i], bounds[codes[row, i]]
                if lengths[cell] != bounds[codes[row, i] + 1] - word - 1:
                    return False
                for at in range(0, lengths[cell], 8):
                    left = lengths[cell] - at
                    own = _word(text, starts[cell] + at, left)
                    n_wrong += own != _word(joined, word + at, left)
    return n_wrong == 0
