"""Maximizing modularity, with any number of communities."""

from functools import partial

import numpy as np

from graphspectral.community.core_groups import core_groups
from graphspectral.core.arrays import Array
from graphspectral.core.numbering import renumber
from graphspectral.core.pieces import connected_pieces
from graphspectral.multilevel.batches import visiting_order
from graphspectral.multilevel.coarsening import contract
from graphspectral.multilevel.combination import best_combination, value_of
from graphspectral.multilevel.levels import Level
from graphspectral.multilevel.moves import improve
from graphspectral.multilevel.objectives import modularity_objective
from graphspectral.multilevel.refinement import refine
from graphspectral.runtime.progress import progress
from graphspectral.runtime.threads import in_parallel

_MOST_CYCLES = 30
_LEAST_GAIN = 2e-5
_RESTART_EDGES = 2_000_000
_MOST_RESTARTS = 8


def climb_modularity(
    level: Level, resolution: float, rng: np.random.Generator, labels: Array | None = None
) -> Array:
    """Return labels after two cycles, from those given or from single nodes."""
    objective = modularity_objective(resolution, level.volumes.sum())
    labels = np.arange(level.size) if labels is None else labels
    return refine(level, refine(level, labels, objective, rng), objective, rng)


def search_modularity(level: Level, resolution: float, rng: np.random.Generator) -> Array:
    """Climb once; on a large graph, on its core groups, after which single nodes move."""
    owners = core_groups(level, resolution, rng)
    if (count := int(owners.max()) + 1) == level.size:
        return climb_modularity(level, resolution, rng)
    objective = modularity_objective(resolution, level.volumes.sum())
    labels = refine(contract(level, owners, count), np.arange(count), objective, rng)[owners]
    improve(level, labels, objective, visiting_order(level.size, rng))
    return renumber(labels)[0]


def maximize_modularity(level: Level, resolution: float, rng: np.random.Generator) -> Array:
    """Start several times, then refine the best along the others' borders until nothing gains."""
    n_starts = int(np.clip(_RESTART_EDGES // len(level.graph.indices), 2, _MOST_RESTARTS))
    objective = modularity_objective(resolution, level.volumes.sum())
    with progress("modularity") as report:
        starts = in_parallel(partial(search_modularity, level, resolution), rng.spawn(n_starts))
        labels = best_combination(level, starts, objective, rng)
        value = value_of(level, labels, objective)
        for cycle in range(_MOST_CYCLES):
            report(0.5 + cycle / _MOST_CYCLES)
            labels, last = refine(level, labels, objective, rng), value
            value = value_of(level, labels, objective)
            if value - last < _LEAST_GAIN * level.volumes.sum():
                break
    return connected_pieces(level.graph, labels)
