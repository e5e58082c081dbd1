"""The graph that every algorithm works on."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array, Csr, Nodes, as_csr, frozen
from graphspectral.core.components import Components, find_components
from graphspectral.core.immutable import Immutable, freeze_matrix
from graphspectral.core.names import locate, node_index, positions_by_name, take
from graphspectral.core.records import EdgeRecords
from graphspectral.core.rows import row_sums
from graphspectral.runtime.errors import counted

if TYPE_CHECKING:
    import igraph
    import networkx as nx
    import pandas as pd

_ROUNDING = 1e-6  # covers float32, and weights printed to seven digits


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Immutable):
    """An undirected graph with weighted edges and named nodes. Make one with `as_graph`.

    >>> graph = gs.as_graph(nx.Graph([("a", "b"), ("b", "c"), ("c", "c")]))
    >>> graph
    <Graph: 3 nodes, 2 edges, unweighted; 1 self-loop dropped>
    >>> graph.degrees
    array([1., 2., 1.])
    """

    adjacency: sp.csr_array
    """The symmetric matrix of weights, with an empty diagonal."""
    nodes: Nodes
    """The name of each row."""
    arcs: sp.csr_array | None = None
    """The matrix as the source oriented it, so that `adjacency` is arcs + arcsᵀ; or None."""
    weight: str | None = None
    """Where the weights came from, if the source had any."""
    notes: tuple[str, ...] = ()
    """What was dropped, unused or unmatched on the way in."""
    columns: Mapping[Hashable, Any] = field(default_factory=dict)
    """The values behind `attributes`: a list each, with None where a node has no value."""
    signed: bool = False
    """Whether weights may be negative, for enemies."""
    from_vectors: bool = False
    """Whether the edges join near points, so that its communities are clusters with a shape."""
    records: EdgeRecords | None = None
    """The edges of a network file, or of a source whose edges have attributes."""

    def __post_init__(self) -> None:
        freeze_matrix(self.adjacency)
        freeze_matrix(self.arcs)

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.nodes)

    @property
    def n_edges(self) -> int:
        """The number of edges, each counted once."""
        return self.adjacency.nnz // 2

    @cached_property
    def degrees(self) -> Array:
        """The total absolute weight at each node."""
        return frozen(row_sums(self.csr))

    @property
    def attributes(self) -> "pd.DataFrame":
        """A new table of the node attributes, indexed by node."""
        import pandas as pd

        def exact(values: list[Any]) -> Any:
            # A gap must not turn whole numbers, which may be ids, into floats.
            gapped = set(map(type, values)) == {int, type(None)}
            return pd.array(values) if gapped else values

        columns = {name: exact(values) for name, values in self.columns.items()}
        return pd.DataFrame(columns, index=node_index(self.nodes))

    @cached_property
    def csr(self) -> Csr:
        """The adjacency matrix as kernels take it."""
        matrix, weights = self.adjacency, self.adjacency.data
        return as_csr(matrix.indptr, matrix.indices, weights, bool((weights == weights[:1]).all()))

    @cached_property
    def components(self) -> Components:
        """The connected components."""
        return find_components(self.csr)

    @cached_property
    def positions(self) -> Mapping[Hashable, int]:
        """The row of each node."""
        return positions_by_name(self.nodes)

    def largest_component(self) -> "Graph":
        """Return the component with the most nodes, in the same node order."""
        if len(self.components.sizes) <= 1:
            return self
        return self.at_rows(
            np.flatnonzero(self.components.labels == self.components.sizes.argmax())
        )

    def subgraph(self, nodes: Iterable[Hashable]) -> "Graph":
        """Return the graph on some of the nodes, in the same order, with their attributes.

        Parameters
        ----------
        nodes : iterable of nodes
            Those to keep, such as one community.

        Examples
        --------
        >>> gs.as_graph(nx.path_graph("abcd")).subgraph({"c", "a", "b"}).nodes
        ('a', 'b', 'c')
        """
        return self.at_rows(np.unique(locate(nodes, self.positions)))

    def at_rows(self, rows: Array) -> "Graph":
        """Return the graph on the nodes at some positions.

        Parameters
        ----------
        rows : array of int
            The positions, in ascending order.
        """
        new_rows = np.full(self.n_nodes, -1, np.int32)
        new_rows[rows] = np.arange(len(rows))
        return replace(
            self,
            records=self.records and self.records.renumbered(new_rows),
            adjacency=self.adjacency[rows][:, rows],
            nodes=take(self.nodes, rows),
            arcs=None if self.arcs is None else self.arcs[rows][:, rows],
            notes=(),
            columns={name: [*take(values, rows)] for name, values in self.columns.items()},
        )

    def without_enemies(self) -> "Graph":
        """Return the graph of the positive edges."""
        if not self.signed:
            return self
        friends = sp.csr_array(self.adjacency.maximum(0))
        friends.eliminate_zeros()
        return replace(self, adjacency=friends, arcs=None, records=None, signed=False)

    def to_undirected(self) -> "Graph":
        """Return the same graph without `arcs`, so that it is written as an undirected one."""
        if (records := self.records) is not None:
            arcs = ~records.undirected
            pairs = (ends[arcs] for ends in (records.sources, records.targets))
            oriented = sp.csr_array((records.weights[arcs], tuple(pairs)), self.adjacency.shape)
            if are_mirrored(oriented, oriented.T.tocsr()):  # each edge was written both ways
                records = records.selected(~arcs | (records.sources <= records.targets))
            records = replace(records, undirected=np.ones(len(records.sources), bool))
        return replace(self, arcs=None, records=records)

    def to_networkx(self) -> "nx.Graph":
        """Return an undirected networkx graph with the weights and node attributes."""
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from(self.nodes)
        for name, values in self.columns.items():
            pairs = zip(self.nodes, values, strict=True)
            nx.set_node_attributes(graph, {n: v for n, v in pairs if v is not None}, name)
        edges = sp.triu(self.adjacency, format="coo")
        sources, targets = (map(self.nodes.__getitem__, ends.tolist()) for ends in edges.coords)
        graph.add_weighted_edges_from(zip(sources, targets, edges.data.tolist(), strict=True))
        return graph

    def to_igraph(self) -> "igraph.Graph":
        """Return an undirected igraph graph; the vertex attribute `name` holds the nodes."""
        import igraph

        edges = sp.triu(self.adjacency, format="coo")
        attributes = {str(name): list(values) for name, values in self.columns.items()}
        return igraph.Graph(
            self.n_nodes,
            np.column_stack(edges.coords).tolist(),
            vertex_attrs=attributes | {"name": list(self.nodes)},
            edge_attrs={"weight": edges.data.tolist()},
        )

    def __repr__(self) -> str:
        weights = "unweighted" if self.weight is None else f"weighted by {self.weight}"
        weights += ", signed" * self.signed
        size = f"{counted(self.n_nodes, 'node')}, {counted(self.n_edges, 'edge')}, {weights}"
        direction = ["direction dropped"] * (self.arcs is not None)
        return f"<Graph: {'; '.join([size, *direction, *self.notes])}>"


def are_mirrored(arcs: sp.csr_array, reverse: sp.csr_array) -> bool:
    """Tell whether two matrices are equal up to rounding."""
    return (
        np.array_equal(arcs.indptr, reverse.indptr)
        and np.array_equal(arcs.indices, reverse.indices)
        and np.allclose(arcs.data, reverse.data, rtol=_ROUNDING, atol=0)
    )
