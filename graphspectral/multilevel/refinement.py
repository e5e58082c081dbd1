"""Refining a partition at every scale, for any objective.

A cycle groups nodes within their parts, contracts the groups and moves them as wholes, level after
level, and moves nodes again on the way back. From single nodes, with modularity, that is close to
the Leiden method (Traag, Waltman and van Eck, 2019).
"""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import renumber
from graphspectral.multilevel.coarsening import Level, contract, level_totals
from graphspectral.multilevel.fiduccia_mattheyses import improve_by_chains
from graphspectral.multilevel.grouping import (
    LEAST_SHRINKING,
    group_nodes,
    of_groups,
    overlay,
    visiting_order,
)
from graphspectral.multilevel.moves import TOLERANCE, improve
from graphspectral.multilevel.objectives import Objective, objective_value


def refine(
    level: Level,
    labels: Array,
    objective: Objective,
    rng: np.random.Generator,
    *,
    patience: int = 0,
    boundaries: Array | None = None,
) -> Array:
    """Return better labels, without gaps, after one cycle.

    At first no group crosses the `boundaries`, another partition's, so that those stay available.
    """
    labels = labels.astype(np.int32)
    resolution, descent = None if objective.is_cut else objective.resolution, []

    def move_nodes(level: Level, labels: Array, order: Array, tolerance: float) -> None:
        if patience:
            improve_by_chains(level, labels, objective, order, patience)
        else:
            improve(level, labels, objective, order, tolerance)

    while True:
        order = visiting_order(level.size, rng)
        move_nodes(level, labels, order, TOLERANCE)
        if not objective.keeps_parts:
            labels = renumber(labels)[0]
        constraints = overlay([labels] if boundaries is None else [labels, boundaries])
        groups, n_groups = group_nodes(level, order, constraints, resolution)
        if n_groups > LEAST_SHRINKING * level.size:
            if boundaries is not None:
                boundaries = None
                continue
            groups, n_groups = renumber(labels)
            if objective.keeps_parts or n_groups == level.size:
                break
        descent.append((level, groups, order, labels))
        level, labels = contract(level, groups, n_groups), of_groups(labels, groups, n_groups)
        boundaries = None if boundaries is None else of_groups(boundaries, groups, n_groups)
    for level, groups, order, earlier in reversed(descent):
        labels = labels.take(groups)
        if not patience or (labels != earlier).any():
            move_nodes(level, labels, order, 0)
    return renumber(labels)[0]


def best_combination(
    level: Level,
    candidates: list[Array],
    objective: Objective,
    rng: np.random.Generator,
    patience: int = 0,
) -> Array:
    """Refine the best candidate along the borders of each of the others."""
    labels, *others = sorted(candidates, key=lambda labels: -value_of(level, labels, objective))
    for other in others:
        if not _same_parts(labels, other):
            labels = refine(level, labels, objective, rng, patience=patience, boundaries=other)
    return labels


def _same_parts(labels: Array, other: Array) -> bool:
    count = labels.max() + 1
    if other.max() + 1 != count:
        return False
    return np.array_equal(of_groups(other, labels, count)[labels], other)


def value_of(level: Level, labels: Array, objective: Objective) -> float:
    """Return what refinement maximizes."""
    totals = level_totals(level, labels)
    return objective_value(objective, totals.cuts, totals.volumes)
