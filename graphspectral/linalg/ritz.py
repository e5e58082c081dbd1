"""The best eigenpairs within a block of vectors."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from graphspectral.core.arrays import Array
from graphspectral.linalg.protocols import Block, Operator

ABSOLUTE_TOLERANCE = 1e-19
"""Eigenvalue errors below this count as none. Operators are scaled to a spectrum of about 1."""
_GRADE = 1e-2  # eigenvalues below this share of the largest are solved again among themselves
_MOST_PASSES = 6


@dataclass
class Eigenpairs[AnyBlock: Block]:
    """Approximate eigenpairs in ascending order, the null vector included."""

    values: Array
    vectors: AnyBlock
    residuals: Array
    solver: str = ""
    n_iterations: int = 0


def graded_eigh(matrix: Array) -> tuple[Array, Array]:
    """Solve a small symmetric problem, keeping the digits of eigenvalues far below the largest."""
    values, vectors = np.linalg.eigh(matrix)
    n_small = np.searchsorted(values, _GRADE * abs(values).max())
    if 0 < n_small < len(values):
        small = vectors[:, :n_small]
        values[:n_small], rotation = graded_eigh(small.T @ matrix @ small)
        vectors[:, :n_small] = small @ rotation
    return values, vectors


def rayleigh_ritz[AnyBlock: Block](
    operator: Operator[AnyBlock], block: AnyBlock, rng: np.random.Generator
) -> Eigenpairs[AnyBlock]:
    """Turn the block, in place, into the Ritz vectors of its span. A null vector stays first."""
    values, residuals = ritz_residuals(operator, block, rng)
    return Eigenpairs(values, block, operator.norms(residuals))


def ritz_residuals[AnyBlock: Block](
    operator: Operator[AnyBlock], block: AnyBlock, rng: np.random.Generator
) -> tuple[Array, AnyBlock]:
    """Do as `rayleigh_ritz`, and return the values and the block of residual vectors."""
    mixture = _orthonormalizer(operator, block, rng)
    image = operator.new_block(block.shape[1], block.dtype)
    operator.apply(block, image)
    energies = operator.gram(block, image, symmetric=True)
    free = mixture[:, operator.n_null :]
    values = np.zeros(block.shape[1])
    values[operator.n_null :], rotation = graded_eigh(free.T @ energies @ free)
    free[:] = free @ rotation
    operator.combine(block, mixture, block)
    operator.combine(image, mixture, image)
    operator.subtract_multiples(block, values, image)
    return values, image


def orthonormalize[AnyBlock: Block](
    operator: Operator[AnyBlock], block: AnyBlock, rng: np.random.Generator
) -> None:
    """Make each column orthogonal to the earlier ones, and of unit length."""
    operator.combine(block, _orthonormalizer(operator, block, rng), block)


def _orthonormalizer[AnyBlock: Block](
    operator: Operator[AnyBlock], block: AnyBlock, rng: np.random.Generator
) -> Array:
    """Return the triangular matrix that makes the block orthonormal.

    A block too ill-conditioned for its precision is first mended in place, by shifted Cholesky
    steps. Those keep the early columns, which are the accurate ones, apart from the later.
    """
    epsilon, width = float(np.finfo(block.dtype).eps), block.shape[1]
    for attempt in range(_MOST_PASSES):
        overlaps = operator.gram(block, block, symmetric=True)
        lengths = np.sqrt(np.maximum(overlaps.diagonal(), np.finfo(float).tiny))
        overlaps /= np.outer(lengths, lengths)
        factor, failed = dpotrf(overlaps)
        if not failed:
            inverse = dtrtri(factor)[0]
            if abs(inverse).max() < 10 or attempt == _MOST_PASSES - 1:
                break
        factor, _ = dpotrf(overlaps + 10 * width * epsilon * np.eye(width))
        inverse = dtrtri(factor)[0]
        operator.combine(block, inverse / lengths[:, None], block)
        if failed and attempt >= 2:  # not even rounding noise is left of this column
            operator.randomize(block, failed - 1, rng)
    return inverse / lengths[:, None]
