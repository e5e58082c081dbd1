"""Refining a partition at every scale, for any objective.

A cycle groups nodes within their parts, contracts the groups and moves them as wholes, level after
level, and moves nodes again on the way back. From single nodes, with modularity, that is close to
the Leiden method (Traag, Waltman and van Eck, 2019).
"""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.kernels import kernel
from graphspectral.cuts.moves import improve
from graphspectral.cuts.objectives import Objective, cut_objective, joining_gain, objective_value
from graphspectral.cuts.scores import part_totals
from graphspectral.linalg.coarsening import Level, contract, gather_links, renumber

_MOST_BLOCKS = 4096
_LEAST_SHRINKING = 0.95


def visiting_order(size: int, rng: np.random.Generator) -> Array:
    """Return a random order that keeps runs of neighbours in memory together on large graphs."""
    run = 1 + size // _MOST_BLOCKS
    blocks = rng.permutation(-(-size // run)).astype(np.int32)
    if run == 1:
        return blocks
    order = (blocks[:, None] * run + np.arange(run, dtype=np.int32)).ravel()
    return order[order < size]


def refine(
    level: Level,
    labels: Array,
    objective: Objective,
    rng: np.random.Generator,
    *,
    patience: int = 0,
    fences: Array | None = None,
) -> Array:
    """Return better labels, without gaps, after one cycle.

    At first no group crosses a border of `fences`, so another partition's borders stay available.
    """
    labels = labels.astype(np.int32)
    descent = []
    while True:
        order = visiting_order(level.size, rng)
        improve(level, labels, objective, order, patience)
        if not objective.keeps_parts:
            labels = renumber(labels)[0]
        pens = labels.astype(np.int64) if fences is None else fences * (labels.max() + 1) + labels
        groups, n_groups = group_nodes(level, pens, objective, order)
        if n_groups > _LEAST_SHRINKING * level.size:
            if fences is not None:
                fences = None
                continue
            groups, n_groups = renumber(labels)
            if objective.keeps_parts or n_groups == level.size:
                break
        descent.append((level, groups, order, labels))
        level, labels = contract(level, groups, n_groups), _of_groups(labels, groups, n_groups)
        fences = None if fences is None else _of_groups(fences, groups, n_groups)
    for level, groups, order, earlier in reversed(descent):
        labels = labels[groups]
        if not np.array_equal(labels, earlier):
            improve(level, labels, objective, order, patience)
    return renumber(labels)[0]


def best_combination(
    level: Level,
    candidates: list[Array],
    objective: Objective,
    rng: np.random.Generator,
    patience: int = 0,
) -> Array:
    """Refine the best candidate along the borders of each of the others."""
    labels, *others = sorted(candidates, key=lambda labels: -value_of(level, labels, objective))
    for other in others:
        if not _same_parts(labels, other):
            labels = refine(level, labels, objective, rng, patience=patience, fences=other)
    return labels


def _same_parts(labels: Array, other: Array) -> bool:
    count = labels.max() + 1
    return other.max() + 1 == count and np.array_equal(_of_groups(other, labels, count)[labels], other)


def value_of(level: Level, labels: Array, objective: Objective) -> float:
    """Return what refinement maximizes."""
    totals = part_totals(level.graph, level.volumes, labels)
    return objective_value(objective, totals.cuts, totals.volumes)


def coarsen(level: Level, size: int, rng: np.random.Generator) -> tuple[Level, Array]:
    """Contract while at least `size` nodes would remain; also return each node's coarse one."""
    owners = np.arange(level.size, dtype=np.int32)
    while True:
        pens, order = np.zeros(level.size, np.int64), visiting_order(level.size, rng)
        groups, n_groups = group_nodes(level, pens, cut_objective(), order)
        if not size <= n_groups <= _LEAST_SHRINKING * level.size:
            return level, owners
        level, owners = contract(level, groups, n_groups), groups[owners]


def _of_groups(values: Array, groups: Array, n_groups: int) -> Array:
    result = np.empty(n_groups, values.dtype)
    result[groups] = values
    return result


def group_nodes(level: Level, pens: Array, objective: Objective, order: Array) -> tuple[Array, int]:
    """Let each node that is still alone join the best group beside it in its own pen."""
    groups = np.arange(level.size, dtype=np.int32)
    scratch = np.zeros(level.size), np.empty(level.size + 1, np.uint32), np.ones(level.size, bool)
    _group(level, pens, objective, order, groups, level.volumes.copy(), *scratch)
    return renumber(groups)


@kernel
def _group(
    level: Level,
    pens: Array,
    objective: Objective,
    order: Array,
    groups: Array,
    volumes: Array,
    links: Array,
    touched: Array,
    alone: Array,
) -> None:
    for node in order:
        if not alone[node]:
            continue
        best, target, volume = 0.0, -1, level.volumes[node]
        for i in range(gather_links(level.graph, np.int64(node), groups, links, touched, 0)):
            group = touched[i]
            link, links[group] = links[group], 0.0
            if pens[group] == pens[node]:
                if objective.is_cut:  # small groups first, so that levels shrink gently
                    rating = link / (volumes[group] + volume)
                else:
                    rating = joining_gain(objective, link, 0.0, volume, 0.0, volumes[group])
                if rating > best:
                    best, target = rating, np.int64(group)
        if target >= 0:
            groups[node], alone[target] = target, False
            volumes[target] += volume
