"""Choosing which neighbouring nodes to contract."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import number_pairs, renumber
from graphspectral.multilevel.coarsening import Level, contract, gather_links
from graphspectral.runtime.kernels import kernel

LEAST_SHRINKING = 0.95
"""A level that keeps more than this share of its nodes is not worth making."""
_MOST_RUNS = 4096


def visiting_order(size: int, rng: np.random.Generator) -> Array:
    """Return a random order that keeps runs of neighbours in memory together on large graphs."""
    run = 1 + size // _MOST_RUNS
    runs = rng.permutation(-(-size // run)).astype(np.int32)
    if run == 1:
        return runs
    order = (runs[:, None] * run + np.arange(run, dtype=np.int32)).ravel()
    return order[order < size]


def coarsen(
    level: Level,
    size: int,
    rng: np.random.Generator,
    constraints: Array | None = None,
    least_link: float = 0,
) -> tuple[Level, Array]:
    """Contract within `constraints` to no fewer than `size` nodes; also return their owners."""
    owners = np.arange(level.size, dtype=np.int32)
    constraints = np.zeros(level.size, np.int32) if constraints is None else constraints
    while level.size >= 2 * size:
        order = visiting_order(level.size, rng)
        groups, n_groups = group_nodes(level, order, constraints, None, least_link)
        if not size <= n_groups <= LEAST_SHRINKING * level.size:
            break
        level, owners = contract(level, groups, n_groups), groups[owners]
        constraints = of_groups(constraints, groups, n_groups)
    return level, owners


def of_groups(values: Array, groups: Array, n_groups: int) -> Array:
    """Return for each group the value that its members share."""
    result = np.empty(n_groups, values.dtype)
    result[groups] = values
    return result


def overlay(labellings: list[Array]) -> Array:
    """Return labels, without new gaps, that tell nodes apart wherever any labelling does."""
    joint = labellings[0]
    for labels in labellings[1:]:
        joint = number_pairs(joint, labels)[0]
    return joint


def group_nodes(
    level: Level, order: Array, constraints: Array, resolution: float | None, least_link: float = 0
) -> tuple[Array, int]:
    """Let each node that is still alone join the best group beside it, within `constraints`.

    With `resolution`, the best is the one that adds most modularity. Without, it has most weight
    per volume, so that levels shrink gently; and that ratio must exceed `least_link`.
    """
    groups = np.arange(level.size, dtype=np.int32)
    rule = -1.0 if resolution is None else resolution, float(least_link)
    scratch = np.zeros(level.size), np.empty(level.size + 1, np.uint32), np.ones(level.size, bool)
    _group(level, order, constraints, rule, groups, level.volumes.copy(), *scratch)
    return renumber(groups)


@kernel
def _group(
    level: Level,
    order: Array,
    constraints: Array,
    rule: tuple[float, float],
    groups: Array,
    volumes: Array,
    links: Array,
    touched: Array,
    alone: Array,
) -> None:
    resolution, least_link = rule
    for node in order:
        if not alone[node]:
            continue
        best, target, volume = least_link, -1, level.volumes[node]
        n_touched = gather_links(level.graph, np.int64(node), groups, links, touched, 0, volumes)
        for i in range(n_touched):
            group = touched[i]
            link, links[group] = links[group], 0.0
            if resolution < 0:
                rating = link / (volumes[group] + volume)
            else:
                rating = link - resolution * volume * volumes[group]
            if rating > best and constraints[group] == constraints[node]:
                best, target = rating, int(np.int64(group))
        if target >= 0:
            groups[node], alone[target] = target, False
            volumes[target] += volume
