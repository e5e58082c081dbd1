"""Adding new nodes to a result, from the edges that mention them."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from graphspectral.blockmodel.rates import fit_rates
from graphspectral.core.arrays import Array, Csr, as_csr
from graphspectral.core.components import nearest_marked
from graphspectral.core.graph import Graph
from graphspectral.core.names import by_text, matched, take
from graphspectral.core.numbering import indicator
from graphspectral.io.convert import as_graph
from graphspectral.io.files import is_file
from graphspectral.multilevel.coarsening import Level
from graphspectral.multilevel.moves import improve
from graphspectral.multilevel.objectives import modularity_objective
from graphspectral.multilevel.placing import extend_labels
from graphspectral.scores.totals import Totals, share

_N_SWEEPS = 20


class Arrival(NamedTuple):
    """New edges, on the old nodes followed by the new ones."""

    names: tuple[Hashable, ...]
    """The new nodes."""
    adjacency: sp.csr_array
    """Only the edges that touch a new node."""
    anchors: Array
    """For each new node, the placed old node that is fewest steps away, or -1."""

    @property
    def csr(self) -> Csr:
        """The edges as kernels take them."""
        return as_csr(self.adjacency.indptr, self.adjacency.indices, self.adjacency.data)

    @property
    def unplaced(self) -> tuple[Hashable, ...]:
        """The new nodes that reach no placed one."""
        return take(self.names, np.flatnonzero(self.anchors < 0))


def arrive(
    edges: Any, positions: Mapping[Hashable, int], unplaced: tuple[Hashable, ...]
) -> Arrival:
    """Read the edges. Those between two old nodes change nothing, and are left out."""
    graph, n_old = as_graph(edges), len(positions)
    nodes: Any = graph.nodes
    if is_file(edges):  # whether its ids are integers depends on the rows that it happens to hold
        nodes = matched(nodes, by_text(positions))
    rows = np.array([positions.get(node, -1) for node in nodes], np.int32)
    names = take(nodes, np.flatnonzero(rows < 0))
    rows[rows < 0] = n_old + np.arange(len(names))
    entries, size = graph.adjacency.tocoo(), n_old + len(names)
    ends = rows[entries.row], rows[entries.col]
    kept = np.maximum(*ends) >= n_old
    adjacency = sp.csr_array((entries.data[kept], (ends[0][kept], ends[1][kept])), (size, size))
    is_placed = np.arange(size) < n_old
    is_placed[[positions[node] for node in unplaced]] = False
    anchors = nearest_marked(as_csr(adjacency.indptr, adjacency.indices, adjacency.data), is_placed)
    return Arrival(names, adjacency, anchors[n_old:])


def neighbour_means(arrival: Arrival, vectors: Array) -> Array:
    """Return each new node's weighted mean of its neighbours, newcomers among them."""
    n_old, links = len(vectors), arrival.adjacency[len(vectors) :]
    totals = abs(links).sum(axis=1)
    links = sp.diags_array(share(arrival.anchors >= 0, totals)) @ links
    from_old, among_new = links[:, :n_old].astype(vectors.dtype) @ vectors, links[:, n_old:]
    means = vectors[arrival.anchors] * (arrival.anchors >= 0)[:, None]
    for _ in range(_N_SWEEPS if among_new.nnz else 1):
        means = from_old + among_new @ means
    return means


def placed_labels(graph: Graph, arrival: Arrival, labels: Array, totals: Totals) -> Array:
    """Append the new nodes' labels to those of the old parts, which have these totals.

    `graph` has grown already. Each component that no old part reaches becomes a part of its own.
    """
    new = np.arange(len(labels), graph.n_nodes, dtype=np.int32)
    known = np.append(labels, _votes(arrival, labels))
    labels = extend_labels(arrival.csr, known, graph.components.labels, len(totals.sizes))
    resolution = fit_rates(totals, graph.n_edges).resolution(totals) if totals.volumes.any() else 1
    objective = modularity_objective(resolution, graph.degrees.sum() or 1, keeps_parts=True)
    level = Level(graph.csr, graph.degrees, graph.degrees)
    improve(level, labels, objective, new[arrival.anchors >= 0])
    return labels.astype(np.int64)


def _votes(arrival: Arrival, labels: Array) -> Array:
    """Return for each new node the label that its old neighbours weigh most, or -1."""
    n_old = len(labels)
    votes = arrival.adjacency[n_old:, :n_old] @ indicator(labels, labels.max() + 1)
    return np.where(np.diff(votes.indptr) > 0, votes.argmax(axis=1) if votes.nnz else 0, -1)


def grown(graph: Graph, arrival: Arrival) -> Graph:
    """Return the graph with the new nodes and their edges."""

    def enlarged(matrix: sp.csr_array) -> sp.csr_array:
        matrix = matrix.copy()
        matrix.resize(arrival.adjacency.shape)
        return matrix

    blanks = [None] * len(arrival.names)
    arcs = graph.arcs
    if arcs is not None:
        arcs = enlarged(arcs) + sp.tril(arrival.adjacency, format="csr")
    return replace(
        graph,
        adjacency=enlarged(graph.adjacency) + arrival.adjacency,
        signed=graph.signed or bool(arrival.adjacency.data.min(initial=0) < 0),
        nodes=(*graph.nodes, *arrival.names),
        arcs=arcs,
        columns={name: values + blanks for name, values in graph.columns.items()},
    )
