"""Graphs whose nodes may stand for groups of a larger one's."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.rows import row_sums
from graphspectral.scores.totals import Totals, part_totals


class Level(NamedTuple):
    """A graph whose nodes may stand for groups."""

    graph: Csr
    volumes: Array
    """Each node's weight in the original graph, its inner edges included."""
    degrees: Array
    """Each node's weight to other nodes of this level."""

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.volumes)

    @property
    def inner_weights(self) -> Array:
        """Each node's weight inside itself, with both ends of an edge counted."""
        return np.maximum(self.volumes - self.degrees, 0)

    @property
    def n_entries(self) -> int:
        """The number of edges, each counted from both ends."""
        return len(self.graph.indices)

    @property
    def n_edges(self) -> int:
        """The number of edges, each counted once."""
        return self.n_entries // 2


def finest_level(graph: Csr) -> Level:
    """Return a graph as its own first level."""
    degrees = row_sums(graph)
    return Level(graph, degrees, degrees)


def level_totals(level: Level, labels: Array) -> Totals:
    """Add up the parts of a level."""
    return part_totals(level.graph, level.volumes, labels)
