"""Shrinking a large graph to its core groups, on which the search for communities is quick.

A core group is a set of nodes that two quick searches both put together (Ovelgönne and
Geyer-Schulz, 2013). They run side by side, and where communities are clear they leave few groups.
"""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import renumber
from graphspectral.multilevel.coarsening import Level, contract
from graphspectral.multilevel.grouping import of_groups, overlay, visiting_order
from graphspectral.multilevel.moves import TOLERANCE, improve
from graphspectral.multilevel.objectives import Objective, modularity_objective
from graphspectral.multilevel.refinement import refine
from graphspectral.runtime.threads import in_parallel_seeded

_LEAST_EDGES = 50_000
# One search is finer, so that the cores also serve resolutions above the first.
_FINER = 4


class CoreGroups(NamedTuple):
    """A graph, and the graph of its cores."""

    fine: Level
    coarse: Level
    owners: Array
    """The core of each node."""

    @property
    def are_nodes(self) -> bool:
        """Whether the graph was left as it is."""
        return self.coarse is self.fine

    def of_nodes(self, labels: Array) -> Array:
        """Return for each core the label of one of its nodes."""
        return labels if self.are_nodes else of_groups(labels, self.owners, self.coarse.size)


def single_nodes(level: Level) -> CoreGroups:
    """Return a core for each node."""
    return CoreGroups(level, level, np.arange(level.size, dtype=np.int32))


def find_core_groups(level: Level, resolution: float, rng: np.random.Generator) -> CoreGroups:
    """Return the cores for modularity at about this resolution. A small graph is left as it is."""
    if level.n_edges <= _LEAST_EDGES:
        return single_nodes(level)

    def search(resolution: float, rng: np.random.Generator) -> Array:
        labels = np.arange(level.size, dtype=np.int32)
        objective = modularity_objective(resolution, level.volumes.sum())
        improve(level, labels, objective, visiting_order(level.size, rng), TOLERANCE)
        return labels

    owners = overlay(in_parallel_seeded(search, [resolution, _FINER * resolution], rng))
    return CoreGroups(level, contract(level, owners, int(owners.max()) + 1), owners)


def refine_core_groups(
    cores: CoreGroups, labels: Array, objective: Objective, rng: np.random.Generator
) -> Array:
    """Return better labels for the nodes, without gaps, after a cycle on the cores."""
    labels = refine(cores.coarse, cores.of_nodes(labels), objective, rng)
    return move_nodes(cores, labels[cores.owners], objective, rng)


def move_nodes(
    cores: CoreGroups, labels: Array, objective: Objective, rng: np.random.Generator
) -> Array:
    """Return the labels after nodes, which have so far moved with their cores, have moved alone."""
    if cores.are_nodes:
        return labels
    improve(cores.fine, labels, objective, visiting_order(cores.fine.size, rng))
    return renumber(labels)[0]
