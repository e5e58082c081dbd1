"""The nodes that are most like a node, or most likely to become its neighbours."""

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array

_THIRD_STEP, _COSINE_POWER = 0.3, 3
_UNREACHED = 1e-9  # leaves the nodes beyond three steps in the order of their cosines
_BATCH_VALUES = 2**22


def best_others(
    vectors: Array, rows: Array, count: int, edges: sp.csr_array | None, sides: Array | None
) -> list[tuple[Array, Array]]:
    """Return for each row the best other rows and their scores: cosines, or with `edges` the
    chances of a new link. Where nodes have `sides`, a link goes to the other one.
    """
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    lengths[lengths == 0] = 1
    found = []
    for batch in np.array_split(rows, 1 + len(rows) * len(vectors) // _BATCH_VALUES):
        scores = (vectors[batch] / lengths[batch, None]) @ vectors.T / lengths
        if edges is not None:
            scores = (_walks(edges, batch) + _UNREACHED) * ((1 + scores) / 2) ** _COSINE_POWER
            scores[edges[batch].nonzero()] = -np.inf
            scores[~vectors[batch].any(axis=1)] = -np.inf  # nothing is known of these
            if sides is not None:
                scores[sides[batch, None] == sides] = -np.inf
        scores[np.arange(len(batch)), batch] = -np.inf
        found += [_highest(own, count) for own in scores]
    return found


def _walks(edges: sp.csr_array, rows: Array) -> Array:
    """Return resource allocation (Zhou, Lü and Zhang, 2009), plus a share of one more step."""
    degrees = abs(edges).sum(axis=1)
    inverse = sp.diags_array(1 / np.where(degrees > 0, degrees, 1))
    second = edges[rows] @ inverse @ edges
    return np.maximum((second + _THIRD_STEP * (second @ inverse) @ edges).toarray(), 0)


def _highest(scores: Array, count: int) -> tuple[Array, Array]:
    least = np.partition(scores, -min(count, len(scores)))[-min(count, len(scores))]
    candidates = np.flatnonzero((scores >= least) & (scores > -np.inf))
    best = candidates[np.argsort(-scores[candidates], kind="stable")[:count]]
    return best, scores[best]
