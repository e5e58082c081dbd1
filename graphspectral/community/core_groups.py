"""Shrinking a large graph to its core groups, on which the search for communities is quick.

A core group is a set of nodes that two quick searches both put together (Ovelgönne and
Geyer-Schulz, 2013). The second visits only the groups of the first that could hide a border.
"""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import renumber
from graphspectral.linalg.lanczos import second_pairs
from graphspectral.linalg.operator import REGULARIZATION
from graphspectral.multilevel.batches import visiting_order
from graphspectral.multilevel.grouping import overlay
from graphspectral.multilevel.levels import Level, level_totals
from graphspectral.multilevel.moves import TOLERANCE, improve
from graphspectral.multilevel.objectives import modularity_objective

_MOST_NODES, _MOST_EDGES = 4000, 50_000  # of a graph that is searched as it is
# The first search is finer, so that the core groups also serve resolutions above the one given.
FINER = 4
_LEAST_TIGHT, _LEAST_LOOSE = 6, 16  # nodes in a group that could hide a border
_LANCZOS_STEPS = 7
_MOST_PLAIN_VALUE = 0.75  # two communities that grew together have an eigenvalue near 1


def core_groups(level: Level, resolution: float, rng: np.random.Generator) -> Array:
    """Return each node's core group, for about this resolution. A small graph is left as it is."""
    labels = np.arange(level.size, dtype=np.int32)
    if level.size <= _MOST_NODES and level.n_edges <= _MOST_EDGES:
        return labels
    objective = modularity_objective(resolution, level.volumes.sum())
    finer = objective._replace(resolution=FINER * objective.resolution)
    improve(level, labels, finer, visiting_order(level.size, rng), TOLERANCE)
    labels, count = renumber(labels)
    is_doubted, sides = _doubts(level, labels, is_signed=not resolution)
    if not is_doubted.any():
        return labels
    is_free, order = is_doubted.take(labels), visiting_order(level.size, rng)
    again = np.where(is_free, count + is_free.cumsum(dtype=np.int32), labels)
    improve(level, again, objective, order[is_free.take(order)], TOLERANCE)
    labels[is_free] = count + overlay([2 * labels[is_free] + sides[is_free], again[is_free]])
    return renumber(labels)[0]


def _doubts(level: Level, labels: Array, is_signed: bool) -> tuple[Array, Array]:
    """Mark the groups that could hide a border, and the nodes on one side of the likeliest.

    A loose group may be chance. A tight one, which keeps most of its weight inside, is a community
    or several that grew together; its eigenvalue tells which, far sooner than a search would.
    """
    sizes, volumes, cuts = level_totals(level, labels)
    is_tight = (sizes >= _LEAST_TIGHT) & (2 * cuts < volumes) & (not is_signed)
    is_doubted = sizes >= (_LEAST_TIGHT if is_signed else _LEAST_LOOSE)
    if not is_tight.any():
        return is_doubted, np.zeros(level.size, bool)
    blocks = np.where(is_tight, is_tight.cumsum(dtype=np.int32) - 1, -1).take(labels)
    values, entries = second_pairs(level.graph, blocks, REGULARIZATION, _LANCZOS_STEPS)
    is_doubted[is_tight] = values > _MOST_PLAIN_VALUE
    return is_doubted, entries > 0
