"""A block model for rows and columns, with a rate for each pair of groups."""

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import indicator

_N_ROUNDS = 3
_CHUNK_VALUES = 2**22


def refine_blocks(matrix: sp.csr_array, rows: Array, columns: Array, k: int) -> tuple[Array, Array]:
    """Move rows, then columns, to their likeliest groups; then number the column groups so that
    the most weight lies between groups of the same number.
    """
    from scipy.optimize import linear_sum_assignment

    if k * k > _CHUNK_VALUES:  # most rates would rest on no edge at all
        return rows, columns
    for _ in range(_N_ROUNDS):
        rows = _likeliest(matrix @ indicator(columns, k), rows, k)
        columns = _likeliest(sp.csr_array(matrix.T @ indicator(rows, k)), columns, k)
    blocks = (indicator(rows, k).T @ matrix @ indicator(columns, k)).toarray()
    return rows, linear_sum_assignment(blocks.T, maximize=True)[1][columns]


def _likeliest(links: sp.csr_array, labels: Array, k: int) -> Array:
    """Give each row of links the group whose profile explains it best, unless one would empty."""
    profiles = (indicator(labels, k).T @ links).toarray()
    profiles += links.sum(axis=0) / len(labels) + 1e-300  # one average row, so that no rate is 0
    nats = (np.log(profiles) - np.log(profiles.sum(axis=1, keepdims=True))).T.copy()
    step = _CHUNK_VALUES // k
    chunks = (links[first : first + step] @ nats for first in range(0, len(labels), step))
    better = np.concatenate([chunk.argmax(axis=1) for chunk in chunks])
    return better if np.bincount(better, minlength=k).all() else labels
