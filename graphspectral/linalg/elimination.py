"""Gaussian elimination on a graph, with fill that cannot explode.

Eliminating a node joins its neighbours in a clique. Nodes go in order of least degree, and the
clique is exact while it is small and fits in the room that earlier steps have freed. Otherwise a
random tree with the clique's expected weights stands in (Kyng and Sachdeva, 2016; Gao, Kyng and
Spielman, 2023), so the remaining graph never outgrows the original. No pivot comes from a
subtraction, so any spread of weights is safe.
"""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr, as_csr
from graphspectral.core.rows import edges_of
from graphspectral.runtime.kernels import kernel, scramble, subroutine

_MOST_EXACT_DEGREE = 12
_STEP_ENTRIES = 2**20  # how much of the factor one kernel call writes, so that Ctrl-C is heard
_NEXT, _PREVIOUS, _TARGET = 0, 1, 2


class Columns(NamedTuple):
    """Columns of a factor (I − S) diag(pivots) (I − S)ᵀ, one for each node eliminated."""

    nodes: Array
    pivots: Array
    lengths: Array
    neighbours: Array
    shares: Array
    """The entries of S: the part of a node's pivot that ties it to each later neighbour."""


class _Remainder(NamedTuple):
    """The graph that is left, in circular linked lists.

    Rows 2e and 2e + 1 of `links` are the two ends of edge e, and the last rows head the nodes'
    lists. `queue` likewise links the nodes of each degree, after their rows come the heads.
    """

    links: Array
    weights: Array
    free_edges: Array
    queue: Array
    ground: Array
    slots: Array
    """Scratch: where a neighbour is in the list being gathered, or -1."""
    ends: Array
    """Scratch: the list being gathered."""
    later: Array
    """Scratch: the sum of its shares from each position on."""
    counters: Array
    """The number of free edges, a lower bound on the least degree, and the cliques sampled."""


class Elimination:
    """Takes a Laplacian apart: that of a graph with signed weights, plus a diagonal `ground`."""

    def __init__(self, graph: Csr, ground: Array, seed: int) -> None:
        size, room = graph.size, len(graph.indices) // 2 + _MOST_EXACT_DEGREE**2
        self._remainder = _Remainder(
            np.empty((2 * room + size, 3), np.int32),
            np.empty(room),
            np.arange(room - 1, -1, -1, dtype=np.int32),
            np.empty((2 * size + 1, 3), np.int32),
            ground.copy(),
            np.full(size, -1, np.int32),
            np.empty(size, np.int64),
            np.empty(size),
            np.array([room, 0, 0]),
        )
        _fill_remainder(graph, self._remainder)
        self._seed, self.n_left = seed, size
        self.parts: list[Columns] = []

    @property
    def is_exact(self) -> bool:
        """Whether no clique has been sampled."""
        return not self._remainder.counters[2]

    def run(self, most_degree: int) -> None:
        """Add to `parts` until every node that is left has more neighbours than this."""
        n_entries = _STEP_ENTRIES
        while self.n_left and n_entries >= _STEP_ENTRIES:
            size, room = self.n_left, _STEP_ENTRIES + self.n_left
            nodes, lengths, neighbours = (np.empty(n, np.uint32) for n in (size, size, room))
            part = Columns(nodes, np.empty(size), lengths, neighbours, np.empty(room))
            seed = self._seed + 2 * _STEP_ENTRIES * len(self.parts)
            count, n_entries = _eliminate(self._remainder, part, most_degree, seed)
            self.parts.append(
                Columns(*(a[:count] for a in part[:3]), *(a[:n_entries] for a in part[3:]))
            )
            self.n_left -= count

    def rest(self) -> tuple[Array, Csr, Array]:
        """Return the nodes that are left, their graph and their ground."""
        remainder = self._remainder
        is_left = np.ones(len(remainder.ground), bool)
        for part in self.parts:
            is_left[part.nodes] = False
        nodes, room = np.flatnonzero(is_left), 2 * len(remainder.weights)
        indptr = np.zeros(len(nodes) + 1, np.int64)
        indices, weights = np.empty(room, np.uint32), np.empty(room)
        _copy_rows(remainder, nodes, np.cumsum(is_left) - 1, indptr, indices, weights)
        graph = as_csr(indptr, indices[: indptr[-1]], weights[: indptr[-1]])
        return nodes, graph, remainder.ground[nodes]


@subroutine
def _link(links: Array, head: int, item: int, target: int) -> None:
    following = links[head, _NEXT]
    links[item, _NEXT], links[item, _PREVIOUS], links[item, _TARGET] = following, head, target
    links[head, _NEXT] = links[following, _PREVIOUS] = item


@subroutine
def _unlink(links: Array, item: int) -> None:
    links[links[item, _PREVIOUS], _NEXT] = links[item, _NEXT]
    links[links[item, _NEXT], _PREVIOUS] = links[item, _PREVIOUS]


@subroutine
def _add_edge(graph: _Remainder, source: int, target: int, weight: float) -> None:
    graph.counters[0] -= 1
    edge, heads = np.int64(graph.free_edges[graph.counters[0]]), 2 * len(graph.weights)
    graph.weights[edge] = weight
    _link(graph.links, heads + source, 2 * edge, target)
    _link(graph.links, heads + target, 2 * edge + 1, source)


@subroutine
def _remove_edge(graph: _Remainder, end: int) -> None:
    _unlink(graph.links, end)
    _unlink(graph.links, end ^ 1)
    graph.free_edges[graph.counters[0]] = end >> 1
    graph.counters[0] += 1


@subroutine
def _enqueue(graph: _Remainder, node: int, degree: int) -> None:
    # Joining at the back spreads eliminations evenly, which keeps fill and sampling errors small.
    last = np.int64(graph.queue[len(graph.ground) + degree, _PREVIOUS])
    _link(graph.queue, last, node, degree)
    if degree < graph.counters[1]:
        graph.counters[1] = degree


@kernel
def _fill_remainder(source: Csr, graph: _Remainder) -> None:
    size = len(graph.ground)
    for links, n_heads in ((graph.links, size), (graph.queue, size + 1)):
        for head in range(len(links) - n_heads, len(links)):
            links[head, _NEXT] = links[head, _PREVIOUS] = head
    for node in range(size):
        _enqueue(graph, node, source.indptr[node + 1] - source.indptr[node])
        for edge in edges_of(source, node):
            if source.indices[edge] > node:
                _add_edge(graph, node, np.int64(source.indices[edge]), source.weights[edge])


@subroutine
def _gather(graph: _Remainder, node: int, ends: Array) -> int:
    """Merge the node's parallel edges, list the ends that remain, and count them."""
    links, head, degree = graph.links, 2 * len(graph.weights) + node, 0
    end = np.int64(links[head, _NEXT])
    while end != head:
        neighbour, following = links[end, _TARGET], np.int64(links[end, _NEXT])
        if graph.slots[neighbour] < 0:
            graph.slots[neighbour], ends[degree] = end, end
            degree += 1
        else:
            first, second = graph.weights[graph.slots[neighbour] >> 1], graph.weights[end >> 1]
            graph.weights[graph.slots[neighbour] >> 1] = first + second
            if (first < 0) != (second < 0):  # what cancels holds both ends towards zero
                graph.ground[node] += 2 * min(abs(first), abs(second))
                graph.ground[neighbour] += 2 * min(abs(first), abs(second))
            _remove_edge(graph, end)
        end = following
    for i in range(degree):
        neighbour = links[ends[i], _TARGET]
        graph.slots[neighbour] = -1
    return degree


@subroutine
def _sort_by_weight(ends: Array, degree: int, weights: Array) -> None:
    """Shell sort; numba's own argsort allocates, and takes seconds to compile."""
    gap = degree
    while gap > 1:
        gap = gap // 3 + 1
        for i in range(gap, degree):
            end, j = ends[i], i
            while j >= gap and abs(weights[ends[j - gap] >> 1]) > abs(weights[end >> 1]):
                ends[j] = ends[j - gap]
                j -= gap
            ends[j] = end


@subroutine
def _join(graph: _Remainder, neighbours: Array, shares: Array, pivot: float, seed: int) -> None:
    """Add the clique with weights pivot · shareᵢ · shareⱼ, or a sample of it."""
    degree = len(shares)
    if degree <= _MOST_EXACT_DEGREE and degree * (degree - 1) // 2 <= graph.counters[0]:
        for i in range(degree):
            for j in range(i):
                weight = pivot * shares[i] * shares[j]
                _add_edge(graph, np.int64(neighbours[i]), np.int64(neighbours[j]), weight)
        return
    graph.counters[2] += 1
    later = graph.later
    later[degree] = 0.0
    for i in range(degree - 1, -1, -1):
        later[i] = later[i + 1] + abs(shares[i])
    for i in range(degree - 1):
        draw = later[i + 1] * ((scramble(seed + i) >> np.uint64(11)) / 2.0**53)
        low, high = i + 1, degree
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if later[middle] > draw else (low, middle)
        weight = pivot * shares[i] * np.copysign(later[i + 1], shares[low])
        _add_edge(graph, np.int64(neighbours[i]), np.int64(neighbours[low]), weight)


@kernel
def _eliminate(graph: _Remainder, out: Columns, most_degree: int, seed: int) -> tuple[int, int]:
    """Write columns of the factor, and return how many, with how many entries."""
    size, queue, ends = len(graph.ground), graph.queue, graph.ends
    done = count = 0
    while done < len(out.nodes) and count < _STEP_ENTRIES:
        while queue[size + graph.counters[1], _NEXT] >= size:
            graph.counters[1] += 1
        if graph.counters[1] > most_degree:
            break
        node = np.int64(queue[size + graph.counters[1], _NEXT])
        _unlink(queue, node)
        degree = _gather(graph, node, ends)
        if queue[node, _TARGET] < degree:
            _enqueue(graph, node, degree)  # its place in the queue was only a lower bound
            continue
        pivot = graph.ground[node]
        for i in range(degree):
            pivot += abs(graph.weights[ends[i] >> 1])
        _sort_by_weight(ends, degree, graph.weights)
        for i in range(degree):
            neighbour, share = (
                np.int64(graph.links[ends[i], _TARGET]),
                graph.weights[ends[i] >> 1] / pivot,
            )
            out.neighbours[count + i], out.shares[count + i] = neighbour, share
            graph.ground[neighbour] += abs(share) * graph.ground[node]
            _remove_edge(graph, ends[i])
            if queue[neighbour, _TARGET] > 0:
                _unlink(queue, neighbour)
                _enqueue(graph, neighbour, np.int64(queue[neighbour, _TARGET] - 1))
        column = slice(count, count + degree)
        _join(graph, out.neighbours[column], out.shares[column], pivot, seed + count)
        out.nodes[done], out.pivots[done], out.lengths[done] = node, pivot, degree
        count += degree
        done += 1
    return done, count


@kernel
def _copy_rows(
    graph: _Remainder, nodes: Array, numbers: Array, indptr: Array, indices: Array, weights: Array
) -> None:
    for row in range(len(nodes)):
        degree = _gather(graph, nodes[row], graph.ends)
        for i in range(degree):
            neighbour = graph.links[graph.ends[i], _TARGET]
            indices[indptr[row] + i] = numbers[neighbour]
            weights[indptr[row] + i] = graph.weights[graph.ends[i] >> 1]
        indptr[row + 1] = indptr[row] + degree
