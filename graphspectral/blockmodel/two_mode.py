"""Refining row and column groups under a block model with a rate for each pair of groups."""

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import indicator

_N_ROUNDS = 3


def refine_blocks(matrix: sp.csr_array, rows: Array, columns: Array, k: int) -> tuple[Array, Array]:
    """Move rows, then columns, to their likeliest groups; then number the column groups so that
    the most weight lies between groups of the same number.
    """
    from scipy.optimize import linear_sum_assignment

    for _ in range(_N_ROUNDS):
        rows = _likeliest(matrix @ indicator(columns, k).toarray(), rows, k)
        columns = _likeliest(matrix.T @ indicator(rows, k).toarray(), columns, k)
    blocks = (indicator(rows, k).T @ matrix @ indicator(columns, k)).toarray()
    return rows, linear_sum_assignment(blocks.T, maximize=True)[1][columns]


def _likeliest(links: Array, labels: Array, k: int) -> Array:
    """Give each row of links the group whose profile explains it best, unless one would empty."""
    profiles = indicator(labels, k).T @ links
    profiles += links.sum(axis=0) / len(links) + 1e-300  # one average row, so that no rate is 0
    better = (links @ np.log(profiles / profiles.sum(axis=1, keepdims=True)).T).argmax(axis=1)
    return better if np.bincount(better, minlength=k).all() else labels
