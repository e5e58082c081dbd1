"""Maximizing modularity, with any number of communities."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.components import find_components
from graphspectral.multilevel.coarsening import Level
from graphspectral.multilevel.core_groups import CoreGroups, find_core_groups, refine_core_groups
from graphspectral.multilevel.objectives import modularity_objective
from graphspectral.multilevel.refinement import best_combination, refine, value_of
from graphspectral.runtime.progress import progress
from graphspectral.runtime.threads import in_parallel

_MOST_CYCLES = 30
_LEAST_GAIN = 2e-5
_RESTART_EDGES = 2_000_000
_MOST_RESTARTS = 8


def climb_modularity(
    cores: CoreGroups, resolution: float, rng: np.random.Generator, labels: Array | None = None
) -> Array:
    """Return labels of higher modularity. Without any, each core starts as a community."""
    objective = modularity_objective(resolution, cores.fine.volumes.sum())
    if labels is None and cores.are_nodes:  # a small graph can afford a second cycle
        labels = refine_core_groups(cores, cores.owners, objective, rng)
    return refine_core_groups(cores, cores.owners if labels is None else labels, objective, rng)


def maximize_modularity(level: Level, resolution: float, rng: np.random.Generator) -> Array:
    """Start several times, then refine the best along the others' borders until nothing gains."""
    n_starts = int(np.clip(_RESTART_EDGES // len(level.graph.indices), 2, _MOST_RESTARTS))
    objective = modularity_objective(resolution, level.volumes.sum())

    def start(rng: np.random.Generator) -> Array:
        return climb_modularity(find_core_groups(level, resolution, rng), resolution, rng)

    with progress("modularity") as report:
        starts = in_parallel(start, rng.spawn(n_starts))
        labels = best_combination(level, starts, objective, rng)
        value = value_of(level, labels, objective)
        for cycle in range(_MOST_CYCLES):
            report(0.5 + cycle / _MOST_CYCLES)
            labels, last = refine(level, labels, objective, rng), value
            value = value_of(level, labels, objective)
            if value - last < _LEAST_GAIN * level.volumes.sum():
                break
    return find_components(level.graph, labels).labels
