"""Turning eigenvectors into labels, without k-means."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import indicator
from graphspectral.linalg.tall import row_chunks
from graphspectral.runtime.threads import in_parallel

_MOST_ROTATIONS = 30


def row_scales(vectors: Array, length: float = 1) -> Array:
    """Return what takes each row to one length, or 1 for a row of zeros."""
    return 1 / _shares_of(vectors, length)


def unit_rows(vectors: Array, length: float = 1) -> Array:
    """Return the rows scaled to one length; a row of zeros stays."""
    return vectors / _shares_of(vectors, length)[:, None]


def _shares_of(vectors: Array, length: float) -> Array:
    shares = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)) / length
    return np.where(shares > 0, shares, 1)


def pivoted_qr(vectors: Array, k: int) -> Array:
    """Label rows by the k most independent ones (Damle, Minden and Ying, 2019)."""
    return _strongest_axis(vectors, _pivot_rotation(vectors, k))


def discretize(vectors: Array, k: int) -> Array:
    """Rotate unit rows as near to the axes as they go (Yu and Shi, 2003)."""
    rows = unit_rows(vectors)
    rotation, last_fit = _pivot_rotation(vectors, k), 0.0
    for _ in range(_MOST_ROTATIONS):
        labels = _strongest_axis(rows, rotation)
        sums = indicator(labels, k).T.astype(rows.dtype) @ rows
        left, strengths, right = np.linalg.svd(sums.T, full_matrices=False)
        rotation = left @ right
        if strengths.sum() <= last_fit * (1 + 1e-4):
            break
        last_fit = strengths.sum()
    return labels


def _pivot_rotation(vectors: Array, k: int) -> Array:
    """Return the orthogonal axes nearest to the rows that column-pivoted QR picks."""
    left_over = np.einsum("ij,ij->i", vectors, vectors, dtype=float)
    axes = np.zeros((k, vectors.shape[1]), vectors.dtype)
    pivots = []
    for axis in axes:
        pivots.append(int(left_over.argmax()))
        axis[:] = vectors[pivots[-1]] - axes.T @ (axes @ vectors[pivots[-1]])
        axis /= np.linalg.norm(axis) or 1
        left_over -= (vectors @ axis) ** 2
    left, _, right = np.linalg.svd(vectors[pivots].T, full_matrices=False)
    return left @ right


def _strongest_axis(vectors: Array, rotation: Array) -> Array:
    chunks = in_parallel(
        lambda rows: (vectors[rows] @ rotation).argmax(axis=1), row_chunks(vectors)
    )
    return np.concatenate(chunks)
