"""Node vectors as a result."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.errors import check_count, counted
from graphspectral.core.immutable import Immutable
from graphspectral.core.names import locate, node_index, positions_by_name

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(Immutable):
    """A vector for each node. Index it by node; `in`, `len` and iteration are about nodes too.

    >>> layout = gs.eigenmap(nx.path_graph("abc"), 1)
    >>> layout["a"].round(3)
    array([-0.707])
    >>> layout.rows(["c", "a"]).round(3).tolist()
    [[0.707], [-0.707]]
    """

    vectors: Array
    """A row a node."""
    nodes: Nodes
    method: str

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return positions_by_name(self.nodes)

    def rows(self, nodes: Iterable[Hashable]) -> Array:
        """Return the vectors of these nodes, in the order asked."""
        return self.vectors[locate(nodes, self._positions)]

    def most_similar(self, node: Hashable, n: int = 10) -> list[tuple[Hashable, float]]:
        """Return the n other nodes with the highest cosine to this one, each with its cosine."""
        (row,) = locate([node], self._positions)
        lengths = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))
        lengths[lengths == 0] = 1
        cosines = self.vectors @ (self.vectors[row] / lengths[row]) / lengths
        ranking = np.argsort(-cosines, kind="stable")
        nearest = ranking[ranking != row][: check_count("n", n)]
        return [(self.nodes[other], float(cosines[other])) for other in nearest]

    def to_pandas(self) -> "pd.DataFrame":
        """Return the vectors, indexed by node, in columns x0, x1, …"""
        import pandas as pd

        columns = [f"x{i}" for i in range(self.vectors.shape[1])]
        return pd.DataFrame(self.vectors, node_index(self.nodes), columns, copy=True)

    def __getitem__(self, node: Hashable) -> Array:
        return self.rows([node])[0]

    def __contains__(self, node: Hashable) -> bool:
        return node in self._positions

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.nodes)

    def __len__(self) -> int:
        return len(self.nodes)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.vectors, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        size = counted(self.vectors.shape[1], "dimension")
        return f"<Embedding: {self.method} of {counted(len(self), 'node')} in {size}>"
