"""Chains of moves, which may lose for a while and are undone if they never pay.

This is the search of Fiduccia and Mattheyses (1982), kept near one node at a time.
"""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.multilevel.coarsening import Level
from graphspectral.multilevel.moves import (
    Parts,
    best_move,
    move,
    settle,
    track_parts,
    wake_neighbours,
)
from graphspectral.multilevel.objectives import Objective
from graphspectral.runtime.kernels import kernel, subroutine

_MOST_DEGREE = 64
_MOST_FRONTIER = 256
_MOST_LENGTH = 2048
_FAILURES_PER_PATIENCE = 3
_LISTED, _MOVED = 1, 2
_UNWEIGHED = np.inf


class _Chain(NamedTuple):
    """Scratch space for one chain at a time."""

    marks: Array
    gains: Array
    frontier: Array
    """The nodes beside the chain, which may move next."""
    moves: Array
    """Each move's node and the part that it left."""
    undoing_links: Array


def improve_by_chains(
    level: Level, labels: Array, objective: Objective, order: Array, patience: int
) -> None:
    """Do as `improve` does, then start chains, which may lose `patience` times, on the borders."""
    parts = track_parts(level, labels, objective)
    seeds = order[parts.awake[order]]
    settle(level, parts, objective, order)
    chain = _Chain(
        np.zeros(level.size, np.uint8),
        np.empty(level.size),
        np.empty(_MOST_FRONTIER, np.int64),
        np.empty((_MOST_LENGTH, 2), np.int64),
        np.empty((_MOST_LENGTH, 2)),
    )
    _try_seeds(level, parts, objective, seeds, patience, chain)
    settle(level, parts, objective, order)


@kernel
def _try_seeds(
    level: Level, parts: Parts, objective: Objective, seeds: Array, patience: int, chain: _Chain
) -> None:
    """Keep the head of each seed's chain that gains most. No node moves twice."""
    n_failures = 0
    for seed in seeds:
        if n_failures > patience * _FAILURES_PER_PATIENCE:
            break
        if chain.marks[seed]:
            continue
        length, n_kept = _grow(level, parts, objective, seed, patience, chain)
        n_failures = 0 if n_kept else n_failures + 1
        for i in range(length - 1, -1, -1):
            node, part = chain.moves[i, 0], chain.moves[i, 1]
            if i < n_kept:
                wake_neighbours(level, parts, node)
            else:
                move(level, parts, node, part, chain.undoing_links[i, 0], chain.undoing_links[i, 1])


@subroutine
def _grow(
    level: Level, parts: Parts, objective: Objective, seed: int, patience: int, chain: _Chain
) -> tuple[int, int]:
    """Always make the best move beside the chain; return its length, and that of its best head."""
    marks, gains, frontier, moves, undoing_links = chain
    frontier[0], gains[seed], n_frontier = seed, _UNWEIGHED, 1
    total = best_total = 0.0
    length = best_length = 0
    while n_frontier and length - best_length < patience and length < _MOST_LENGTH:
        top = 0
        for i in range(n_frontier):
            if gains[frontier[i]] >= gains[frontier[top]]:
                top = i
        node = frontier[top]
        gain, target, own_link, link = best_move(level, parts, objective, node)
        if gains[node] == _UNWEIGHED and n_frontier > 1:
            gains[node] = gain
            continue
        n_frontier -= 1
        frontier[top], marks[node] = frontier[n_frontier], 0
        if target < 0:
            continue
        moves[length, 0], moves[length, 1] = node, parts.labels[node]
        undoing_links[length, 0], undoing_links[length, 1] = link, own_link
        move(level, parts, node, target, own_link, link)
        marks[node] = _MOVED
        length, total = length + 1, total + gain
        if total > best_total:
            best_total, best_length = total, length
        n_frontier = _list_neighbours(level, parts.labels, node, chain, n_frontier)
    for i in range(n_frontier):
        marks[frontier[i]] = 0
    return length, best_length


@subroutine
def _list_neighbours(level: Level, labels: Array, node: int, chain: _Chain, n_frontier: int) -> int:
    """Add those that could follow the node to the frontier, and return its new size."""
    indptr, indices, _ = level.graph
    for edge in range(indptr[node], indptr[node + 1]):
        other = np.int64(indices[edge])
        is_hub = indptr[other + 1] - indptr[other] > _MOST_DEGREE
        if chain.marks[other] == _MOVED or is_hub or labels[other] == labels[node]:
            continue
        chain.gains[other] = _UNWEIGHED
        if not chain.marks[other] and n_frontier < _MOST_FRONTIER:
            chain.frontier[n_frontier], chain.marks[other] = other, _LISTED
            n_frontier += 1
    return n_frontier
