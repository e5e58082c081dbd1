"""A division of a graph's nodes, as a result."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from graphspectral.attributed.profiles import Profiles
from graphspectral.attributed.sources import aligned
from graphspectral.blockmodel.overlap import membership_shares
from graphspectral.blockmodel.placement import Placement, believe
from graphspectral.core.arrays import Array, Nodes, frozen
from graphspectral.core.graph import Graph
from graphspectral.core.immutable import OnDemand, freeze_matrix
from graphspectral.core.names import locate, node_index, take
from graphspectral.core.numbering import members_by_label, numbered_by_size
from graphspectral.io.convert import as_unsigned
from graphspectral.results.connections import bridge_table, mixing_table, role_table
from graphspectral.results.explanation import Explanation, explained
from graphspectral.results.joining import joined_labels
from graphspectral.results.labels import Labelling, count_pairs, values_by_node
from graphspectral.results.newcomers import arrive, grown
from graphspectral.results.summary import side_totals, summary_table
from graphspectral.results.tabular import Tabular
from graphspectral.runtime.errors import InputError, Option, counted, listing
from graphspectral.runtime.threads import using_threads
from graphspectral.scores.totals import Ties, Totals, node_ties, part_totals, share

if TYPE_CHECKING:
    import igraph
    import pandas as pd
    import scipy.sparse as sp


@dataclass(frozen=True, eq=False, repr=False)
class Partition(Tabular, Labelling, Sequence[frozenset[Hashable]]):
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
    lower_bound: OnDemand[float | None] = OnDemand()  # noqa: RUF009
    """From `partition`: the sum of the k lowest eigenvalues. No normalized cut is below it.
    They are solved for on first use."""
    unplaced: tuple[Hashable, ...] = ()
    """The nodes from `with_nodes` that reach no known one; they lie in strays."""
    kind: Literal["communities", "parts"] = "communities"
    """Whether the sets are a network's groups, or the parts of a cut from `partition`."""
    beliefs: "sp.csr_array | None" = None
    """The `probabilities` as the search left them, with zeros and repeats; or None."""
    links: "sp.csr_array | None" = None
    """From `coclusters`: each node's weight to each community of the other side."""
    opposite_sizes: Array | None = None
    """The sizes of those."""
    feature_weight: float | None = None
    """With `features`: their share, against the edges', in what tells a node's community."""
    profiles: Profiles | None = None
    """Those features, encoded."""
    n_vacant: int = 0
    """From `track`: the labels that belong to communities of other times. Their sets are empty."""
    joint: Graph | None = None
    """From `coclusters`: the graph of the rows and then the columns, if they are two modes."""

    def __post_init__(self) -> None:
        super().__post_init__()
        freeze_matrix(self.beliefs)
        freeze_matrix(self.links)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(with_kind(state))

    @property
    def nodes(self) -> Nodes:
        """The name of each entry of `labels`."""
        return self.graph.nodes

    @property
    def is_stray(self) -> Array:
        """For each node, whether it lies in a stray."""
        return self.labels >= self.n_communities + self.n_vacant

    @property
    def community_labels(self) -> Array:
        """The labels of the communities, in order."""
        return np.flatnonzero(self.sizes[: self.n_communities + self.n_vacant])

    @cached_property
    def sizes(self) -> Array:
        """The number of nodes in each part."""
        return frozen(np.bincount(self.labels, minlength=self.n_communities + self.n_vacant))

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
    def probabilities(self) -> "sp.csr_array":
        """A sparse row for each node: the probability of each label that it is likely to have.

        A row adds up to less than 1 by the chance of all other labels together.
        """
        if self.links is not None:
            raise InputError("the sides from coclusters have no probabilities")
        if self.beliefs is not None:
            matrix = self.beliefs.copy()
        else:
            with using_threads(None):
                placement = believe(as_unsigned(self.graph, "a probability"), self.labels)
            matrix = placement.probabilities(self.labels)
        matrix.eliminate_zeros()
        matrix.sum_duplicates()
        return freeze_matrix(matrix)

    @cached_property
    def confidence(self) -> Array:
        """For each node, the probability of its own label."""
        rows = np.arange(len(self.labels))
        return frozen(np.minimum(self.probabilities[rows, self.labels], 1))

    @cached_property
    def margin(self) -> Array:
        """For each node, the share of its weight in its own part less that in the best other."""
        return frozen(share(self._ties.own - self._ties.rival, self.graph.degrees))

    @cached_property
    def frustration(self) -> float:
        """The share of all absolute weight that is positive across parts or negative inside."""
        edges = self.graph.adjacency.tocoo()
        is_against = (self.labels[edges.row] == self.labels[edges.col]) == (edges.data < 0)
        return float(abs(edges.data[is_against]).sum() / (self.graph.degrees.sum() or 1))

    @property
    def memberships(self) -> "sp.csr_array":
        """A sparse row of shares for each node, over its part and any that it also belongs to."""
        return membership_shares(self.graph.adjacency, self.labels, self._totals)

    def overlapping(self) -> list[frozenset[Hashable]]:
        """Return the parts, each with the nodes of other parts that belong to it too."""
        columns = self.memberships.tocsc()
        return self._as_sets(columns.indices, columns.indptr)

    def with_nodes(self, edges: Any, features: Any = None) -> "Partition":
        """Return this partition with the new nodes in `edges`, each in the part that fits it best.

        Edges among newcomers count, and old nodes keep their labels, unless they were unplaced.

        Parameters
        ----------
        edges : graph-like
            The new edges. A networkx graph or a `Graph` can also hold newcomers that have none.
        features : optional
            The newcomers', if this was found with features: a DataFrame joined by node, or a
            matrix with a row for each in the order in which they appear.

        Examples
        --------
        >>> found = gs.communities(nx.barbell_graph(4, 0)).with_nodes([(7, "new"), ("x", "y")])
        >>> found.label_of("new"), found.unplaced
        (1, ('x', 'y'))
        """
        arrival = arrive(edges, self.graph.positions, self.unplaced, self.graph.adjacency)
        graph = as_unsigned(grown(self.graph, arrival), "with_nodes")
        profiles = arrival.profiles(self.profiles, features)
        old = self.labels, self._totals, self.n_communities
        labels, unplaced = joined_labels(graph, arrival, *old, profiles, self.feature_weight)
        stale: dict[str, Any] = dict.fromkeys(["lower_bound", "beliefs", "links"])
        return replace(
            self, labels=labels, graph=graph, profiles=profiles, unplaced=unplaced, **stale
        )

    def renumbered(self, numbers: Array) -> "Partition":
        """Return the same parts, of which part i has the label numbers[i].

        Parameters
        ----------
        numbers : array of int
            A permutation of the labels that keeps the communities before the strays.
        """
        beliefs = None if self.beliefs is None else self.beliefs[:, np.argsort(numbers)]
        return replace(self, labels=numbers[self.labels], beliefs=beliefs)

    def label_of(self, node: Hashable) -> int:
        """Return the number of the part that holds the node.

        Parameters
        ----------
        node : node
            One of the graph's.
        """
        return int(self.labels[locate([node], self.graph.positions)[0]])

    def summary(self) -> "pd.DataFrame":
        """Return a table with a row a community; strays are left out.

        `density` is the inner weight per pair of members, and `top_members` are those with the
        most weight inside the community. For a side from `coclusters`, the inside is the community
        of the same number on the other side. On a signed graph only positive edges count.

        If the nodes have attributes, `description` gives the values that are over-represented
        beyond chance, each as a share of the members that have a value.
        """
        if self.links is None:
            friends = (
                replace(self, graph=self.graph.without_enemies()) if self.graph.signed else self
            )
            totals, inner = friends._totals, friends._ties.own
            n_pairs = totals.sizes * (totals.sizes - 1)
        else:
            totals, inner = side_totals(self.labels, self.links, len(self))
            n_pairs = totals.sizes * np.resize(np.asarray(self.opposite_sizes), len(self))
        table = summary_table(
            self.nodes, self.labels, inner, totals, n_pairs, self.community_labels
        )
        if not self.graph.columns:
            return table
        traits = self._explanation.descriptions
        return table.assign(description=[traits.get(label, "") for label in table.index])

    def explain(self, attributes: Any = None) -> "pd.DataFrame":
        """Rank attributes by how well they account for the communities; strays are left out.

        `ami` is the adjusted mutual information on the nodes that have a value: about 0 by chance,
        and 1 for a perfect match. `coverage` is the share of those nodes, and `score` the product.
        Numbers and dates are cut into quantiles if that explains more; `kind` then says "number".

        Parameters
        ----------
        attributes : list of str, DataFrame or path, optional
            Names of the graph's attributes, or a table joined by node. All the graph's by default.

        Examples
        --------
        >>> gs.communities(nx.karate_club_graph()).explain().round(2)
                   score   ami  coverage      kind
        attribute
        club        0.83  0.83       1.0  category
        """
        columns = self.graph.columns if attributes is None else aligned(attributes, self.graph)
        if not isinstance(columns, Mapping) or not columns:
            raise InputError(
                "there is no attribute to explain the communities by; pass a DataFrame indexed by "
                "node, or read the graph with ",
                Option("nodes"),
            )
        if attributes is None:
            return self._explanation.ranking.copy()
        return explained(columns, self.labels, self.is_stray).ranking

    def roles(self) -> "pd.DataFrame":
        """Return each node's `community`, and its role after Guimerà and Amaral, by weight.

        `participation` is 1 − Σ (its share of weight in a community)², and `inner_degree_z` the
        z-score of its weight inside its own, among the members. A hub has a z of 2.5 or more.

        >>> gs.communities(nx.les_miserables_graph()).roles().loc["Valjean", "role"]
        'connector hub'
        """
        return role_table(self._network("a role"), self.labels, self._ties)

    def mixing(self) -> "pd.DataFrame":
        """Return the total weight between each two communities, and inside each on the diagonal.

        >>> gs.communities(nx.barbell_graph(4, 0), 2).mixing().to_numpy().tolist()
        [[6.0, 1.0], [1.0, 6.0]]
        """
        return mixing_table(self._network(), self.labels, self.community_labels)

    def bridges(self) -> "pd.DataFrame":
        """Return the edges between communities: the heaviest first, and then those between hubs.

        A pair has one row, with its whole weight. On a directed graph it follows an arc.

        >>> gs.communities(nx.barbell_graph(4, 0), 2).bridges()
           source  target  source_community  target_community  weight
        0       3       4                 0                 1     1.0
        """
        return bridge_table(self._network(), self.labels)

    def _network(self, unsigned_for: str = "") -> Graph:
        if self.links is not None and not self.graph.n_edges:
            raise InputError("one side of a two-mode network has no edges; use gs.communities")
        return as_unsigned(self.graph, unsigned_for) if unsigned_for else self.graph

    def crosstab(self, attribute: Any) -> "pd.DataFrame":
        """Count the nodes of each part against an attribute, leaving out those without a value.

        Parameters
        ----------
        attribute : str, mapping or Series
            The name of one of the graph's, or values by node.
        """
        values = values_by_node(self.graph, attribute, complete=False)
        name = attribute if isinstance(attribute, str) else getattr(attribute, "name", None)
        return count_pairs(self.labels, values).rename_axis(index="community", columns=name)

    def to_dict(self) -> dict[Hashable, int]:
        """Return each node's label."""
        return dict(zip(self.nodes, self.labels.tolist(), strict=True))

    def to_columns(self) -> dict[str, Any]:
        """Return the labels, called community; for a network's groups, also their confidence."""
        if self.links is not None:  # a node that sends nothing has no community as a sender
            return {"community": np.ma.array(self.labels, mask=self.is_stray).tolist()}
        if self.kind == "parts" or self.graph.signed:
            return {"community": self.labels}
        return {"community": self.labels, "confidence": self.confidence}

    def to_pandas(self) -> "pd.Series":
        """Return the labels, indexed by node."""
        import pandas as pd

        labels = pd.Series(self.labels, node_index(self.nodes), name="community", copy=True)
        has_gaps = self.links is not None and self.is_stray.any()
        return labels.astype("Int64").mask(self.is_stray) if has_gaps else labels

    def to_igraph(self) -> "igraph.VertexClustering":
        """Return the labels as a clustering of `graph.to_igraph()`."""
        import igraph

        return igraph.VertexClustering(
            self.graph.to_igraph(), self.labels.tolist(), modularity_params={"weights": "weight"}
        )

    @cached_property
    def _totals(self) -> Totals:
        graph = as_unsigned(self.graph, "this score")
        return part_totals(graph.csr, graph.degrees, self.labels, len(self))

    @cached_property
    def _ties(self) -> Ties:
        return node_ties(self.graph.csr, self.labels)

    @cached_property
    def _explanation(self) -> Explanation:
        return explained(self.graph.columns, self.labels, self.is_stray)

    @cached_property
    def _sets(self) -> list[frozenset[Hashable]]:
        return self._as_sets(*members_by_label(self.labels, len(self)))

    def _as_sets(self, members: Array, bounds: Array) -> list[frozenset[Hashable]]:
        names = take(self.nodes, members)
        return [frozenset(names[start:stop]) for start, stop in pairwise(bounds.tolist())]

    @overload
    def __getitem__(self, index: int) -> frozenset[Hashable]: ...
    @overload
    def __getitem__(self, index: slice) -> list[frozenset[Hashable]]: ...
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            raise InputError(f"parts are numbered; label_of({index!r}) gives a node's number")
        return self._sets[index]

    def __iter__(self) -> Iterator[frozenset[Hashable]]:
        return iter(self._sets)

    def __len__(self) -> int:
        return len(self.sizes)

    def __eq__(self, other: object) -> bool:
        return self._sets == list(other) if isinstance(other, Sequence) else NotImplemented

    def _preview(self) -> "pd.DataFrame":
        return self.summary()

    def __repr__(self) -> str:
        noun = ("part", "parts") if self.kind == "parts" else ("community", "communities")
        facts = [counted(self.n_communities, *noun)]
        if self.n_communities:
            facts[0] += f" of {listing(self.sizes[self.community_labels].tolist(), 8)} nodes"
        if n_strays := len(self) - self.n_communities - self.n_vacant:
            n_nodes = int(self.is_stray.sum())
            facts.append(f"{counted(n_strays, 'stray')} with {counted(n_nodes, 'node')}")
        if self.graph.signed:
            facts.append(f"frustration {self.frustration:.3f}")
        elif self.graph.n_edges and self.links is None:
            facts.append(
                f"modularity {self.modularity:.3f}, normalized cut {self.normalized_cut:.3g}"
            )
        if self.feature_weight is not None:
            facts.append(f"features weigh {self.feature_weight:.2f}")
        if self.selection is not None:
            facts.append(f"k chosen by {self.selection}")
        return f"<Partition: {'; '.join(facts)}>"


def with_kind(stored: dict[str, Any]) -> dict[str, Any]:
    """Complete the fields of a partition stored by version 0.1, where only a cut had a bound."""
    return {"kind": "communities" if stored["lower_bound"] is None else "parts"} | stored


def make_partition(
    graph: Graph,
    labels: Array,
    is_stray: Array | None = None,
    placement: Placement | None = None,
    **details: Any,
) -> Partition:
    """Return the result for labels in any order, with or without gaps."""
    if not graph.n_nodes:
        raise InputError("the graph has no nodes, so there is nothing to divide")
    labels = numbered_by_size(labels, is_stray)
    if placement is not None:
        details["beliefs"] = placement.probabilities(labels)
    in_communities = labels if is_stray is None else labels[~is_stray]
    return Partition(labels, int(in_communities.max(initial=-1)) + 1, graph, **details)
