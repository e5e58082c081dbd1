"""Dense work on tall blocks of vectors, a cache-sized chunk of rows at a time."""

from itertools import pairwise
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.simd import CACHE_LINE, load, store, zeros
from graphspectral.runtime.kernels import kernel, scramble
from graphspectral.runtime.threads import in_parallel

_CHUNK_VALUES = 2**17
_TILE_ROWS = 128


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


def row_chunks(block: Array) -> list[slice]:
    """Cut the rows by the block's shape alone, so that sums ignore the number of threads."""
    n_rows, width = block.shape
    step = _TILE_ROWS * max(_CHUNK_VALUES // _TILE_ROWS // max(width, 1), width // 16, 1)
    tiled = n_rows - n_rows % _TILE_ROWS if n_rows > step else 0
    return [
        slice(*ends)
        for ends in pairwise([*range(0, tiled, step), tiled, n_rows])
        if ends[0] < ends[1]
    ]


def _tiles(*chunks: Array) -> list[Array]:
    """View chunks as stacks of small matrices, which OpenBLAS multiplies without repacking."""
    n_tiles, rest = divmod(len(chunks[0]), _TILE_ROWS)
    if rest or max(chunk.shape[1] for chunk in chunks) > _TILE_ROWS:
        return [chunk[None] for chunk in chunks]
    return [chunk.reshape(n_tiles, _TILE_ROWS, chunk.shape[1]) for chunk in chunks]


def copy_columns(source: Array, out: Array) -> None:
    """Copy a block into the first columns of another."""
    width = source.shape[1]
    in_parallel(lambda rows: np.copyto(out[rows, :width], source[rows]), row_chunks(out))


def gram(left: Array, right: Array, metric: Array) -> Array:
    """Return leftᵀ diag(metric) right, adding the chunks in float64. `right` is a whole block."""

    def chunk_gram(rows: slice) -> Array:
        weighted = np.zeros_like(right[rows])
        add_scaled_rows(right[rows], metric[rows], weighted)
        first, second = _tiles(left[rows], weighted)
        return (first.transpose(0, 2, 1) @ second).sum(axis=0)

    return np.array(in_parallel(chunk_gram, row_chunks(right))).sum(axis=0, dtype=np.float64)


def combine(block: Array, mixture: Array, out: Array, add: bool = False) -> None:
    """Set out to block @ mixture, or add that to it. `out` may be `block`."""
    mixture = np.ascontiguousarray(mixture, block.dtype)

    def combine_chunk(rows: slice) -> None:
        source, target = _tiles(block[rows], out[rows])
        if add:
            target += source @ mixture
        else:
            np.matmul(source, mixture, out=target)

    in_parallel(combine_chunk, row_chunks(out))


def column_dots(left: Array, right: Array, metric: Array) -> Array:
    """Return the diagonal of `gram`, for two whole blocks."""

    def chunk_dots(rows: slice) -> Array:
        dots = np.empty((1, left.shape[1]), left.dtype)
        _column_dots(left[rows], right[rows], metric[rows], dots)
        return dots[0]

    return np.asarray(np.sum(in_parallel(chunk_dots, row_chunks(left)), axis=0, dtype=np.float64))


def mix_columns(block: Array, scales: Any, out: Array, keeps: Any) -> None:
    """Set out to scales · block + keeps · out, given a number or one for each column."""
    factors = np.empty((2, block.shape[1]), block.dtype)
    factors[0], factors[1] = scales, keeps
    in_parallel(lambda rows: _mix_columns(block[rows], factors, out[rows]), row_chunks(out))


def randomize(block: Array, first: int, scales: Array, seed: int) -> None:
    """Fill the columns from `first` on with noise of deviation scales[row], set by position."""
    in_parallel(
        lambda rows: _fill_noise(block, first, scales, seed, rows.start, rows.stop),
        row_chunks(block),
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
def _column_dots(left: Array, right: Array, metric: Array, dots: Array) -> None:
    line = zeros(left, 1)
    for column in range(0, left.shape[1], CACHE_LINE // left.itemsize):
        total = line
        for row in range(len(left)):
            weighted = metric[row] * load(left, row, column, line)
            total = total + weighted * load(right, row, column, line)
        store(dots, 0, column, total)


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
