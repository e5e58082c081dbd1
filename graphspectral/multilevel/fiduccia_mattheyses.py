"""Chains of moves, which may lose for a while and are undone if they never pay.

This is the search of Fiduccia and Mattheyses (1982), kept near one node at a time.
"""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.multilevel.levels import Level
from graphspectral.multilevel.links import Tally, tally_of
from graphspectral.multilevel.moves import Parts, Scratch, best_move, move, settle, wake_neighbours
from graphspectral.multilevel.objectives import Objective
from graphspectral.runtime.kernels import subroutine
from graphspectral.runtime.team import Team

_MOST_DEGREE = 64
_MOST_FRONTIER = 256
_MOST_LENGTH = 2048
_FAILURES_PER_PATIENCE = 3
_LISTED, _MOVED = 1, 2
_UNWEIGHED = np.inf


class Chain(NamedTuple):
    """Scratch space for one chain at a time."""

    marks: Array
    gains: Array
    frontier: Array
    """The nodes beside the chain, which may move next."""
    moves: Array
    """Each move's node and the part that it left."""
    undoing_links: Array
    patience: int


def new_chain(n_nodes: int, patience: int) -> Chain:
    """Return room for chains that may lose `patience` times, on levels of up to so many nodes."""
    return Chain(
        np.empty(n_nodes, np.uint8),
        np.empty(n_nodes),
        np.empty(_MOST_FRONTIER, np.int64),
        np.empty((_MOST_LENGTH, 2), np.int64),
        np.empty((_MOST_LENGTH, 2)),
        patience,
    )


@subroutine
def run_chains(
    team: Team,
    level: Level,
    parts: Parts,
    objective: Objective,
    order: Array,
    scratch: Scratch,
    chain: Chain,
) -> None:
    """Start a chain at each node that was on a border, and keep the head that gains most.

    No node moves twice.
    """
    n_failures, patience, tally = 0, chain.patience, tally_of(scratch.tallies, 0)
    for node in range(len(parts.labels)):
        chain.marks[node] = 0
    for seed in order:
        if n_failures > patience * _FAILURES_PER_PATIENCE:
            break
        if chain.marks[seed] or not scratch.outward[seed] > 0:
            continue
        length, n_kept = _grow(level, parts, objective, np.int64(seed), tally, chain)
        n_failures = 0 if n_kept else n_failures + 1
        for i in range(length - 1, -1, -1):
            node, part = chain.moves[i, 0], chain.moves[i, 1]
            if i < n_kept:
                wake_neighbours(level, parts, node, np.int64(parts.labels[node]))
            else:
                links = chain.undoing_links[i, 0], chain.undoing_links[i, 1]
                move(level, parts, objective, node, part, *links)
    settle(team, level, parts, objective, order, 0.0, scratch)


@subroutine
def _grow(
    level: Level, parts: Parts, objective: Objective, seed: int, tally: Tally, chain: Chain
) -> tuple[int, int]:
    """Always make the best move beside the chain; return its length, and that of its best head."""
    marks, gains, frontier, moves, undoing_links, patience = chain
    frontier[0], gains[seed], n_frontier = seed, _UNWEIGHED, 1
    total = best_total = 0.0
    length = best_length = 0
    while n_frontier and length - best_length < patience and length < _MOST_LENGTH:
        top = 0
        for i in range(n_frontier):
            if gains[frontier[i]] >= gains[frontier[top]]:
                top = i
        node = frontier[top]
        gain, target, own_link, link = best_move(level, parts, objective, node, tally)
        if gains[node] == _UNWEIGHED and n_frontier > 1:
            gains[node] = gain
            continue
        n_frontier -= 1
        frontier[top], marks[node] = frontier[n_frontier], 0
        if target < 0:
            continue
        moves[length, 0], moves[length, 1] = node, parts.labels[node]
        undoing_links[length, 0], undoing_links[length, 1] = link, own_link
        move(level, parts, objective, node, target, own_link, link)
        marks[node] = _MOVED
        length, total = length + 1, total + gain
        if total > best_total:
            best_total, best_length = total, length
        n_frontier = _list_neighbours(level, parts.labels, node, chain, n_frontier)
    for i in range(n_frontier):
        marks[frontier[i]] = 0
    return length, best_length


@subroutine
def _list_neighbours(level: Level, labels: Array, node: int, chain: Chain, n_frontier: int) -> int:
    """Add those that could follow the node to the frontier, and return its new size."""
    indptr, indices = level.graph[:2]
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
