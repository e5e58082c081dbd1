"""Adding new nodes to a result, from the edges that mention them."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from graphspectral.attributed.profiles import Profiles
from graphspectral.core.arrays import Array, csr_of
from graphspectral.core.components import nearest_marked
from graphspectral.core.graph import Graph
from graphspectral.core.names import by_text, matched, take
from graphspectral.io.convert import as_graph, is_instance
from graphspectral.io.files import is_file
from graphspectral.runtime.errors import InputError
from graphspectral.scores.totals import share

_N_SWEEPS = 20


class Arrival(NamedTuple):
    """New edges, on the old nodes followed by the new ones."""

    nodes: tuple[Hashable, ...]
    adjacency: sp.csr_array
    """Only the edges that touch a waiting node."""
    waiting: Array
    """The rows of the old nodes that had no place, and of the new ones."""

    def anchors(self, edges: sp.csr_array) -> Array:
        """Return for each waiting node the placed one that is fewest steps away, or -1."""
        is_placed = np.ones(len(self.nodes), bool)
        is_placed[self.waiting] = False
        csr = csr_of(edges)
        return nearest_marked(csr, is_placed)[self.waiting]

    def joined(self, earlier: sp.csr_array) -> sp.csr_array:
        """Return a matrix of the old nodes' edges with the new ones."""
        return _enlarged(earlier, self) + self.adjacency

    def profiles(self, earlier: Profiles | None, features: Any) -> Profiles | None:
        """Return the old nodes' features with the new nodes'."""
        if earlier is None and features is not None:
            raise InputError("this result was made without features, so newcomers' cannot be used")
        if earlier and features is not None and len(self.nodes) == len(earlier.rows):
            raise InputError(
                "no node is new; pass newcomers without edges as nx.empty_graph(names)"
            )
        return earlier and earlier.extended(features, self.nodes[len(earlier.rows) :])

    def unplaced(self, anchors: Array) -> tuple[Hashable, ...]:
        """Return the nodes that reach no placed one."""
        return take(self.nodes, self.waiting[anchors < 0])


def arrive(
    edges: Any,
    positions: Mapping[Hashable, int],
    unplaced: tuple[Hashable, ...],
    known: sp.csr_array | None = None,
) -> Arrival:
    """Read the edges. Those between two placed nodes, and those in `known`, are left out."""
    graph, n_old = as_graph(edges), len(positions)
    is_table = is_instance(edges, "pandas", "DataFrame") or isinstance(edges, str | PathLike)
    if is_table and not any(node in positions for node in graph.nodes):
        with suppress(InputError):  # the old nodes may be named after their two kinds
            apart = as_graph(edges, two_mode=True)
            graph = apart if any(node in positions for node in apart.nodes) else graph
    nodes: Any = graph.nodes
    if is_file(edges):  # whether its ids are integers depends on the rows that it happens to hold
        nodes = matched(nodes, by_text(positions))
    rows = np.array([positions.get(node, -1) for node in nodes], np.int32)
    names = take(nodes, np.flatnonzero(rows < 0))
    rows[rows < 0] = n_old + np.arange(len(names))
    entries, size = graph.adjacency.tocoo(), n_old + len(names)
    is_waiting = np.arange(size) >= n_old
    is_waiting[[positions[node] for node in unplaced]] = True
    heads, tails = rows[entries.row], rows[entries.col]
    kept = is_waiting[heads] | is_waiting[tails]
    if known is not None and (among_old := kept & (np.maximum(heads, tails) < n_old)).any():
        kept[among_old] = known[heads[among_old], tails[among_old]] == 0
    adjacency = sp.csr_array((entries.data[kept], (heads[kept], tails[kept])), (size, size))
    return Arrival((*positions, *names), adjacency, np.flatnonzero(is_waiting))


def neighbour_means(arrival: Arrival, anchors: Array, vectors: Array) -> Array:
    """Return each waiting node's weighted mean of its neighbours, waiting ones among them."""
    links = arrival.adjacency[arrival.waiting]
    links = sp.diags_array(share(anchors >= 0, abs(links).sum(axis=1))) @ links
    from_old = links[:, : len(vectors)].astype(vectors.dtype) @ vectors  # unplaced rows are 0
    among_waiting, means = links[:, arrival.waiting], vectors[anchors] * (anchors >= 0)[:, None]
    for _ in range(_N_SWEEPS if among_waiting.nnz else 1):
        means = from_old + among_waiting @ means
    return means


def _enlarged(matrix: sp.csr_array, arrival: Arrival) -> sp.csr_array:
    matrix = matrix.copy()
    matrix.resize(arrival.adjacency.shape)
    return matrix


def grown(graph: Graph, arrival: Arrival) -> Graph:
    """Return the graph with the new nodes and their edges."""
    blanks = [None] * (len(arrival.nodes) - graph.n_nodes)
    arcs, added = graph.arcs, sp.tril(arrival.adjacency, format="coo")
    if arcs is not None:
        arcs = _enlarged(arcs, arrival) + added.tocsr()
    return replace(
        graph,
        adjacency=arrival.joined(graph.adjacency),
        signed=graph.signed or bool(arrival.adjacency.data.min(initial=0) < 0),
        nodes=arrival.nodes,
        arcs=arcs,
        records=graph.records and graph.records.extended(added.row, added.col, added.data),
        columns={name: values + blanks for name, values in graph.columns.items()},
    )
