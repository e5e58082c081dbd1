"""A division of a graph's nodes, as a result."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from graphspectral.core.arrays import Array, Nodes, frozen, members_by_label
from graphspectral.core.errors import InputError, counted, listing
from graphspectral.core.graph import Graph
from graphspectral.core.immutable import Immutable
from graphspectral.core.names import locate, node_index
from graphspectral.cuts.scores import Totals, part_totals, share, strongest_rivals

if TYPE_CHECKING:
    import igraph
    import pandas as pd

_TOP_MEMBERS = 3


@dataclass(frozen=True, eq=False, repr=False)
class Partition(Immutable, Sequence[frozenset[Hashable]]):
    """A sequence of node sets, where set i has label i: communities largest first, then strays.

    A stray is a component too small to hold a community; each is a part of its own.

    >>> found = gs.communities(nx.barbell_graph(4, 0), 2)
    >>> found
    <Partition: 2 communities of 4, 4 nodes; modularity 0.423, normalized cut 0.154>
    >>> sorted(found[0]), found.label_of(7)
    ([0, 1, 2, 3], 1)
    """

    labels: Array
    """The part of each node, in the order of `nodes`."""
    n_communities: int
    """The number of parts that are not strays."""
    graph: Graph
    selection: str | None = None
    """How the number of communities was chosen, if it was not given."""
    resolution: float | None = None
    """That of the modularity that was maximized, if one was."""
    evidence: Mapping[int, float] | None = None
    """For each number of communities that was weighed, the nats of description that it saves."""
    lower_bound: float | None = None
    """From `partition`: the sum of the k lowest eigenvalues. No normalized cut is below it."""

    @property
    def nodes(self) -> Nodes:
        """The name of each entry of `labels`."""
        return self.graph.nodes

    @property
    def is_stray(self) -> Array:
        """For each node, whether it lies in a stray."""
        return self.labels >= self.n_communities

    @cached_property
    def sizes(self) -> Array:
        """The number of nodes in each part."""
        return frozen(np.bincount(self.labels))

    @property
    def normalized_cut(self) -> float:
        """Σ cut(S) / vol(S) over the parts."""
        return self._totals.normalized_cut()

    @property
    def modularity(self) -> float:
        """Newman's modularity, at resolution 1."""
        return self._totals.modularity()

    @property
    def conductance(self) -> Array:
        """cut(S) / min(vol(S), vol(V ∖ S)) for each part."""
        return self._totals.conductance()

    @cached_property
    def margin(self) -> Array:
        """For each node, the share of its weight in its own part less that in the best other."""
        own, rival = strongest_rivals(self.graph.csr, self.labels)
        return frozen(share(own - rival, self.graph.degrees))

    def label_of(self, node: Hashable) -> int:
        """Return the number of the part that holds the node."""
        return int(self.labels[locate([node], self.graph.positions)[0]])

    def summary(self) -> "pd.DataFrame":
        """Return a table with a row a community; strays are left out.

        `density` is the inner weight per pair of members, and `top_members` are those with the
        most weight inside the community.
        """
        import pandas as pd

        sizes, volumes, cuts = self._totals
        inner, _ = strongest_rivals(self.graph.csr, self.labels)
        ranking = np.lexsort((-inner, self.labels))
        starts = (np.cumsum(sizes) - sizes)[: self.n_communities]
        tops = [
            [self.nodes[row] for row in ranking[start : start + min(size, _TOP_MEMBERS)].tolist()]
            for start, size in zip(starts.tolist(), sizes.tolist(), strict=False)
        ]
        table = pd.DataFrame(
            {
                "size": sizes,
                "volume": volumes,
                "density": share(volumes - cuts, sizes * (sizes - 1)),
                "conductance": self.conductance,
            }
        )
        return table[: self.n_communities].assign(top_members=tops).rename_axis("community")

    def crosstab(self, attribute: Any) -> "pd.DataFrame":
        """Count the nodes of each part against an attribute: a name, a mapping or a Series."""
        from graphspectral.results.labels import count_pairs, values_by_node

        values = values_by_node(self.graph, attribute, complete=False)
        name = attribute if isinstance(attribute, str) else getattr(attribute, "name", None)
        return count_pairs(self.labels, values).rename_axis(index="community", columns=name)

    def to_dict(self) -> dict[Hashable, int]:
        """Return each node's label."""
        return dict(zip(self.nodes, self.labels.tolist(), strict=True))

    def to_pandas(self) -> "pd.Series":
        """Return the labels, indexed by node."""
        import pandas as pd

        return pd.Series(self.labels, node_index(self.nodes), name="community", copy=True)

    def to_igraph(self) -> "igraph.VertexClustering":
        """Return the labels as a clustering of `graph.to_igraph()`."""
        import igraph

        return igraph.VertexClustering(
            self.graph.to_igraph(), self.labels.tolist(), modularity_params={"weights": "weight"}
        )

    @cached_property
    def _totals(self) -> Totals:
        return part_totals(self.graph.csr, self.graph.degrees, self.labels, len(self))

    @cached_property
    def _sets(self) -> list[frozenset[Hashable]]:
        members, bounds = members_by_label(self.labels, len(self))
        names = list(map(self.nodes.__getitem__, members.tolist()))
        return [frozenset(names[start:stop]) for start, stop in pairwise(bounds.tolist())]

    @overload
    def __getitem__(self, index: int) -> frozenset[Hashable]: ...
    @overload
    def __getitem__(self, index: slice) -> list[frozenset[Hashable]]: ...
    def __getitem__(self, index: Any) -> Any:
        return self._sets[index]

    def __len__(self) -> int:
        return len(self.sizes)

    def __eq__(self, other: object) -> bool:
        return self._sets == list(other) if isinstance(other, Sequence) else NotImplemented

    def __repr__(self) -> str:
        noun = ("community", "communities") if self.lower_bound is None else ("part", "parts")
        facts = [counted(self.n_communities, *noun)]
        if self.n_communities:
            facts[0] += f" of {listing(self.sizes[: self.n_communities].tolist(), 8)} nodes"
        if n_strays := len(self) - self.n_communities:
            n_nodes = int(self.is_stray.sum())
            facts.append(f"{counted(n_strays, 'stray')} with {counted(n_nodes, 'node')}")
        facts.append(f"modularity {self.modularity:.3f}, normalized cut {self.normalized_cut:.3g}")
        if self.lower_bound is not None:
            facts[-1] += f" (lower bound {self.lower_bound:.3g})"
        if self.selection is not None:
            facts.append(f"k chosen by {self.selection}")
        return f"<Partition: {'; '.join(facts)}>"


def make_partition(
    graph: Graph, labels: Array, is_stray: Array | None = None, **details: Any
) -> Partition:
    """Number the parts: communities before strays, then larger first, then by first node."""
    if not graph.n_nodes:
        raise InputError("the graph has no nodes")
    sizes = np.bincount(labels)
    firsts, strays = np.zeros(len(sizes), np.int64), np.zeros(len(sizes), bool)
    firsts[labels[::-1]] = np.arange(len(labels) - 1, -1, -1)
    if is_stray is not None:
        strays[labels[is_stray]] = True
    numbers = np.empty(len(sizes), np.int64)
    numbers[np.lexsort((firsts, -sizes, strays, sizes == 0))] = np.arange(len(sizes))
    return Partition(numbers[labels], int(np.count_nonzero(sizes[~strays])), graph, **details)
