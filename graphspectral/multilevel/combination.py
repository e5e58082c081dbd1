"""Choosing among partitions, and mixing them."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.multilevel.grouping import of_groups
from graphspectral.multilevel.levels import Level, level_totals
from graphspectral.multilevel.objectives import Objective, objective_value
from graphspectral.multilevel.refinement import refine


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
