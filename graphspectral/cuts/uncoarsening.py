"""Carrying cuts of a coarse graph back to the full one."""

from collections.abc import Callable

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import renumber
from graphspectral.multilevel.coarsening import contract
from graphspectral.multilevel.combination import best_combination
from graphspectral.multilevel.grouping import of_groups, overlay
from graphspectral.multilevel.levels import Level
from graphspectral.multilevel.objectives import Objective
from graphspectral.multilevel.refinement import refine
from graphspectral.scores.totals import outward_weights

PATIENCE = 30
"""How often a chain of moves may lose."""
_BAND_WIDTH = 2


def carried_back(
    level: Level,
    steps: list[tuple[Level, Array]],
    labels: Array,
    goal: Callable[[Level, Array], Objective],
    rng: np.random.Generator,
) -> Array:
    """Undo the steps that coarsened a level, and move nodes along the borders after each."""
    finer = [level, *(coarser for coarser, _ in steps)]
    for depth in reversed(range(len(steps))):
        level, labels = finer[depth], labels.take(steps[depth][1])
        labels = refine(level, labels, goal(level, labels), rng, patience=PATIENCE, is_rough=True)
    return labels


def best_near_borders(
    level: Level, candidates: list[Array], objective: Objective, rng: np.random.Generator
) -> Array:
    """Refine one cut, or combine several, on the band around their borders. Beyond it, each part
    is a single node.
    """
    common = overlay(candidates)
    is_near = outward_weights(level.graph, common) > 0
    for _ in range(_BAND_WIDTH - 1):
        is_near |= outward_weights(level.graph, is_near) > 0
    groups, count = renumber(np.where(is_near, common.max() + is_near.cumsum(), common))
    band, starts = contract(level, groups, count), [of_groups(c, groups, count) for c in candidates]
    if len(starts) == 1:
        return refine(band, starts[0], objective, rng, patience=PATIENCE).take(groups)
    return best_combination(band, starts, objective, rng, PATIENCE).take(groups)
