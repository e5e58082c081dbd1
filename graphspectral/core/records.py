"""A graph's edges as its source listed them, kept so that writing it again loses nothing."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.immutable import Immutable
from graphspectral.core.names import take


@dataclass(frozen=True, eq=False, repr=False)
class EdgeRecords(Immutable):
    """A row for each edge, repeats and self-loops included. No algorithm looks at these."""

    sources: Array
    targets: Array
    weights: Array
    undirected: Array
    columns: Mapping[Hashable, list[Any]]
    """The other attributes, with None where an edge has no value."""

    def selected(self, is_kept: Array) -> EdgeRecords:
        """Return the marked rows."""
        rows = np.flatnonzero(is_kept)
        arrays = (x[rows] for x in (self.sources, self.targets, self.weights, self.undirected))
        sources, targets, weights, undirected = arrays
        columns = {name: list(take(values, rows)) for name, values in self.columns.items()}
        return EdgeRecords(sources, targets, weights, undirected, columns)

    def renumbered(self, new_rows: Array) -> EdgeRecords:
        """Return the edges between the nodes' new positions; those of a node with -1 are gone."""
        moved = replace(self, sources=new_rows[self.sources], targets=new_rows[self.targets])
        is_kept = np.minimum(moved.sources, moved.targets) >= 0
        return moved if is_kept.all() else moved.selected(is_kept)

    def extended(self, sources: Array, targets: Array, weights: Array) -> EdgeRecords:
        """Return these and further undirected edges, which have no attributes."""
        return EdgeRecords(
            np.append(self.sources, sources),
            np.append(self.targets, targets),
            np.append(self.weights, weights),
            np.append(self.undirected, np.ones(len(sources), bool)),
            {name: values + [None] * len(sources) for name, values in self.columns.items()},
        )
