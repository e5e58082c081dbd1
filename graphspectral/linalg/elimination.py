"""A Cholesky factor of a Laplacian whose fill cannot explode.

Eliminating a node joins its neighbours in a clique. Nodes go in order of least degree, and the
clique is exact while it is small and fits in the room that earlier steps have freed: paths and
trees factor exactly, and roads nearly so. Otherwise a random tree with the clique's expected
weights stands in (Kyng and Sachdeva, 2016; Gao, Kyng and Spielman, 2023), so the remaining graph
never outgrows the original. Nothing is subtracted, so any spread of weights is safe.
"""

from typing import Any, NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.rows import edges_of
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.simd import CACHE_LINE, load, store, zeros
from graphspectral.runtime.kernels import kernel, scramble, subroutine
from graphspectral.runtime.threads import in_parallel

_MOST_EXACT_DEGREE = 12
_STEP_ENTRIES = 2**20  # how much of the factor one kernel call writes, so that Ctrl-C is heard
_NEXT, _PREVIOUS, _TARGET = 0, 1, 2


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


class Factor:
    """Solves (A + shift) x = b approximately, for blocks b."""

    def __init__(self, operator: Laplacian, shift: float, seed: int) -> None:
        size, n_edges = operator.size, len(operator.graph.indices) // 2
        room = n_edges + _MOST_EXACT_DEGREE**2
        remainder = _Remainder(
            np.empty((2 * room + size, 3), np.int32),
            np.empty(room),
            np.arange(room - 1, -1, -1, dtype=np.int32),
            np.empty((2 * size + 1, 3), np.int32),
            (operator.ground + shift) * operator.mass,
            np.full(size, -1, np.int32),
            np.empty(size, np.int64),
            np.empty(size),
            np.array([room, 0, 0]),
        )
        _fill_remainder(operator.graph, remainder)
        self.order, self.pivots = np.empty(size, np.uint32), np.empty(size)
        self.indptr = np.zeros(size + 1, np.int64)
        indices, shares, done = [], [], 0
        while done < size:
            indices.append(np.empty(_STEP_ENTRIES + size, np.uint32))
            shares.append(np.empty(_STEP_ENTRIES + size))
            first = self.indptr[done]
            done = _eliminate(
                remainder, self.order, self.pivots, self.indptr, indices[-1], shares[-1],
                done, seed,
            )  # fmt: skip
            written = slice(self.indptr[done] - first)
            indices[-1], shares[-1] = indices[-1][written], shares[-1][written]
        self.indices, self.shares = np.concatenate(indices), np.concatenate(shares)
        self.mass, self.is_exact = operator.mass, not remainder.counters[2]

    def solve(self, block: Array) -> None:
        """Replace each column b of a float64 block by x."""
        arrays = self.order, self.pivots, self.indptr, self.indices, self.shares, self.mass
        columns = range(0, block.shape[1], CACHE_LINE // block.itemsize)
        in_parallel(lambda column: _substitute(*arrays, block, column), columns)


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
    # Joining at the back spreads eliminations evenly, which keeps chains of sums short.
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
            graph.weights[graph.slots[neighbour] >> 1] += graph.weights[end >> 1]
            _remove_edge(graph, end)
        end = following
    for i in range(degree):
        graph.slots[links[ends[i], _TARGET]] = -1
    return degree


@subroutine
def _sort_by_weight(ends: Array, degree: int, weights: Array) -> None:
    """Shell sort; numba's own argsort allocates, and takes seconds to compile."""
    gap = degree
    while gap > 1:
        gap = gap // 3 + 1
        for i in range(gap, degree):
            end, j = ends[i], i
            while j >= gap and weights[ends[j - gap] >> 1] > weights[end >> 1]:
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
        later[i] = later[i + 1] + shares[i]
    for i in range(degree - 1):
        draw = later[i + 1] * ((scramble(seed + i) >> np.uint64(11)) / 2.0**53)
        low, high = i + 1, degree
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if later[middle] > draw else (low, middle)
        weight = pivot * shares[i] * later[i + 1]
        _add_edge(graph, np.int64(neighbours[i]), np.int64(neighbours[low]), weight)


@kernel
def _eliminate(
    graph: _Remainder,
    order: Array,
    pivots: Array,
    indptr: Array,
    indices: Array,
    shares: Array,
    done: int,
    seed: int,
) -> int:
    """Write more columns of the factor, and return how many there now are."""
    size, queue, count = len(order), graph.queue, 0
    ends = graph.ends
    while done < size and count < _STEP_ENTRIES:
        while queue[size + graph.counters[1], _NEXT] >= size:
            graph.counters[1] += 1
        node = np.int64(queue[size + graph.counters[1], _NEXT])
        _unlink(queue, node)
        degree = _gather(graph, node, ends)
        if queue[node, _TARGET] < degree:
            _enqueue(graph, node, degree)  # its place in the queue was only a lower bound
            continue
        pivot = graph.ground[node]
        for i in range(degree):
            pivot += graph.weights[ends[i] >> 1]
        _sort_by_weight(ends, degree, graph.weights)
        for i in range(degree):
            neighbour = np.int64(graph.links[ends[i], _TARGET])
            indices[count + i], shares[count + i] = neighbour, graph.weights[ends[i] >> 1] / pivot
            graph.ground[neighbour] += shares[count + i] * graph.ground[node]
            _remove_edge(graph, ends[i])
            if queue[neighbour, _TARGET] > 0:
                _unlink(queue, neighbour)
                _enqueue(graph, neighbour, np.int64(queue[neighbour, _TARGET] - 1))
        column = slice(count, count + degree)
        _join(graph, indices[column], shares[column], pivot, seed + indptr[done])
        order[done], pivots[done], indptr[done + 1] = node, pivot, indptr[done] + degree
        count += degree
        done += 1
    return done


@kernel
def _substitute(
    order: Array,
    pivots: Array,
    indptr: Array,
    indices: Array,
    shares: Array,
    mass: Array,
    block: Array,
    column: int,
) -> None:
    line: Any = zeros(block, 1)
    for node in range(len(block)):
        store(block, node, column, mass[node] * load(block, node, column, line))
    for step in range(len(order)):
        flow = load(block, order[step], column, line)
        for entry in range(indptr[step], indptr[step + 1]):
            total = load(block, indices[entry], column, line) + shares[entry] * flow
            store(block, indices[entry], column, total)
    for step in range(len(order) - 1, -1, -1):
        total = (1 / pivots[step]) * load(block, order[step], column, line)
        for entry in range(indptr[step], indptr[step + 1]):
            total = total + shares[entry] * load(block, indices[entry], column, line)
        store(block, order[step], column, total)
