"""Merging or splitting whole parts until there are k."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import renumber
from graphspectral.multilevel.coarsening import Level, contract
from graphspectral.multilevel.grouping import overlay
from graphspectral.multilevel.objectives import Objective, joining_gain, modularity_objective
from graphspectral.runtime.kernels import kernel

_SHARE_PER_ROUND = 6


def exactly_k(
    level: Level, labels: Array, pieces: Array | None, k: int, objective: Objective | None = None
) -> Array:
    """Return k non-empty parts, after cutting the labels along the borders of `pieces`.

    Parts are merged for the objective, modularity by default. A missing part starts as one node,
    from which refinement can grow it.
    """
    if pieces is not None and pieces.any():
        labels = overlay([pieces, labels])
    labels, n_parts = renumber(labels)
    if n_parts > k:
        objective = objective or modularity_objective(1, level.volumes.sum())
        return merge_down(level, labels, objective, k)
    return fill_up(labels, k, level.volumes)


def fill_up(labels: Array, k: int, priorities: Array | None = None) -> Array:
    """Close the gaps in at most k labels, and give each missing one to a single node."""
    labels, n_parts = renumber(labels)
    if n_parts < k:
        spare = np.ones(len(labels), bool)
        spare[np.unique(labels, return_index=True)[1]] = False
        ranking = np.arange(len(labels))
        if priorities is not None:
            ranking = np.argsort(-priorities, kind="stable")
        labels[ranking[spare[ranking]][: k - n_parts]] = np.arange(n_parts, k)
    return labels


def merge_down(level: Level, labels: Array, objective: Objective, k: int) -> Array:
    """Merge neighbouring parts, the best merges first. The graph has at most k components."""
    labels, n_parts = renumber(labels)
    groups, merged = labels, np.arange(n_parts, dtype=np.int32)
    while n_parts > k:
        level = contract(level, groups, n_parts)
        gains, partners = np.full(n_parts, -np.inf), np.arange(n_parts, dtype=np.int32)
        _best_merges(level, objective, gains, partners)
        groups = np.arange(n_parts, dtype=np.int32)
        # Gains go stale as parts merge, so each round takes only a share of what is left.
        quota = 1 + (n_parts - k - 1) // _SHARE_PER_ROUND
        ranking = np.argsort(-gains, kind="stable")[: 2 * quota]
        _apply_merges(ranking, partners, quota, groups, np.zeros(n_parts, bool))
        groups, n_parts = renumber(groups)
        merged = groups[merged]
    return merged[labels]


@kernel
def _best_merges(level: Level, objective: Objective, gains: Array, partners: Array) -> None:
    """For each part, find the best neighbour to join among those with no less volume."""
    (indptr, indices, weights), volumes, cuts = level
    for part in range(len(gains)):
        alone = joining_gain(objective, 0.0, cuts[part], volumes[part], 0.0, 0.0)
        for edge in range(indptr[part], indptr[part + 1]):
            other = indices[edge]
            link = weights[edge]
            gain = joining_gain(
                objective, link, cuts[part], volumes[part], cuts[other], volumes[other]
            )
            if volumes[other] >= volumes[part] and not gain - alone <= gains[part]:
                gains[part], partners[part] = gain - alone, other


@kernel
def _apply_merges(
    ranking: Array, partners: Array, quota: int, groups: Array, is_host: Array
) -> None:
    """Merge without chains: a part that has joined another takes none in, and the reverse."""
    for part in ranking:
        partner = partners[part]
        if quota and partner != part and not is_host[part] and groups[partner] == partner:
            groups[part], is_host[partner] = partner, True
            quota -= 1
