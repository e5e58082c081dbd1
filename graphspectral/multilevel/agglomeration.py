"""Merging neighbouring nodes of a level pair by pair, always the best pair next."""

from typing import Any, NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import renumber
from graphspectral.core.pieces import root_of
from graphspectral.multilevel.levels import Level
from graphspectral.multilevel.objectives import Objective, joining_gain
from graphspectral.runtime.kernels import kernel, subroutine


class Merges(NamedTuple):
    """Merges in order. A group goes by the number of one of its nodes."""

    pairs: Array
    """Each merge's host, which keeps its number, and the group that joins it."""
    ratings: Array

    def labels(self, n_nodes: int, n_merges: int | None = None) -> Array:
        """Return each node's group, without gaps, after the first merges."""
        parents = np.arange(n_nodes, dtype=np.int32)
        parents[self.pairs[:n_merges, 1]] = self.pairs[:n_merges, 0]
        while not np.array_equal(higher := parents[parents], parents):
            parents = higher
        return renumber(parents)[0]


class _Forest(NamedTuple):
    """The groups so far. A group's links fill a chain of its members' rows of the matrix."""

    indptr: Array
    others: Array
    weights: Array
    lengths: Array
    """How much of each row is in use."""
    next_rows: Array
    last_rows: Array
    parents: Array
    volumes: Array
    cuts: Array
    partners: Array
    ratings: Array
    winners: Array
    """A knockout tournament: entry 1 is the group with the best rating."""
    links: Array
    touched: Array


def agglomerate(level: Level, objective: Objective | None = None, k: int = 1) -> Merges:
    """Merge until k groups are left, or no two are neighbours.

    A pair is rated by what the objective gains. Without one it is rated by its affinity: the
    weight between the two, over that which the configuration model expects.
    """
    (indptr, indices, weights, _), size = level.graph, level.size
    rows = np.arange(size, dtype=np.int32)
    forest = _Forest(
        indptr,
        indices.astype(np.int32),
        weights.copy(),
        indptr[1:] - indptr[:-1],
        np.full(size, -1),
        rows.copy(),
        rows,
        level.volumes / (1 if objective else np.sqrt(level.volumes.sum()) or 1),
        level.degrees.copy(),
        np.empty(size, np.int32),
        np.full(size, -np.inf),
        np.concatenate([rows, rows]),
        np.zeros(size),
        np.empty(size + 1, np.int32),
    )
    pairs, ratings = np.empty((max(size - k, 0), 2), np.int32), np.empty(max(size - k, 0))
    count = _merge_best(forest, objective, pairs, ratings)
    return Merges(pairs[:count], ratings[:count])


@kernel
def _merge_best(forest: _Forest, objective: Any, pairs: Array, ratings: Array) -> int:
    """The larger of two groups rates their pair. So a merge makes no other rating too low, and one
    that it leaves too high is put right when it comes to the top.
    """
    size, count, n_rated = len(forest.parents), 0, 0
    while count < len(pairs):
        host = n_rated if n_rated < size else np.int64(forest.winners[1])
        if forest.parents[host] != host:  # it wins only where nothing is left to merge
            break
        _rate(forest, objective, host)
        _replay(forest, host)
        n_rated += 1
        if n_rated < size or forest.winners[1] != host:
            continue
        if forest.ratings[host] == -np.inf:
            break
        guest = np.int64(forest.partners[host])
        pairs[count, 0], pairs[count, 1], ratings[count] = host, guest, forest.ratings[host]
        count += 1
        forest.parents[guest] = host
        forest.next_rows[forest.last_rows[host]] = guest
        forest.last_rows[host] = forest.last_rows[guest]
        forest.volumes[host] += forest.volumes[guest]
        forest.ratings[host], forest.ratings[guest] = np.inf, -np.inf
        _replay(forest, guest)
        _replay(forest, host)
    return count


@subroutine
def _rate(forest: _Forest, objective: Any, group: int) -> None:
    """Leave the group one link to each neighbour, and find its best partner."""
    links, touched, volumes = forest.links, forest.touched, forest.volumes
    row, count, cut = group, 0, 0.0
    while row >= 0:
        for entry in range(forest.indptr[row], forest.indptr[row] + forest.lengths[row]):
            other = root_of(forest.parents, np.int64(forest.others[entry]))
            if other != group:
                touched[count] = other
                count += links[other] == 0
                links[other] = (links[other] + forest.weights[entry]) or 1e-300  # 0 means unlisted
                cut += forest.weights[entry]
        row = forest.next_rows[row]
    forest.cuts[group], forest.ratings[group] = cut, -np.inf
    row, forest.lengths[group] = group, 0
    for other in touched[:count]:
        while forest.lengths[row] == forest.indptr[row + 1] - forest.indptr[row]:
            row = forest.next_rows[row]
            forest.lengths[row] = 0
        entry, link = forest.indptr[row] + forest.lengths[row], links[other]
        forest.others[entry], forest.weights[entry], links[other] = other, link, 0.0
        forest.lengths[row] += 1
        if volumes[other] <= volumes[group]:
            if objective is None:
                rating = link / volumes[group] / volumes[other]
            else:
                guest = forest.cuts[other], volumes[other]
                rating = joining_gain(objective, link, *guest, cut, volumes[group])
                rating -= joining_gain(objective, 0.0, *guest, 0.0, 0.0)
            if not rating <= forest.ratings[group]:
                forest.ratings[group], forest.partners[group] = rating, other
    forest.next_rows[row], forest.last_rows[group] = -1, row


@subroutine
def _replay(forest: _Forest, group: int) -> None:
    """Play the group's matches again. A tie goes to the smaller group, which keeps trees flat."""
    winners, ratings, volumes = forest.winners, forest.ratings, forest.volumes
    match = (len(ratings) + group) // 2
    while match:
        one, two = winners[2 * match], winners[2 * match + 1]
        is_tie = ratings[one] == ratings[two]
        wins = volumes[one] <= volumes[two] if is_tie else ratings[one] > ratings[two]
        winners[match] = one if wins else two
        match //= 2
