"""The leading right singular vectors of a wide matrix, by randomized subspace iteration."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.linalg.tall import inner_products, times

_N_ROUNDS = 3


def leading_axes(matrix: Any, count: int, rng: np.random.Generator) -> Array:
    """Return `count` orthonormal columns, or fewer if the matrix has a lower rank.

    scikit-learn's randomized SVD would multiply a sparse matrix on one thread.
    """
    transposed = matrix.T.tocsr() if sp.issparse(matrix) else matrix.T
    axes = rng.random((matrix.shape[1], count), np.float32) - np.float32(0.5)
    for _ in range(_N_ROUNDS):
        image = times(transposed, times(matrix, axes)).astype(float)
        squares, turn = np.linalg.eigh(inner_products(image, image))
        kept = np.flatnonzero(squares > 1e-12 * squares[-1])[::-1]
        axes = times(image, turn[:, kept] / np.sqrt(squares[kept])).astype(np.float32)
    return axes
