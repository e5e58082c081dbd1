"""Any matrix, sparse or dense, times a tall block of float32 columns, on all threads."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.linalg.blocks import empty_block, new_block
from graphspectral.linalg.simd import load, store, zeros
from graphspectral.runtime.kernels import kernel
from graphspectral.runtime.threads import in_parallel

_PANEL = 64  # columns, whose sums fill the vector registers
_CHUNK_VALUES = 2**17
_N_SHARES = 8


def row_chunks(points: Any) -> list[slice]:
    """Cut the rows into pieces that fit the cache, by the shape alone, so that results ignore the
    number of threads.
    """
    step = max(_CHUNK_VALUES // max(points.shape[1], 1), 8 * points.shape[1])
    return [slice(start, start + step) for start in range(0, points.shape[0], step)]


def inner_products(left: Array, right: Array) -> Array:
    """Return leftᵀ right, summed in float64."""
    chunks = row_chunks(left if left.shape[1] > right.shape[1] else right)
    shares = [chunks[first::_N_SHARES] for first in range(min(_N_SHARES, len(chunks)))]
    total = np.zeros((left.shape[1], right.shape[1]))
    return sum(
        in_parallel(lambda own: sum((left[at].T @ right[at] for at in own), total), shares), total
    )


def times(matrix: Any, block: Array) -> Array:
    """Return matrix @ block. A sparse matrix is a CSR array of float32."""
    if not sp.issparse(matrix):
        out = np.empty((len(matrix), block.shape[1]), np.result_type(matrix, block))
        in_parallel(lambda rows: np.matmul(matrix[rows], block, out=out[rows]), row_chunks(matrix))
        return out
    width = block.shape[1]
    padded = new_block(len(block), width + -width % _PANEL, np.float32)
    padded[:, :width] = block
    out = empty_block(matrix.shape[0], padded.shape[1], np.float32)
    ends = np.linspace(0, len(out), _N_SHARES + 1).astype(int)
    arrays = (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data,
    )
    in_parallel(lambda i: _multiply(*arrays, padded, out, *ends[i : i + 2]), range(_N_SHARES))
    return out[:, :width]


@kernel
def _multiply(
    indptr: Array, indices: Array, values: Array, block: Array, out: Array, start: int, stop: int
) -> None:
    zero = zeros(block, 4)
    for column in range(0, block.shape[1], _PANEL):
        for row in range(start, stop):
            total = zero
            for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                total = total + values[entry] * load(block, indices[entry], column, zero)
            store(out, row, column, total)
