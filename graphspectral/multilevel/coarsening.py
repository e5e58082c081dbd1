"""Smaller graphs whose nodes are groups of a larger one's."""

from typing import Any, NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr, as_csr
from graphspectral.core.numbering import members_by_label
from graphspectral.core.rows import even_ranges, fetch_rows, row_sums
from graphspectral.runtime.kernels import fetch_early, kernel, subroutine
from graphspectral.runtime.threads import in_parallel, n_threads
from graphspectral.scores.totals import Totals, part_totals

CACHED_NODES = 50_000
"""On a graph with more nodes, the order in which memory is read starts to matter."""
_LEAST_SHARED_EDGES = 100_000
_EDGES_AHEAD = 24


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

    @property
    def inner_weights(self) -> Array:
        """Each node's weight inside itself, with both ends of an edge counted."""
        return np.maximum(self.volumes - self.degrees, 0)

    @property
    def n_edges(self) -> int:
        """The number of edges, each counted once."""
        return len(self.graph.indices) // 2


class _Rows(NamedTuple):
    """A graph that is being written."""

    lengths: Array
    indices: Array
    weights: Array
    degrees: Array


def finest_level(graph: Csr) -> Level:
    """Return a graph as its own first level."""
    degrees = row_sums(graph)
    return Level(graph, degrees, degrees)


def level_totals(level: Level, labels: Array) -> Totals:
    """Add up the parts of a level."""
    return part_totals(level.graph, level.volumes, labels)


def contract(level: Level, groups: Array, n_groups: int) -> Level:
    """Return the level with one node a group. `groups` is int32, without gaps."""
    members, bounds = members_by_label(groups, n_groups)
    room, volumes = np.zeros(n_groups + 1, np.int64), np.zeros(n_groups)
    _add_up_groups(level, groups, room, volumes)
    indices, weights = np.empty(room[-1], np.uint32), np.empty(room[-1])
    merged = _Rows(np.zeros(n_groups + 1, np.int64), indices, weights, np.empty(n_groups))

    def merge(rows: tuple[int, int]) -> slice:
        start, scratch = room[rows[0]], np.zeros(n_groups)
        end = _merge(level.graph, groups, members, bounds, scratch, merged, start, *rows)
        return slice(start, end)

    if len(level.graph.indices) < _LEAST_SHARED_EDGES:
        end = merge((0, n_groups)).stop
    else:
        work = np.bincount(groups + 1, np.diff(level.graph.indptr), n_groups + 1).cumsum()
        first, *others = in_parallel(merge, even_ranges(work, n_threads()))
        end = first.stop
        for piece in others:  # close the gaps between the threads' pieces
            start, end = end, end + piece.stop - piece.start
            indices[start:end], weights[start:end] = indices[piece], weights[piece]
    graph = as_csr(merged.lengths.cumsum(), indices[:end].view(np.int32), weights[:end])
    return Level(graph, volumes, merged.degrees)


@subroutine
def gather_links(
    graph: Csr, node: int, labels: Array, links: Array, touched: Array, n_touched: int, totals: Any
) -> int:
    """Add the node's weight to each label into `links`, listing new labels in `touched`.

    A caller that takes the rows in order passes the `totals` by label that it will read, or else
    None. On a large graph those are fetched early, with all else that the next rows need.
    """
    indptr, indices, weights = graph
    count, end = np.uint64(n_touched), np.uint64(indptr[node + 1])
    near, far = np.uint64(_EDGES_AHEAD), np.uint64(2 * _EDGES_AHEAD)
    looks_ahead = len(labels) > CACHED_NODES and end + far < len(indices)
    for edge in range(np.uint64(indptr[node]), end):
        if totals is not None and looks_ahead:
            fetch_early(labels, indices[edge + far])
            fetch_early(links, labels[indices[edge + near]])
            fetch_early(totals, labels[indices[edge + near]])
        label = np.uint32(labels[indices[edge]])
        touched[count] = label
        count += np.uint64(links[label] == 0)
        total = links[label] + weights[edge]
        links[label] = total if total else 1e-300  # signed weights may cancel, but 0 means unlisted
    return int(np.int64(count))


@kernel
def _add_up_groups(level: Level, groups: Array, room: Array, volumes: Array) -> None:
    """Also count, in `room`, the most entries that the groups before each can have."""
    for node, group in enumerate(groups):
        room[group + 1] += level.graph.indptr[node + 1] - level.graph.indptr[node]
        volumes[group] += level.volumes[node]
    for group in range(len(volumes)):
        room[group + 1] = room[group] + min(room[group + 1], len(volumes) + 1)


@kernel
def _merge(
    graph: Csr,
    groups: Array,
    members: Array,
    bounds: Array,
    links: Array,
    merged: _Rows,
    count: int,
    start: int,
    stop: int,
) -> int:
    """Write the rows of some groups from entry `count` on, and return where they end."""
    for group in range(start, stop):
        first = end = count
        for position in range(bounds[group], bounds[group + 1]):
            fetch_rows(graph, members, position, len(members))
            end = gather_links(graph, members[position], groups, links, merged.indices, end, None)
        links[group] = total = 0.0
        for entry in range(first, end):
            other = merged.indices[entry]
            merged.indices[count], merged.weights[count] = other, links[other]
            total += links[other]
            links[other] = 0.0
            count += other != group
        merged.lengths[group + 1], merged.degrees[group] = count - first, total
    return count
