"""Shrinking a large graph to its core groups, on which the search for communities is quick.

A core group is a set of nodes that two quick searches both put together (Ovelgönne and
Geyer-Schulz, 2013). They run side by side, and where communities are clear they leave few groups.
"""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.multilevel.coarsening import Level
from graphspectral.multilevel.grouping import overlay, visiting_order
from graphspectral.multilevel.moves import TOLERANCE, improve
from graphspectral.multilevel.objectives import modularity_objective
from graphspectral.runtime.threads import in_parallel_seeded

_LEAST_EDGES = 50_000
# One search is finer, so that the core groups also serve resolutions above the first.
_FINER = 4


def core_groups(level: Level, resolution: float, rng: np.random.Generator) -> Array:
    """Return each node's core group, for about this resolution. A small graph is left as it is."""
    if level.n_edges <= _LEAST_EDGES:
        return np.arange(level.size, dtype=np.int32)

    def search(resolution: float, rng: np.random.Generator) -> Array:
        labels = np.arange(level.size, dtype=np.int32)
        objective = modularity_objective(resolution, level.volumes.sum())
        improve(level, labels, objective, visiting_order(level.size, rng), TOLERANCE)
        return labels

    return overlay(in_parallel_seeded(search, [resolution, _FINER * resolution], rng))
