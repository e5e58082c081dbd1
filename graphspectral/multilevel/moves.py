"""Moving single nodes between parts, on one level."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.rows import edges_of
from graphspectral.multilevel.coarsening import Level, gather_links
from graphspectral.multilevel.objectives import Objective, joining_gain
from graphspectral.runtime.kernels import kernel, subroutine
from graphspectral.scores.totals import outward_weights

TOLERANCE = 0.03
"""The `tolerance` for labels that will be refined again."""
_MOST_SWEEPS = 100
_STEP_EDGES = 500_000  # larger graphs are swept in stretches, so that Ctrl-C is heard
_NOISE = 1e-12


class Parts(NamedTuple):
    """A labelling with its running totals, and scratch space."""

    labels: Array
    counts: Array
    volumes: Array
    cuts: Array
    """Empty unless the objective is a cut."""
    awake: Array
    """Marks the nodes that may have a better part."""
    links: Array
    touched: Array
    unused: Array
    """The first label that no node has had yet, as one number."""


def improve(
    level: Level, labels: Array, objective: Objective, order: Array, tolerance: float = 0
) -> None:
    """Move the nodes in `order` while that gains, changing the int32 labels in place.

    With `tolerance`, the work ends once a sweep moves no more than that share of them.
    """
    settle(level, track_parts(level, labels, objective), objective, order, tolerance)


def track_parts(level: Level, labels: Array, objective: Objective) -> Parts:
    """Add up the parts, with room for new ones if the objective allows them."""
    n_used = int(labels.max()) + 1
    n_parts = n_used if objective.keeps_parts else min(n_used + level.size, 2 * n_used + 4096)
    cuts: Array = np.empty(0)
    awake = np.full(level.size, True)
    if objective.is_cut:
        outward = outward_weights(level.graph, labels)
        cuts, awake = np.bincount(labels, outward), outward > 0
    counts = np.bincount(labels, minlength=n_parts).astype(np.int32)
    volumes = np.bincount(labels, level.volumes, n_parts)
    scratch = np.zeros(n_parts), np.empty(n_parts + 1, np.uint32), np.array([n_used])
    return Parts(labels, counts, volumes, cuts, awake, *scratch)


def settle(
    level: Level, parts: Parts, objective: Objective, order: Array, tolerance: float = 0
) -> None:
    """Sweep over the nodes that are awake.

    A queue would skip the sleepers, but it reads memory in no order, which costs far more.
    """
    order, few = order.astype(np.int32, copy=False), int(tolerance * len(order))
    n_steps = level.n_edges // _STEP_EDGES
    if not n_steps:
        _sweep(level, parts, objective, order, _MOST_SWEEPS, few)
        return
    stretches = np.array_split(order, n_steps)
    for _ in range(_MOST_SWEEPS):
        if sum(_sweep(level, parts, objective, nodes, 1, 0) for nodes in stretches) <= few:
            return


@kernel
def _sweep(
    level: Level, parts: Parts, objective: Objective, order: Array, n_sweeps: int, few: int
) -> int:
    """Go on while more than a few nodes move, and return how many did in the last sweep."""
    for _ in range(n_sweeps):
        n_moved = 0
        for node in order:
            if parts.awake[np.uint32(node)]:
                parts.awake[node] = False
                gain, target, own_link, link = best_move(level, parts, objective, np.int64(node))
                if gain > 0:
                    move(level, parts, np.int64(node), target, own_link, link)
                    wake_neighbours(level, parts, np.int64(node))
                    n_moved += 1
        if n_moved <= few:
            break
    return n_moved


@subroutine
def best_move(
    level: Level, parts: Parts, objective: Objective, node: int
) -> tuple[float, int, float, float]:
    """Return the best move's gain and target (or -1), and the weights to the old and new part."""
    labels, counts, volumes, cuts, _, links, touched, unused = parts
    own = np.uint32(labels[node])
    if objective.keeps_parts and counts[own] == 1:
        return -np.inf, -1, 0.0, 0.0
    n_touched = gather_links(level.graph, node, labels, links, touched, 0, volumes)
    degree, volume, own_link = level.degrees[node], level.volumes[node], links[own]
    best, target, target_link = -np.inf, -1, 0.0
    if own_link < 0 and objective.keeps_parts:  # among enemies, even a part of strangers is better
        for part in range(len(links)):
            if links[part] == 0:
                best, target = 0.0, part
                break
    for i in range(n_touched):
        part = touched[i]
        link, links[part] = links[part], 0.0
        cut = cuts[part] if objective.is_cut else 0.0
        gain = joining_gain(objective, link, degree, volume, cut, volumes[part])
        if (gain > best) & (part != own):
            best, target, target_link = gain, int(np.int64(part)), link
    if best < 0 and unused[0] < len(links) and counts[own] > 1:
        best, target, target_link = 0.0, unused[0], 0.0
    rest_cut = cuts[own] - degree + 2 * own_link if objective.is_cut else 0.0
    staying = joining_gain(objective, own_link, degree, volume, rest_cut, volumes[own] - volume)
    return best - staying - _NOISE * abs(staying), target, own_link, target_link


@subroutine
def move(level: Level, parts: Parts, node: int, target: int, own_link: float, link: float) -> None:
    """Move a node that has these weights to its own part and to the target."""
    old, new = np.uint32(parts.labels[node]), np.uint32(target)
    parts.labels[node] = new
    parts.unused[0] += new == parts.unused[0]
    parts.counts[old] -= 1
    parts.counts[new] += 1
    parts.volumes[old] -= level.volumes[node]
    parts.volumes[new] += level.volumes[node]
    if len(parts.cuts):
        parts.cuts[old] += 2 * own_link - level.degrees[node]
        parts.cuts[new] += level.degrees[node] - 2 * link


@subroutine
def wake_neighbours(level: Level, parts: Parts, node: int) -> None:
    """Wake those in other parts."""
    indices, label = level.graph.indices, parts.labels[node]
    for edge in edges_of(level.graph, node):
        parts.awake[indices[edge]] |= parts.labels[indices[edge]] != label
