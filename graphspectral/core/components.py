"""Connected components, and subgraphs laid out in breadth-first order."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr, as_csr
from graphspectral.core.kernels import kernel


class Components(NamedTuple):
    """The components of a graph, numbered by their first node."""

    labels: Array
    order: Array
    """All nodes, component by component, each in breadth-first order."""
    bounds: Array
    depths: Array
    """The steps from each component's first node to its farthest one."""

    @property
    def sizes(self) -> Array:
        """The number of nodes in each component."""
        return np.diff(self.bounds)

    def members(self, component: int) -> Array:
        """Return the nodes of one component, in breadth-first order."""
        return self.order[self.bounds[component] : self.bounds[component + 1]]


def find_components(graph: Csr, pens: Array | None = None) -> Components:
    """Search the graph breadth first, along edges whose ends have the same value in `pens`."""
    pens = np.empty(0, np.int32) if pens is None else pens.astype(np.int32)
    labels, order = np.full(graph.size, -1, np.int32), np.empty(graph.size, np.int32)
    bounds, depths = np.zeros(graph.size + 1, np.int64), np.zeros(graph.size, np.int64)
    count = _search(graph, pens, labels, order, bounds, depths)
    return Components(labels, order, bounds[: count + 1].copy(), depths[:count].copy())


@kernel
def _search(
    graph: Csr, pens: Array, labels: Array, order: Array, bounds: Array, depths: Array
) -> int:
    indptr, indices, _ = graph
    count = n_seen = 0
    for root in range(len(labels)):
        if labels[root] >= 0:
            continue
        labels[root], order[n_seen] = count, root
        position = n_seen
        n_seen += 1
        level_end = n_seen
        while position < n_seen < len(labels):
            if position == level_end:
                depths[count] += 1
                level_end = n_seen
            node = order[position]
            position += 1
            for edge in range(indptr[node], indptr[node + 1]):
                other = indices[edge]
                if labels[other] < 0 and (len(pens) == 0 or pens[other] == pens[node]):
                    labels[other], order[n_seen] = count, other
                    n_seen += 1
        count += 1
        bounds[count] = n_seen
    return count


def two_colouring(graph: Csr, components: Components, differs: Array) -> Array:
    """Give each node ±1, so that along a spanning tree just the entries in `differs` change it."""
    colours = np.zeros(graph.size, np.int8)
    _colour(graph, components.order, differs, colours)
    return colours


@kernel
def _colour(graph: Csr, order: Array, differs: Array, colours: Array) -> None:
    for node in order:
        colours[node] += colours[node] == 0
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            if colours[graph.indices[edge]] == 0:
                colours[graph.indices[edge]] = -colours[node] if differs[edge] else colours[node]


def nearest_marked(graph: Csr, is_marked: Array) -> Array:
    """Return for each node the marked one that is fewest steps away, or -1."""
    anchors = np.where(is_marked, np.arange(graph.size), -1)
    if not is_marked.all():
        marked = np.flatnonzero(is_marked)
        _spread(graph, anchors, np.resize(marked, graph.size), len(marked))
    return anchors


@kernel
def _spread(graph: Csr, anchors: Array, queue: Array, n_seen: int) -> None:
    position = 0
    while position < n_seen < len(queue):
        node = queue[position]
        position += 1
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            if anchors[graph.indices[edge]] < 0:
                anchors[graph.indices[edge]], queue[n_seen] = anchors[node], graph.indices[edge]
                n_seen += 1


def in_kernel_order(graph: Csr, members: Array) -> Array:
    """Sort short runs of a breadth-first order by degree, so the processor can predict row ends."""
    lengths = np.minimum(graph.indptr[members + 1] - graph.indptr[members], 15)
    run = max(512, 1 + len(members) // 4096)
    return members[
        np.argsort((np.arange(len(members)) // run * 16 + lengths).astype(np.uint16), kind="stable")
    ]


def restricted(graph: Csr, is_kept: Array) -> Csr:
    """Return the graph on the marked nodes, without a copy if that is all of them."""
    return graph if is_kept.all() else subgraph(graph, np.flatnonzero(is_kept))


def subgraph(graph: Csr, members: Array, position: Array | None = None) -> Csr:
    """Return the graph on `members`, in that order; rows are left unsorted.

    `position` maps each node to its new number, or to -1. Pass it to cut out many subgraphs
    without paying for the whole graph each time.
    """
    members = members.astype(np.int32)
    if position is None:
        position = np.full(graph.size, -1, np.int32)
        position[members] = np.arange(len(members))
    most = (graph.indptr[members + 1] - graph.indptr[members]).sum()
    indptr = np.zeros(len(members) + 1, np.int64)
    indices, weights = np.empty(most, np.int32), np.empty(most)
    _copy_rows(graph, members, position, indptr, indices, weights)
    return as_csr(indptr, indices[: indptr[-1]], weights[: indptr[-1]])


@kernel
def _copy_rows(
    graph: Csr, members: Array, position: Array, indptr: Array, indices: Array, weights: Array
) -> None:
    count = 0
    for row in range(len(members)):
        for edge in range(graph.indptr[members[row]], graph.indptr[members[row] + 1]):
            indices[count], weights[count] = position[graph.indices[edge]], graph.weights[edge]
            count += indices[count] >= 0
        indptr[row + 1] = count


def row_sums(graph: Csr) -> Array:
    """Return each node's total absolute weight."""
    sums = np.empty(graph.size)
    _add_rows(graph, sums)
    return sums


@kernel
def _add_rows(graph: Csr, sums: Array) -> None:
    for row in range(len(sums)):
        total = 0.0
        for edge in range(np.uint64(graph.indptr[row]), np.uint64(graph.indptr[row + 1])):
            total += abs(graph.weights[edge])
        sums[row] = total
