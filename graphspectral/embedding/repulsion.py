"""The repulsion among all points of a plane, by Barnes and Hut's approximation.

The tree is a complete binary one, stored as a heap. The points of a leaf fill the lanes of one
cache line, so they walk the tree together and share each interaction.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.blocks import new_block
from graphspectral.linalg.simd import load, store, zeros
from graphspectral.runtime.kernels import kernel, subroutine
from graphspectral.runtime.threads import in_parallel

_LANES = 16
_OPENING = 0.9  # a cell counts as one point where its radius is under this share of its distance
_SOFTENING = 1e-3
_LEAVES_A_TASK = 64
_SLACK = 1.15  # leaves that have spread cost time and no accuracy, so up to here they stay


class _Tree(NamedTuple):
    order: Array
    bounds: Array
    """Leaf i holds the points order[bounds[i]:bounds[i + 1]]."""
    lanes: Array
    """A row for each leaf: lines of x, of y, and of the sums that `_repel` makes."""
    cells: Array
    """A row for each cell, from 1: its centre, radius and number of points."""
    boxes: Array
    """Likewise: the least and the greatest x and y."""


class Repulsion:
    """The repulsive forces of t-SNE, for a set of points that moves."""

    def __init__(self, size: int, core: float) -> None:
        """Within about √core, points repel more than in t-SNE, or a clique would be one spot."""
        n_leaves = 2 ** max(0, math.ceil(math.log2(size / _LANES)))
        self._core, self._tasks = core, range(0, n_leaves, _LEAVES_A_TASK)
        self._most_spread = 0.0
        self._tree = _Tree(
            np.arange(size),
            np.arange(n_leaves + 1) * size // n_leaves,
            new_block(n_leaves, 5 * _LANES, np.float32),
            np.zeros((2 * n_leaves, 4), np.float32),
            np.zeros((2 * n_leaves, 2, 2), np.float32),
        )

    def forces(self, points: Array, out: Array) -> float:
        """Set out to Σⱼ q² (yᵢ − yⱼ), where q = 1 / (1 + distance²), and return the mean Σⱼ q."""
        if self._measured(points) >= self._most_spread:
            self._regroup(points)
            self._most_spread = _SLACK * self._measured(points)
        sums = in_parallel(lambda first: _repel(self._tree, self._core, out, first), self._tasks)
        return max(sum(sums) / len(points) - 1, 1e-6)  # each point has met itself

    def _measured(self, points: Array) -> float:
        """Bring the cells up to date, and return the leaves' total radius over the root's."""
        _measure(self._tree, points)
        radii = self._tree.cells[:, 2]
        return float(radii[len(self._tree.lanes) :].sum() / (radii[1] or 1))

    def _regroup(self, points: Array) -> None:
        """Put near points in one leaf again: the top of the tree first, and then its branches."""
        order, bounds = self._tree[:2]
        points, n_leaves = points.take(order, axis=0), len(bounds) - 1
        span = n_leaves // 2 if len(self._tasks) > 1 else n_leaves
        _halve_cells(order, bounds, points, span)
        branches = [bounds[first : first + span + 1] for first in range(0, n_leaves, span)]
        in_parallel(lambda branch: _halve_cells(order, branch, points, 1), branches)


@kernel
def _halve_cells(order: Array, bounds: Array, points: Array, least: int) -> None:
    """Split cells across their longer sides, down to `least` leaves. SciPy's k-d tree would take
    longer than the forces, and not split ties evenly.
    """
    span = len(bounds) - 1
    while span > least:
        for leaf in range(0, len(bounds) - 1, span):
            start, stop = bounds[leaf], bounds[leaf + span]
            axis = int(_extent(points, start, stop, 1) > _extent(points, start, stop, 0))
            _select(order, points, axis, start, stop - 1, bounds[leaf + span // 2])
        span //= 2


@subroutine
def _extent(points: Array, start: int, stop: int, axis: int) -> float:
    least = most = points[start, axis]
    for row in range(start, stop):
        least, most = min(least, points[row, axis]), max(most, points[row, axis])
    return float(most - least)


@subroutine
def _select(order: Array, points: Array, axis: int, low: int, high: int, rank: int) -> None:
    """Bring the point of a rank to its place, with none higher before it (Hoare's quickselect)."""
    while low < high:
        pivot, i, j = points[(low + high) // 2, axis], low, high
        while i <= j:
            while points[i, axis] < pivot:
                i += 1
            while points[j, axis] > pivot:
                j -= 1
            if i <= j:
                order[i], order[j] = order[j], order[i]
                for column in range(2):
                    points[i, column], points[j, column] = points[j, column], points[i, column]
                i, j = i + 1, j - 1
        low, high = i if j < rank else low, j if rank < i else high


@kernel
def _measure(tree: _Tree, points: Array) -> None:
    order, bounds, lanes, cells, boxes = tree
    for cell in range(len(cells) - 1, 0, -1):
        leaf, left, right, square = cell - len(lanes), 2 * cell, 2 * cell + 1, 0.0
        count = bounds[leaf + 1] - bounds[leaf] if leaf >= 0 else cells[left, 3] + cells[right, 3]
        for axis in range(2):
            low, high, total = math.inf, -math.inf, 0.0
            if leaf >= 0:
                for lane in range(int(count)):
                    value = points[order[bounds[leaf] + lane], axis]
                    lanes[leaf, axis * _LANES + lane] = value
                    low, high, total = min(low, value), max(high, value), total + value
            else:
                for child in (left, right):
                    low, high = min(low, boxes[child, 0, axis]), max(high, boxes[child, 1, axis])
                    total += cells[child, axis] * cells[child, 3]
            cells[cell, axis], boxes[cell, 0, axis], boxes[cell, 1, axis] = total / count, low, high
            square += max(total / count - low, high - total / count) ** 2
        cells[cell, 2], cells[cell, 3] = math.sqrt(square), count


@kernel
def _repel(tree: _Tree, core: float, out: Array, first: int) -> float:
    order, bounds, lanes, cells, _ = tree
    n_leaves, zero, total = len(lanes), zeros(lanes, 1), 0.0
    for leaf in range(first, min(first + _LEAVES_A_TASK, n_leaves)):
        own, sums, cell = cells[n_leaves + leaf], (zero, zero, zero), 1
        xs, ys = load(lanes, leaf, 0, zero), load(lanes, leaf, _LANES, zero)
        while cell:
            x, y, radius, count = cells[cell, 0], cells[cell, 1], cells[cell, 2], cells[cell, 3]
            reach = radius / _OPENING + own[2]
            if (x - own[0]) ** 2 + (y - own[1]) ** 2 >= reach * reach:
                sums = _pushed(sums, x - xs, y - ys, count, core)
            elif cell < n_leaves:
                cell *= 2
                continue
            else:
                other = lanes[cell - n_leaves]
                for lane in range(int(count)):
                    sums = _pushed(sums, other[lane] - xs, other[_LANES + lane] - ys, 1, core)
            while cell & 1:  # up to the next cell that has a sibling to its right
                cell >>= 1
            cell += cell > 0
        for line in range(3):
            store(lanes, leaf, (2 + line) * _LANES, sums[line])
        for lane in range(int(own[3])):
            out[order[bounds[leaf] + lane], 0] = lanes[leaf, 2 * _LANES + lane]
            out[order[bounds[leaf] + lane], 1] = lanes[leaf, 3 * _LANES + lane]
            total += lanes[leaf, 4 * _LANES + lane]
    return total


@subroutine
def _pushed(sums: Any, dx: Any, dy: Any, count: Any, core: float) -> Any:
    squares = dx * dx + dy * dy
    closeness = 1 / (1 + squares)
    push = count * closeness * closeness * (1 + core / (_SOFTENING + squares))
    return sums[0] - push * dx, sums[1] - push * dy, sums[2] + count * closeness
