"""Breadth-first searches: connected components, two-colourings and nearest marked nodes."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.rows import edges_of, fetch_rows
from graphspectral.runtime.kernels import kernel

_SHALLOW = 7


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

    @property
    def have_locality(self) -> bool:
        """Whether `order` brings neighbours together in memory, as one shallow search cannot."""
        return bool(self.depths.max(initial=0) > _SHALLOW or len(self.depths) > 1)

    def members(self, component: int) -> Array:
        """Return the nodes of one component, in breadth-first order."""
        return self.order[self.bounds[component] : self.bounds[component + 1]]


def find_components(graph: Csr) -> Components:
    """Search breadth first."""
    labels, order = np.full(graph.size, -1, np.int32), np.empty(graph.size, np.int32)
    bounds, depths = np.zeros(graph.size + 1, np.int64), np.zeros(graph.size, np.int64)
    count = _search(graph, labels, order, bounds, depths)
    return Components(labels, order, bounds[: count + 1].copy(), depths[:count].copy())


@kernel
def _search(graph: Csr, labels: Array, order: Array, bounds: Array, depths: Array) -> int:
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
            fetch_rows(graph, order, position, n_seen)
            node = order[position]
            position += 1
            for edge in edges_of(graph, node):
                other = graph.indices[edge]
                if labels[other] < 0:
                    labels[other], order[n_seen] = count, other
                    n_seen += 1
        count += 1
        bounds[count] = n_seen
    return count


def level_sizes(graph: Csr) -> Array:
    """Count the nodes at each distance from the first one of their component."""
    distances = np.zeros(graph.size, np.int32)
    _measure(graph, find_components(graph).order, distances)
    return np.bincount(distances)[1:]


@kernel
def _measure(graph: Csr, order: Array, distances: Array) -> None:
    for node in order:
        distances[node] += distances[node] == 0
        for edge in edges_of(graph, node):
            if distances[graph.indices[edge]] == 0:
                distances[graph.indices[edge]] = distances[node] + 1


def two_colouring(graph: Csr, components: Components, differs: Array) -> Array:
    """Give each node ±1, so that along a spanning tree just the entries in `differs` change it."""
    colours = np.zeros(graph.size, np.int8)
    _colour(graph, components.order, differs, colours)
    return colours


@kernel
def _colour(graph: Csr, order: Array, differs: Array, colours: Array) -> None:
    for node in order:
        colours[node] += colours[node] == 0
        for edge in edges_of(graph, node):
            if colours[graph.indices[edge]] == 0:
                colours[graph.indices[edge]] = -colours[node] if differs[edge] else colours[node]


def nearest_marked(graph: Csr, is_marked: Array) -> Array:
    """Return for each node the marked one that is fewest steps away, or -1."""
    anchors = np.where(is_marked, np.arange(graph.size), -1)
    _spread(graph, is_marked, anchors, np.empty(graph.size, np.int64))
    return anchors


@kernel
def _spread(graph: Csr, is_marked: Array, anchors: Array, queue: Array) -> None:
    position = n_seen = 0
    for node in range(len(anchors)):  # seen from this side, few unmarked nodes take little time
        if not is_marked[node]:
            for edge in edges_of(graph, node):
                if is_marked[graph.indices[edge]]:
                    anchors[node], queue[n_seen], n_seen = graph.indices[edge], node, n_seen + 1
                    break
    while position < n_seen:
        node = queue[position]
        position += 1
        for edge in edges_of(graph, node):
            if anchors[graph.indices[edge]] < 0:
                anchors[graph.indices[edge]], queue[n_seen] = anchors[node], graph.indices[edge]
                n_seen += 1
