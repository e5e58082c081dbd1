"""Dense work on tall blocks of vectors. All but `copy_columns` need whole blocks, not slices."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.simd import CACHE_LINE, entry, load, store, zeros
from graphspectral.runtime.kernels import kernel, scramble, subroutine
from graphspectral.runtime.threads import in_parallel

_TILE_ROWS = 128
_RANGE_BYTES, _MOST_RANGES = 2**21, 32


def padded_width(width: int, dtype: Any) -> int:
    """Round a number of columns up to whole cache lines."""
    return width + -width % (CACHE_LINE // np.dtype(dtype).itemsize)


def empty_block(n_rows: int, width: int, dtype: Any, allocate: Any = np.empty) -> Array:
    """Return room for at least `width` columns, so that each row fills whole cache lines."""
    width = padded_width(width, dtype)
    size = n_rows * width * np.dtype(dtype).itemsize
    raw: Array = allocate(size + CACHE_LINE, np.uint8)
    skip = -raw.ctypes.data % CACHE_LINE
    return raw[skip : skip + size].view(dtype).reshape(n_rows, width)


def new_block(n_rows: int, width: int, dtype: Any) -> Array:
    """Return such a block of zeros."""
    return empty_block(n_rows, width, dtype, np.zeros)


def _over_ranges[Result](
    task: Callable[[slice], Result], block: Array, n_passes: int = 1
) -> list[Result]:
    """Share out ranges of rows that are each worth a thread. The shape alone sets them."""
    count = min(block.nbytes * n_passes // _RANGE_BYTES, _MOST_RANGES)
    if count < 2:
        return [task(slice(None))]
    ends = np.arange(count + count % 2 + 1) * len(block) // (count + count % 2)
    return in_parallel(task, [slice(*pair) for pair in pairwise(ends.tolist())])


def copy_columns(source: Array, out: Array) -> None:
    """Copy a block into the first columns of another."""
    width = source.shape[1]
    _over_ranges(lambda rows: np.copyto(out[rows, :width], source[rows]), out)


def gram(left: Array, right: Array, metric: Array, symmetric: bool = False) -> Array:
    """Return leftᵀ diag(metric) right in float64. If `symmetric`, its lower half is mirrored."""

    def range_gram(rows: slice) -> Array:
        total = np.zeros((left.shape[1], right.shape[1]))
        tile, weighted = np.zeros(total.shape, left.dtype), empty_block(_TILE_ROWS, 1, left.dtype)
        _add_gram(left[rows], right[rows], metric[rows], symmetric, weighted, tile, total)
        return total

    total: Array = sum(_over_ranges(range_gram, right, left.shape[1] // 8))  # type: ignore[assignment]
    return np.where(np.tri(len(total), dtype=bool), total, total.T) if symmetric else total


def combine(block: Array, mixture: Array, out: Array, add: bool = False) -> None:
    """Set out to block @ mixture, or add that to it. `out` may be `block`."""
    padded = new_block(len(mixture), out.shape[1], out.dtype)
    padded[:, : mixture.shape[1]] = mixture

    def combine_range(rows: slice) -> None:
        _combine(block[rows], padded, out[rows], add, empty_block(4, out.shape[1], out.dtype))

    _over_ranges(combine_range, out, block.shape[1] // 8)


def column_dots(left: Array, right: Array, metric: Array) -> Array:
    """Return the diagonal of `gram`."""

    def range_dots(rows: slice) -> Array:
        dots = np.zeros((1, left.shape[1]), left.dtype)
        _add_column_dots(left[rows], right[rows], metric[rows], dots)
        return dots[0]

    return np.asarray(np.sum(_over_ranges(range_dots, left), axis=0, dtype=np.float64))


def mix_columns(block: Array, scales: Any, out: Array, keeps: Any) -> None:
    """Set out to scales · block + keeps · out, given a number or one for each column."""
    factors = np.empty((2, block.shape[1]), block.dtype)
    factors[0], factors[1] = scales, keeps
    _over_ranges(lambda rows: _mix_columns(block[rows], factors, out[rows]), out)


def randomize(block: Array, first: int, scales: Array, seed: int) -> None:
    """Fill the columns from `first` on with noise of deviation scales[row], set by position."""
    _over_ranges(
        lambda rows: _fill_noise(block, first, scales, seed, *rows.indices(len(block))[:2]),
        block,
        2,
    )


@kernel
def add_scaled_rows(block: Array, scales: Array, out: Array) -> None:
    """Add diag(scales) block to out."""
    line = zeros(block, 1)
    for row in range(len(block)):
        for column in range(0, block.shape[1], CACHE_LINE // block.itemsize):
            scaled = scales[row] * load(block, row, column, line)
            store(out, row, column, scaled + load(out, row, column, line))


@kernel
def _add_gram(
    left: Array, right: Array, metric: Array, symmetric: bool, weighted: Array, tile: Array,
    total: Array,
) -> None:  # fmt: skip
    """Sum each tile in registers, four rows of the result at a time, and the tiles in float64."""
    line = zeros(right, 1)
    for start in range(0, len(left), _TILE_ROWS):
        rows = left[start : start + _TILE_ROWS]
        for column in range(0, right.shape[1], CACHE_LINE // right.itemsize):
            for row in range(len(rows)):
                values = load(right, start + row, column, line)
                store(weighted, row, 0, metric[start + row] * values)
            for i in range(column if symmetric else 0, left.shape[1], 4):
                first = second = third = fourth = line
                for row in range(len(rows)):
                    values = load(weighted, row, 0, line)
                    first = first + entry(rows, row, i) * values
                    second = second + entry(rows, row, i + 1) * values
                    third = third + entry(rows, row, i + 2) * values
                    fourth = fourth + entry(rows, row, i + 3) * values
                _store_rows(tile, i, column, (first, second, third, fourth))
        for i in range(total.shape[0]):
            for j in range(total.shape[1]):
                total[i, j] += tile[i, j]


@kernel
def _combine(block: Array, mixture: Array, out: Array, add: bool, tile: Array) -> None:
    """Make four rows at a time in `tile`; at the end of the block the last row stands in."""
    line, last = zeros(out, 1), len(out) - 1
    for row in range(0, len(out), 4):
        others = min(row + 1, last), min(row + 2, last), min(row + 3, last)
        for column in range(0, out.shape[1], CACHE_LINE // out.itemsize):
            first = second = third = fourth = line
            for i in range(len(mixture)):
                values = load(mixture, i, column, line)
                first = first + entry(block, row, i) * values
                second = second + entry(block, others[0], i) * values
                third = third + entry(block, others[1], i) * values
                fourth = fourth + entry(block, others[2], i) * values
            _store_rows(tile, 0, column, (first, second, third, fourth))
        for i in range(min(4, len(out) - row)):
            for column in range(0, out.shape[1], CACHE_LINE // out.itemsize):
                earlier = load(out, row + i, column, line) if add else line
                store(out, row + i, column, earlier + load(tile, i, column, line))


@subroutine
def _store_rows(block: Array, row: int, column: int, lines: Any) -> None:
    for i in range(len(lines)):
        store(block, row + i, column, lines[i])


@kernel
def _add_column_dots(left: Array, right: Array, metric: Array, dots: Array) -> None:
    line = zeros(left, 1)
    for start in range(0, len(left), _TILE_ROWS):
        for column in range(0, left.shape[1], CACHE_LINE // left.itemsize):
            total = line
            for row in range(start, min(start + _TILE_ROWS, len(left))):
                weighted = metric[row] * load(left, row, column, line)
                total = total + weighted * load(right, row, column, line)
            store(dots, 0, column, load(dots, 0, column, line) + total)


@kernel
def _mix_columns(block: Array, factors: Array, out: Array) -> None:
    line = zeros(block, 1)
    for row in range(len(block)):
        for column in range(0, block.shape[1], CACHE_LINE // block.itemsize):
            added = load(factors, 0, column, line) * load(block, row, column, line)
            kept = load(factors, 1, column, line) * load(out, row, column, line)
            store(out, row, column, added + kept)


@kernel
def _fill_noise(block: Array, first: int, scales: Array, seed: int, start: int, stop: int) -> None:
    for row in range(start, stop):
        key = scramble(seed + row)
        scale = scales[row] * (3**0.5 / 2**31)
        for column in range(np.uint64(first), np.uint64(block.shape[1])):
            block[row, column] = scale * np.int32(scramble(key + column) >> np.uint64(32))
