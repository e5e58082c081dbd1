"""Random graphs with given degrees."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import number_pairs

_MOVES_PER_EDGE = 3
_MOST_ROUNDS = 12


def rewire(sources: Array, targets: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Swap the ends of random pairs of edges, unless that would make a loop or repeat an edge."""
    n_moves = 0
    for _ in range(_MOST_ROUNDS):
        is_flipped = rng.integers(2, size=len(sources), dtype=bool)
        sources, targets = np.where(is_flipped, [targets, sources], [sources, targets])
        partners = rng.permutation(len(sources)).astype(np.int32)
        offered = _traded(targets, partners)
        starts, ends = np.tile(sources, 2), np.append(offered, targets)
        edges = number_pairs(np.minimum(starts, ends), np.maximum(starts, ends))[0]
        is_new = (np.bincount(edges)[edges[: len(sources)]] == 1) & (sources != offered)
        is_moved = is_new & _traded(is_new, partners)
        targets = np.where(is_moved, offered, targets)
        n_moves += int(is_moved.sum())
        if n_moves >= _MOVES_PER_EDGE * len(sources):
            break
    return sources, targets


def _traded(values: Array, order: Array) -> Array:
    """Exchange values between the first and the last of the order, and so on inwards."""
    traded = np.empty_like(values)
    traded[order] = values[order[::-1]]
    return traded
