"""Smaller graphs whose nodes are groups of a larger one's."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr, as_csr
from graphspectral.core.components import row_sums
from graphspectral.core.kernels import kernel, subroutine
from graphspectral.core.threads import in_parallel, n_threads

_LEAST_SHARED_EDGES = 100_000


class Level(NamedTuple):
    """A graph whose nodes may stand for groups."""

    graph: Csr
    volumes: Array
    """Each node's weight in the original graph, its inner edges included."""
    degrees: Array
    """Each node's weight to other nodes of this level."""

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.volumes)


def finest_level(graph: Csr) -> Level:
    """Return a graph as its own first level."""
    degrees = row_sums(graph)
    return Level(graph, degrees, degrees)


def renumber(labels: Array) -> tuple[Array, int]:
    """Return the labels without gaps, and how many there are."""
    numbers = np.cumsum(np.bincount(labels) > 0, dtype=np.int32)
    return numbers[labels] - 1, int(numbers[-1])


def contract(level: Level, groups: Array, n_groups: int) -> Level:
    """Return the level with one node a group. `groups` is int32, without gaps."""
    graph = level.graph
    # Each group's members are chained: `firsts` starts a chain and `following` continues it.
    firsts, following = np.full(n_groups, -1, np.int32), np.empty(level.size, np.int32)
    room, volumes = np.zeros(n_groups + 1, np.int64), np.zeros(n_groups)
    _chain_members(level, groups, firsts, following, room, volumes)
    indptr, degrees = np.zeros(n_groups + 1, np.int64), np.zeros(n_groups)

    def merge_rows(rows: tuple[int, int]) -> tuple[Array, Array]:
        most = min(room[rows[1]] - room[rows[0]], (rows[1] - rows[0]) * n_groups) + 1
        indices, weights = np.empty(most, np.uint32), np.empty(most)
        scratch = np.zeros(n_groups)
        count = _merge_rows(
            graph, groups, firsts, following, scratch, indptr, indices, weights, degrees, *rows
        )
        return indices[:count], weights[:count]

    if room[-1] < _LEAST_SHARED_EDGES:
        indices, weights = merge_rows((0, n_groups))
    else:
        cuts = [
            0,
            *np.searchsorted(room, room[-1] * np.arange(1, n_threads()) / n_threads()),
            n_groups,
        ]
        pieces = in_parallel(merge_rows, list(pairwise(cuts)))
        indices, weights = (np.concatenate(arrays) for arrays in zip(*pieces, strict=True))
    return Level(as_csr(indptr.cumsum(), indices.view(np.int32), weights), volumes, degrees)


@subroutine
def gather_links(
    graph: Csr, node: int, labels: Array, links: Array, touched: Array, n_touched: int
) -> int:
    """Add the node's weight to each label into `links`, listing new labels in `touched`."""
    count = np.uint64(n_touched)
    for edge in range(np.uint64(graph.indptr[node]), np.uint64(graph.indptr[node + 1])):
        label = np.uint32(labels[graph.indices[edge]])
        touched[count] = label
        count += np.uint64(links[label] == 0)
        total = links[label] + graph.weights[edge]
        links[label] = total if total else 1e-300  # signed weights may cancel, but 0 means unlisted
    return int(np.int64(count))


@kernel
def _chain_members(
    level: Level, groups: Array, firsts: Array, following: Array, room: Array, volumes: Array
) -> None:
    for node in range(len(groups) - 1, -1, -1):
        group = groups[node]
        following[node], firsts[group] = firsts[group], node
        room[group + 1] += level.graph.indptr[node + 1] - level.graph.indptr[node]
        volumes[group] += level.volumes[node]
    for group in range(len(firsts)):
        room[group + 1] += room[group]


@kernel
def _merge_rows(
    graph: Csr,
    groups: Array,
    firsts: Array,
    following: Array,
    links: Array,
    row_lengths: Array,
    indices: Array,
    weights: Array,
    degrees: Array,
    start: int,
    stop: int,
) -> int:
    count = 0
    for group in range(start, stop):
        node, first, end = np.int64(firsts[group]), count, count
        while node >= 0:
            end = gather_links(graph, node, groups, links, indices, end)
            node = np.int64(following[node])
        links[group] = total = 0.0
        for entry in range(first, end):
            other = indices[entry]
            indices[count], weights[count] = other, links[other]
            total += links[other]
            links[other] = 0.0
            count += other != group
        row_lengths[group + 1], degrees[group] = count - first, total
    return count
