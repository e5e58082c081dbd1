"""When a Ritz value may be taken for an eigenvalue.

A small residual proves that an eigenvalue is near, and not that none was skipped. That follows
from the filter: a block that began at random holds every eigenvector which has outgrown the rest.
"""

from collections.abc import Callable

import numpy as np

from graphspectral.core.arrays import Array

# The e-folds by which a vector must outgrow the block's top for the gap between them to count.
_SEPARATION = 4.0
# For the chance in how much of an eigenvector the random block began with.
_MARGIN = 3.0
_ROUNDING = 1e-14


def excess_residuals(
    points: Array,
    residuals: Array,
    allowed: Array,
    growth: Callable[[Array], Array],
    dilution: float,
) -> Array:
    """Return by what factor the first residuals are too large for the `allowed` errors.

    `growth` gives the e-folds gained at any points, and `dilution` is the number of nodes for
    each column of the block. Either of two bounds will do.
    """
    wanted = points[: len(allowed)]
    gains = growth(np.concatenate([wanted - allowed, wanted, points[-1:]]))
    below, own = gains[:-1].reshape(2, -1)
    separation = min(_SEPARATION, -np.log((allowed / np.maximum(abs(wanted), allowed)).min()))
    across_gap = np.maximum(
        np.sqrt(_gap_errors(points, residuals, len(wanted)) / allowed),
        np.exp(separation - (own - gains[-1])),
    )
    # Inside a cluster there is no gap. But an eigenvector lower by `allowed` would have grown to
    # a known share of the vector, and would show in its residual.
    shown = np.maximum(residuals[: len(wanted)] - _ROUNDING * abs(wanted), 0)
    in_cluster = shown / allowed * _MARGIN * np.sqrt(dilution) * np.exp(own - below)
    return np.asarray(np.minimum(across_gap, in_cluster))


def _gap_errors(points: Array, residuals: Array, count: int) -> Array:
    """Bound the first errors by residual² / gap, where the gap ends at the highest point that the
    block has resolved. These are Lehmann's bounds, to second order.
    """
    gaps = np.maximum((points - residuals).max() - points, residuals)
    errors = residuals * residuals / np.maximum(gaps, 1e-300)
    # A value that is still falling may pass those below it, and near ones push each other down.
    lowest = np.sort(points - errors)[:count]
    own = np.maximum(errors[:count], points[:count] - lowest)
    couplings = np.sqrt(own[:, None] * errors)
    distances = np.maximum(abs(points - points[:count, None]), couplings)
    pushes = np.triu(couplings * couplings / np.maximum(distances, 1e-300), 1)
    return np.asarray(2 * own + pushes.sum(axis=1))
