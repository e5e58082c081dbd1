"""Nested partitions, as a result."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from graphspectral.core.arrays import Array, Nodes
from graphspectral.results.partition import Partition, make_partition
from graphspectral.results.tabular import Tabular
from graphspectral.runtime.errors import check_count, counted, listing

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Hierarchy(Tabular, Sequence[Partition]):
    """A sequence of nested partitions, from the coarsest level to the finest, from `hierarchy`.

    >>> tree = gs.hierarchy(nx.ring_of_cliques(6, 5))
    >>> len(tree.finest), len(tree.cut(2)), tree.linkage.shape
    (6, 2, (5, 4))
    """

    finest: Partition
    linkage: Array
    """A SciPy linkage matrix whose leaves are the finest communities. Two merge at the height
    vol(A) vol(B) / (vol(V) · weight between), which is below 1 where they attract."""
    counts: tuple[int, ...]
    """The number of communities at each level that stands out."""

    @property
    def nodes(self) -> Nodes:
        """The nodes of the graph."""
        return self.finest.nodes

    def cut(self, k: int) -> Partition:
        """Return the partition into k communities that the merges pass through.

        Parameters
        ----------
        k : int
            The number of communities, up to that of the finest level.
        """
        finest, n_leaves = self.finest, self.finest.n_communities
        k = check_count("k", k, n_leaves, "the finest level has no more communities")
        roots = np.arange(2 * n_leaves)
        for merge in range(n_leaves - k - 1, -1, -1):
            roots[self.linkage[merge, :2].astype(int)] = roots[n_leaves + merge]
        owners = np.append(roots[:n_leaves], 2 * n_leaves + np.arange(len(finest) - n_leaves))
        return make_partition(finest.graph, owners[finest.labels], finest.is_stray)

    def to_columns(self) -> dict[str, Array]:
        """Return the labels at each level, called level0, level1, …"""
        return {f"level{i}": level.labels for i, level in enumerate(self)}

    def to_pandas(self) -> "pd.DataFrame":
        """Return `to_columns()`, indexed by node."""
        return self._frame()

    @cached_property
    def _levels(self) -> list[Partition]:
        return [*map(self.cut, self.counts[:-1]), self.finest]

    @overload
    def __getitem__(self, index: int) -> Partition: ...
    @overload
    def __getitem__(self, index: slice) -> list[Partition]: ...
    def __getitem__(self, index: Any) -> Any:
        return self._levels[index]

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        levels = f"{counted(len(self), 'level')} of {listing(self.counts, 8)} communities"
        return f"<Hierarchy: {levels} on {counted(len(self.nodes), 'node')}>"
