"""Merging groups pair by pair, the most strongly linked for their volumes first.

A merge never brings a third group nearer. So two groups that are each other's nearest can merge at
once, and such pairs are found by following a chain of nearest neighbours.
"""

import math

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.multilevel.coarsening import Level
from graphspectral.runtime.kernels import kernel

# A step must be this much shorter than the last, or rounding could lead a chain in a circle.
_SHORTER = 1 - 1e-9


def agglomerate(level: Level) -> Array:
    """Return the linkage matrix. Components join last, at twice the greatest height before."""
    forest = _Forest(level)
    for start, _ in enumerate(forest.rows):  # which grow with each merge
        chain = [(start, math.inf)] if start in forest.links else []
        while chain:
            group, step = chain[-1]
            other, distance = forest.nearest(group)
            if distance < _SHORTER * step:
                chain.append((other, distance))
            elif len(chain) > 1:
                forest.merge(chain.pop()[0], chain.pop()[0], step)
            else:
                break
    (root, *others), height = forest.links, 2 * max(row[2] for row in forest.rows) or 2
    for other in others:
        root = forest.merge(root, other, height)
    return _in_order_of_height(np.array(forest.rows, float))[level.size :]


class _Forest:
    """The level's nodes, and after them a group for each merge so far."""

    def __init__(self, level: Level) -> None:
        indptr, *columns = level.graph
        pieces = (np.split(column.copy(), indptr[1:-1]) for column in columns)
        self.links = dict(enumerate(zip(*pieces, strict=True)))
        self.rows = [(node, node, 0.0, 1) for node in range(level.size)]
        self.volumes, self.total = np.pad(level.volumes, (0, level.size)), level.volumes.sum()
        self.parents, self.scratch = np.arange(2 * level.size), np.zeros(2 * level.size)

    def nearest(self, group: int) -> tuple[int, float]:
        """Return the nearest group and its distance, which is infinite if there is none."""
        others, weights = self.links[group]
        count, other, ratio = _update_links(
            group, others, weights, self.parents, self.volumes, self.scratch
        )
        self.links[group] = others[:count], weights[:count]
        return other, ratio * (self.volumes[group] / self.total)

    def merge(self, first: int, second: int, height: float) -> int:
        """Return the new group. Links to its halves are redirected when they are next read."""
        merged, one, two = len(self.rows), self.rows[first], self.rows[second]
        self.rows.append((first, second, max(height, one[2], two[2]), one[3] + two[3]))
        self.parents[first] = self.parents[second] = merged
        self.volumes[merged] = self.volumes[first] + self.volumes[second]
        halves = zip(self.links.pop(first), self.links.pop(second), strict=True)
        self.links[merged] = tuple(map(np.concatenate, halves))
        return merged


@kernel
def _update_links(
    group: int, others: Array, weights: Array, parents: Array, volumes: Array, totals: Array
) -> tuple[int, int, float]:
    """Leave one link to each neighbour; return their count, the best and its volume / weight."""
    count, best, least = 0, -1, np.inf
    for link, other in enumerate(others):
        while parents[other] != other:
            parents[other] = parents[parents[other]]
            other = parents[other]
        if other != group:
            others[count] = other
            count += totals[other] == 0
            totals[other] += weights[link]
    for link, other in enumerate(others[:count]):
        weights[link], totals[other] = totals[other], 0.0
        if volumes[other] / weights[link] < least:
            best, least = other, volumes[other] / weights[link]
    return count, best, least


def _in_order_of_height(rows: Array) -> Array:
    order = np.argsort(rows[:, 2], kind="stable")
    rows[:, :2] = np.argsort(order)[rows[:, :2].astype(np.int64)]
    return rows[order]
