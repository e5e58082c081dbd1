"""Eigenpairs as results."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.graph import Graph
from graphspectral.results.partition import Partition, make_partition
from graphspectral.results.tabular import Tabular
from graphspectral.rounding.sweep import split_at, sweep_profile
from graphspectral.runtime.errors import counted

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Spectrum(Tabular):
    """The smallest eigenpairs of a Laplacian, from `spectrum`.

    >>> gs.spectrum(nx.path_graph(3), 2)
    <Spectrum: 2 eigenvalues of the symmetric Laplacian of 3 nodes: 0, 1 (dense)>
    """

    values: Array
    """The eigenvalues, ascending."""
    vectors: Array
    """A unit eigenvector in each column, and a row a node."""
    residuals: Array
    """‖L x − λ x‖ for each pair; for the random walk, that of its symmetric twin."""
    nodes: Nodes
    kind: str
    solver: str
    """The method that finished the largest component; "components" if none was needed."""
    n_iterations: int
    """The times that a block of vectors was multiplied by the Laplacian or by its inverse."""

    def to_columns(self) -> dict[str, Array]:
        """Return the vectors, called v0, v1, …"""
        return {f"v{i}": column for i, column in enumerate(self.vectors.T)}

    def to_pandas(self) -> "pd.DataFrame":
        """Return `to_columns()`, indexed by node."""
        return self._frame()

    def _preview(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame({"eigenvalue": self.values, "residual": self.residuals})

    def __repr__(self) -> str:
        shown = [f"{value:.4g}" for value in self.values[:6]] + ["…"] * (len(self.values) > 6)
        return (
            f"<Spectrum: {counted(len(self.values), 'eigenvalue')} of the {self.kind} Laplacian "
            f"of {counted(len(self.nodes), 'node')}: {', '.join(shown)} ({self.solver})>"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Fiedler(Tabular):
    """The second eigenpair of a connected graph's Laplacian, from `fiedler`.

    >>> gs.fiedler(nx.path_graph(4))
    <Fiedler: λ₂ = 0.5 for the symmetric Laplacian of 4 nodes>
    """

    value: float
    vector: Array
    """The unit eigenvector, in the order of `nodes`."""
    kind: str
    graph: Graph

    @property
    def nodes(self) -> Nodes:
        """The name of each entry."""
        return self.graph.nodes

    @property
    def cheeger_bounds(self) -> tuple[float, float]:
        """The range of the graph's least conductance: λ₂/2 to √(2λ₂), by Cheeger's inequality.

        A combinatorial λ₂ is first divided by the largest and by the least degree.
        """
        low = high = self.value
        if self.kind == "combinatorial":
            low, high = low / self.graph.degrees.max(), high / self.graph.degrees.min()
        return float(low / 2), float(np.sqrt(2 * high))

    @cached_property
    def _entries(self) -> Array:
        return self.vector / (np.sqrt(self.graph.degrees) if self.kind == "symmetric" else 1)

    @cached_property
    def _ranking(self) -> Array:
        return np.argsort(self._entries, kind="stable")

    def sweep(self) -> tuple[Array, Array]:
        """Return the entries in `order()`, and the conductance of a cut after all but the last."""
        cuts, heads, tails = sweep_profile(self.graph.csr, self._ranking)
        return self._entries[self._ranking], cuts / np.minimum(heads, tails)

    def order(self) -> list[Hashable]:
        """Return the nodes along the vector; a symmetric one is first divided by √degree."""
        return [self.nodes[row] for row in self._ranking.tolist()]

    def cut(self) -> Partition:
        """Return the split of `order()` into a head and a tail that has the least conductance."""
        return make_partition(self.graph, split_at(self._ranking, self.sweep()[1]))

    def to_columns(self) -> dict[str, Array]:
        """Return the vector, called fiedler."""
        return {"fiedler": self.vector}

    def to_pandas(self) -> "pd.Series":
        """Return the vector, indexed by node."""
        return self._frame()["fiedler"]

    def __repr__(self) -> str:
        return (
            f"<Fiedler: λ₂ = {self.value:.6g} for the {self.kind} Laplacian of "
            f"{counted(len(self.nodes), 'node')}>"
        )
