"""The convention that makes an eigenvector unique."""

import numpy as np

from graphspectral.core.arrays import Array


def fix_signs(vectors: Array) -> None:
    """Make the first clearly nonzero entry of each column negative, in place."""
    if len(vectors):
        squares = np.einsum("ij,ij->j", vectors, vectors) / len(vectors)
        vectors *= orienting_signs([first_clear_entries(vectors, squares)]).astype(vectors.dtype)
        vectors += 0.0  # turns -0.0 into 0.0


def first_clear_entries(rows: Array, mean_squares: Array) -> Array:
    """Return each column's first entry in these rows that stands out from noise, or 0."""
    noise, head = 1e-3 * np.sqrt(mean_squares), 64
    while head < len(rows) and not (abs(rows[:head]) > noise).any(axis=0).all():
        head *= 16
    is_clear = abs(rows[:head]) > noise
    return rows[is_clear.argmax(axis=0), np.arange(len(noise))] * is_clear.any(axis=0)


def orienting_signs(pieces: list[Array]) -> Array:
    """Return ±1 for each column, given the first clear entries of each run of its rows."""
    entries = np.array(pieces)
    firsts = entries[(entries != 0).argmax(axis=0), np.arange(entries.shape[1])]
    return np.where(firsts > 0, -1, 1)
