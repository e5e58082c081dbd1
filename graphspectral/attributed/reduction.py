"""The leading right singular vectors of a wide matrix, by randomized subspace iteration."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.runtime.threads import in_parallel

_N_ROUNDS, _N_SPARE, _N_PIECES = 4, 16, 4
_DENSE_SHARE = 0.04  # with more entries than this, BLAS outruns a sparse product


def leading_axes(matrix: Any, count: int, rng: np.random.Generator) -> Array:
    """Return `count` orthonormal columns, or fewer if the matrix has a lower rank.

    scikit-learn's randomized SVD would multiply a sparse matrix on one thread.
    """
    n_rows, n_columns = matrix.shape
    if sp.issparse(matrix) and matrix.nnz > _DENSE_SHARE * n_rows * n_columns:
        matrix = matrix.toarray()
    pieces = [matrix[first::_N_PIECES] for first in range(_N_PIECES)]
    axes = rng.standard_normal((n_columns, count + _N_SPARE), np.float32)

    def product(piece: Any) -> Array:
        return np.asarray(piece.T @ (piece @ axes))

    for _ in range(_N_ROUNDS):
        image = np.sum(in_parallel(product, pieces), axis=0, dtype=float)
        squares, turn = np.linalg.eigh(image.T @ image)
        kept = np.flatnonzero(squares > 1e-12 * squares[-1])[::-1]
        axes = (image @ (turn[:, kept] / np.sqrt(squares[kept]))).astype(np.float32)
    return np.ascontiguousarray(axes[:, :count])
