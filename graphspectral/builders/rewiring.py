"""Random graphs with given degrees."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.runtime.kernels import fetch_early, kernel, scramble, subroutine

_LEFT_IN_PLACE = 0.002
_MOST_ROUNDS = 12
_EDGES_AHEAD = 16


def rewire(sources: Array, targets: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Swap the ends of random pairs of edges, unless that would make a loop or repeat an edge.

    Each round offers every edge a swap. They end when hardly one can have stayed in place.
    """
    ends, in_place = np.column_stack([sources, targets]).astype(np.int32), 1.0
    places = np.arange(len(ends), dtype=np.int32)
    for _ in range(_MOST_ROUNDS):
        order = rng.permutation(len(ends))
        ends, places = ends.take(order, axis=0), places.take(order)
        table = np.zeros(1 << (5 * len(ends) // 2).bit_length(), np.uint64)
        n_moved = _swap_pairs(ends, rng.integers(2, size=len(ends), dtype=bool), table)
        in_place *= 1 - n_moved / (len(ends) + 10)  # by chance, a few stay on a small graph
        if in_place < _LEFT_IN_PLACE:
            break
    rewired = np.empty((2, len(ends)), np.int32)
    rewired[0, places], rewired[1, places] = ends.T
    return rewired[0], rewired[1]


@kernel
def _swap_pairs(ends: Array, is_flipped: Array, table: Array) -> int:
    """Pair each even edge with the next, and return the number of edges that moved.

    The table holds every edge that has been there in this round.
    """
    size, mask, n_moved = len(ends), np.uint64(len(table) - 1), 0
    for edge in range(size):
        if is_flipped[edge]:
            ends[edge, 0], ends[edge, 1] = ends[edge, 1], ends[edge, 0]
    for edge in range(size):
        later = min(edge + _EDGES_AHEAD, size - 1)
        fetch_early(table, _key(ends[later, 0], ends[later, 1]) & mask)
        key = _key(ends[edge, 0], ends[edge, 1])
        table[_slot(table, key)] = key
    for edge in range(0, size - 1, 2):
        later = min(edge + _EDGES_AHEAD, size - 2)
        fetch_early(table, _key(ends[later, 0], ends[later + 1, 1]) & mask)
        fetch_early(table, _key(ends[later + 1, 0], ends[later, 1]) & mask)
        a, b, c, d = ends[edge, 0], ends[edge, 1], ends[edge + 1, 0], ends[edge + 1, 1]
        one, two = _key(a, d), _key(c, b)
        if a != d and c != b and not table[_slot(table, one)] and not table[_slot(table, two)]:
            table[_slot(table, one)] = one
            table[_slot(table, two)] = two
            ends[edge, 1], ends[edge + 1, 1], n_moved = d, b, n_moved + 2
    return n_moved


@subroutine
def _key(one: int, two: int) -> np.uint64:
    return np.uint64(scramble((np.int64(min(one, two)) << 32) + max(one, two) + 1))


@subroutine
def _slot(table: Array, key: np.uint64) -> np.uint64:
    """Return the place of a key, or else the free one where it belongs."""
    mask = np.uint64(len(table) - 1)
    slot = key & mask
    while table[slot] != key and table[slot] != 0:
        slot = (slot + np.uint64(1)) & mask
    return slot
