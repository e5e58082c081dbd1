"""Merging or splitting whole parts until there are k."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import renumber
from graphspectral.multilevel.agglomeration import agglomerate
from graphspectral.multilevel.coarsening import contract
from graphspectral.multilevel.grouping import overlay
from graphspectral.multilevel.levels import Level
from graphspectral.multilevel.objectives import Objective


def exactly_k(
    level: Level, labels: Array, pieces: Array | None, k: int, objective: Objective | None
) -> Array:
    """Return k non-empty parts, after cutting the labels along the borders of `pieces`.

    Neighbours are merged for the objective, or by affinity. A missing part starts as one node,
    from which refinement can grow it.
    """
    if pieces is not None and pieces.any():
        labels = overlay([pieces, labels])
    labels, n_parts = renumber(labels)
    if n_parts > k:
        return agglomerate(contract(level, labels, n_parts), objective, k).labels(n_parts)[labels]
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
        chosen = ranking[spare[ranking]]
        labels[chosen[: k - n_parts]] = np.arange(n_parts, k)
    return labels
