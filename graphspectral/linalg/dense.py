"""LAPACK on the whole matrix, for small graphs and for most of a spectrum."""

import numpy as np
import scipy.linalg

from graphspectral.core.arrays import Array, Csr
from graphspectral.linalg import blocks
from graphspectral.linalg.operator import LEAST_METRIC, Laplacian
from graphspectral.linalg.ritz import Eigenpairs, graded_eigh
from graphspectral.runtime.memory import check_fits
from graphspectral.runtime.threads import interruptibly

_SMALL_SIZE = 160
_QUICK_SIZE = 1000
_NULL_SHIFT = 3.0
"""Moves the null vector above the spectrum, where a tiny eigenvalue cannot mix with it."""


def dense_is_cheaper(operator: Laplacian, width: int) -> bool:
    """Tell whether LAPACK beats iterating on a block of this width."""
    return operator.size <= max(_SMALL_SIZE, 5 * width)


def _least_precise(tol: float) -> float:
    """LAPACK's errors are absolute, so eigenvalues below this share of the largest miss `tol`."""
    return max(1e-6, 1e-14 / tol)


def dense_eigenpairs(operator: Laplacian, k: int, tol: float = 1e-6) -> Eigenpairs[Array]:
    """Return at least the k lowest eigenpairs."""
    size, n_null = operator.size, operator.n_null
    check_fits(40 * size**2, f"{k:,} eigenvectors of {size:,} nodes", "ask for fewer")
    roots = np.sqrt(operator.metric)
    matrix = operator.dense()
    if n_null:
        matrix += np.outer(_NULL_SHIFT * roots, roots)
    tiny = _least_precise(tol)
    values, vectors = _lowest(matrix, k - n_null, tiny)
    count = max(k, n_null + int(np.searchsorted(values, tiny)))
    block = operator.new_block(count, np.float64)
    block[:, :n_null] = 1
    block[:, n_null:count] = vectors[:, : count - n_null] / roots[:, None]
    image = operator.new_block(count, np.float64)
    operator.apply(block, image)
    all_values = blocks.column_dots(block, image, operator.metric)
    if values[0] < tiny:  # those are solved again among themselves, from edge differences
        free, mixture = slice(n_null, count), np.eye(block.shape[1])
        energies = operator.gram(block, image, symmetric=True)[free, free]
        all_values[free], mixture[free, free] = graded_eigh(energies)
        for columns in (block, image):
            operator.combine(columns, mixture, columns)
    operator.subtract_multiples(block, all_values, image)
    residuals = operator.norms(image)
    return Eigenpairs(all_values[:count], block[:, :count], residuals[:count], "dense")


def _lowest(matrix: Array, count: int, tiny: float) -> tuple[Array, Array]:
    """Return the `count` lowest eigenpairs or more, and every one below `tiny`."""
    if len(matrix) > _QUICK_SIZE:
        return interruptibly(lambda: np.linalg.eigh(matrix))
    if 8 * count < len(matrix):
        values, vectors = scipy.linalg.eigh(
            matrix, subset_by_index=(0, count - 1), driver="evx", check_finite=False
        )
        if len(values) == count and values[-1] >= tiny:
            return values, vectors
    return np.linalg.eigh(matrix)


def stacked_eigenpairs(
    stack: Csr, size: int, k: int, normalized: bool, tol: float
) -> tuple[Array, Array, Array, Array]:
    """Solve many connected graphs of one size in one call; their rows lie end to end in `stack`.

    Returns values, vectors and residuals as `Laplacian` scales them, but in the graphs' own
    units, and which graphs have no eigenvalue too small for LAPACK's absolute precision.
    """
    weights: Array = np.zeros((stack.size, size))
    weights[np.repeat(np.arange(stack.size), np.diff(stack.indptr)), stack.indices] = stack.weights
    weights = weights.reshape(-1, size, size)
    degrees = weights.sum(axis=2)
    mass = degrees if normalized else np.ones_like(degrees)
    roots = np.sqrt(mass)[:, :, None]
    matrices = (degrees[:, :, None] * np.eye(size) - weights) / roots / roots.transpose(0, 2, 1)
    values, vectors = np.linalg.eigh(matrices)
    precise = values[:, 1] > _least_precise(tol) * values[:, -1]
    precise &= mass.min(axis=1) > LEAST_METRIC * mass.sum(axis=1)
    values, vectors = values[:, :k], vectors[:, :, :k]
    values[:, 0] = 0
    scales = values[:, -1:, None] + np.finfo(float).tiny  # keeps the squares in range
    errors = (matrices @ vectors - vectors * values[:, None]) / scales
    residuals = np.linalg.norm(errors, axis=1) * scales[:, 0]
    vectors = vectors * (np.sqrt(mass.sum(axis=1))[:, None, None] / roots)
    vectors[:, :, 0] = 1
    return values, vectors, residuals, precise
