"""Moving single nodes between parts, on one level."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.kernels import kernel, subroutine
from graphspectral.cuts.objectives import Objective, joining_gain
from graphspectral.cuts.scores import outward_weights
from graphspectral.linalg.coarsening import Level, gather_links

_MOST_VISITS = 50  # to each node, on average
_STEP_EDGES = 20_000_000  # how far one kernel call goes, so that Ctrl-C is heard
_NOISE = 1e-12
_MOST_CLIMBING_DEGREE = 64
_MOST_FRONTIER = 256
_MOST_CLIMB = 2048
_FAILURES_PER_PATIENCE = 3
_LISTED, _MOVED = 1, 2


class Parts(NamedTuple):
    """A labelling with its running totals, and scratch space."""

    labels: Array
    counts: Array
    volumes: Array
    cuts: Array
    links: Array
    touched: Array
    unused: Array
    """The first label that no node has had yet, as one number."""


class Queue(NamedTuple):
    """A ring of nodes that may have a better part. `state` is its head and length."""

    ring: Array
    waiting: Array
    state: Array


class Search(NamedTuple):
    """Scratch space for chains of moves."""

    marks: Array
    gains: Array
    frontier: Array
    chain: Array
    """Each move's node and the part that it left."""
    chain_links: Array
    """The weights that undo each move."""


def improve(
    level: Level,
    labels: Array,
    objective: Objective,
    order: Array,
    patience: int = 0,
    only: bool = False,
) -> None:
    """Move nodes while that gains, changing the int32 labels in place.

    Visits start with the nodes in `order`, and keep to them if `only`. With `patience`, a node that
    cannot gain alone then starts a chain of moves, which may lose for that many steps and is undone
    if it never pays (Fiduccia and Mattheyses, 1982).
    """
    n_used = int(labels.max()) + 1
    n_parts = n_used if objective.keeps_parts else min(n_used + level.size, 2 * n_used + 4096)
    cuts: Array = np.zeros(n_parts)
    if objective.is_cut:
        outward = outward_weights(level.graph, labels)
        cuts, order = np.bincount(labels, outward), order[outward[order] > 0]
    totals = np.bincount(labels, minlength=n_parts), np.bincount(labels, level.volumes, n_parts)
    scratch = np.zeros(n_parts), np.empty(n_parts + 1, np.uint32), np.array([n_used])
    parts = Parts(labels, *totals, cuts, *scratch)
    queue = Queue(np.empty(level.size, np.int32), np.full(level.size, only), np.zeros(2, np.int64))
    queue.ring[: len(order)], queue.waiting[order], queue.state[1] = order, True, len(order)

    def settle() -> None:
        budget = _MOST_VISITS * (len(level.graph.indices) + level.size)
        while queue.state[1] and budget > 0:
            _work_queue(level, parts, objective, queue, min(budget, _STEP_EDGES))
            budget -= _STEP_EDGES

    settle()
    if patience:
        search = Search(
            np.zeros(level.size, np.uint8),
            np.empty(level.size),
            np.empty(_MOST_FRONTIER, np.int64),
            np.empty((_MOST_CLIMB, 2), np.int64),
            np.empty((_MOST_CLIMB, 2)),
        )
        _climb(level, parts, objective, queue, order, patience, search)
        settle()


@subroutine
def _best_move(
    level: Level, parts: Parts, objective: Objective, node: int
) -> tuple[float, int, float, float]:
    """Return the best move's gain and target (or -1), and the weights to the old and new part."""
    own, links = np.uint32(parts.labels[node]), parts.links
    if objective.keeps_parts and parts.counts[own] == 1:
        return -np.inf, -1, 0.0, 0.0
    n_touched = gather_links(level.graph, node, parts.labels, links, parts.touched, 0)
    degree, volume, own_link = level.degrees[node], level.volumes[node], links[own]
    best, target, target_link = -np.inf, -1, 0.0
    if own_link < 0 and objective.keeps_parts:  # among enemies, even a part of strangers is better
        for part in range(len(links)):
            if links[part] == 0:
                best, target = 0.0, part
                break
    for i in range(n_touched):
        part = parts.touched[i]
        link, links[part] = links[part], 0.0
        gain = joining_gain(objective, link, degree, volume, parts.cuts[part], parts.volumes[part])
        if gain > best and part != own:
            best, target, target_link = gain, int(np.int64(part)), link
    if best < 0 and parts.unused[0] < len(links) and parts.counts[own] > 1:
        best, target, target_link = 0.0, parts.unused[0], 0.0
    rest_cut, rest_volume = parts.cuts[own] - degree + 2 * own_link, parts.volumes[own] - volume
    staying = joining_gain(objective, own_link, degree, volume, rest_cut, rest_volume)
    return best - staying - _NOISE * abs(staying) - objective.inertia, target, own_link, target_link


@subroutine
def _move(level: Level, parts: Parts, node: int, target: int, own_link: float, link: float) -> None:
    own = parts.labels[node]
    parts.labels[node] = target
    parts.unused[0] += target == parts.unused[0]
    parts.counts[own] -= 1
    parts.counts[target] += 1
    parts.volumes[own] -= level.volumes[node]
    parts.volumes[target] += level.volumes[node]
    parts.cuts[own] += 2 * own_link - level.degrees[node]
    parts.cuts[target] += level.degrees[node] - 2 * link


@subroutine
def _wake_neighbours(level: Level, labels: Array, queue: Queue, node: int) -> None:
    ring, waiting, state = queue
    tail, label = state[0] + state[1], labels[node]
    for edge in range(np.uint64(level.graph.indptr[node]), np.uint64(level.graph.indptr[node + 1])):
        neighbour = level.graph.indices[edge]
        if not waiting[neighbour] and labels[neighbour] != label:
            ring[tail - len(ring) if tail >= len(ring) else tail] = neighbour
            waiting[neighbour] = True
            tail += 1
    state[1] = tail - state[0]


@kernel
def _work_queue(
    level: Level, parts: Parts, objective: Objective, queue: Queue, budget: int
) -> None:
    ring, waiting, state = queue
    while state[1] and budget > 0:
        node = np.int64(ring[state[0]])
        state[0] = state[0] + 1 if state[0] + 1 < len(ring) else 0
        state[1] -= 1
        waiting[node] = False
        budget -= 1 + level.graph.indptr[node + 1] - level.graph.indptr[node]
        gain, target, own_link, link = _best_move(level, parts, objective, node)
        if gain > 0:
            _move(level, parts, node, target, own_link, link)
            _wake_neighbours(level, parts.labels, queue, node)


@kernel
def _climb(
    level: Level,
    parts: Parts,
    objective: Objective,
    queue: Queue,
    seeds: Array,
    patience: int,
    search: Search,
) -> None:
    """Grow a chain from each seed, always taking the best move beside it. No node moves twice."""
    indptr, indices, _ = level.graph
    marks, gains, frontier, chain, chain_links = search
    n_failures = 0
    for seed in seeds:
        if n_failures > patience * _FAILURES_PER_PATIENCE:
            break
        if marks[seed]:
            continue
        frontier[0], gains[seed], n_frontier = seed, np.inf, 1
        total = best_total = 0.0
        length = best_length = 0
        while n_frontier and length - best_length < patience and length < _MOST_CLIMB:
            top = 0
            for i in range(n_frontier):
                if gains[frontier[i]] >= gains[frontier[top]]:
                    top = i
            node = frontier[top]
            gain, target, own_link, link = _best_move(level, parts, objective, node)
            if gains[node] == np.inf and n_frontier > 1:  # it had not been weighed yet
                gains[node] = gain
                continue
            n_frontier -= 1
            frontier[top], marks[node] = frontier[n_frontier], 0
            if target < 0:
                continue
            chain[length, 0], chain[length, 1] = node, parts.labels[node]
            chain_links[length, 0], chain_links[length, 1] = link, own_link
            _move(level, parts, node, target, own_link, link)
            marks[node] = _MOVED
            length += 1
            total += gain
            if total > best_total:
                best_total, best_length = total, length
            for edge in range(indptr[node], indptr[node + 1]):
                other = np.int64(indices[edge])
                small = indptr[other + 1] - indptr[other] <= _MOST_CLIMBING_DEGREE
                if marks[other] == _MOVED or not small or parts.labels[other] == target:
                    continue
                gains[other] = np.inf
                if not marks[other] and n_frontier < _MOST_FRONTIER:
                    frontier[n_frontier], marks[other] = other, _LISTED
                    n_frontier += 1
        n_failures = 0 if best_length else n_failures + 1
        for i in range(n_frontier):
            marks[frontier[i]] = 0
        for i in range(length - 1, -1, -1):
            if i >= best_length:
                _move(level, parts, chain[i, 0], chain[i, 1], chain_links[i, 0], chain_links[i, 1])
            else:
                _wake_neighbours(level, parts.labels, queue, chain[i, 0])
