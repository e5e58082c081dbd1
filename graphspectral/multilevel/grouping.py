"""Choosing which neighbouring nodes to contract."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import close_gaps, number_pairs
from graphspectral.multilevel.batches import batch_size, fill_batch, visiting_order
from graphspectral.multilevel.coarsening import contract
from graphspectral.multilevel.levels import Level
from graphspectral.multilevel.links import gather_links, tally_of
from graphspectral.multilevel.moves import Scratch, new_scratch
from graphspectral.runtime.kernels import kernel, subroutine
from graphspectral.runtime.team import Team, job, n_chunks_for, run_job, span_of, with_team

LEAST_SHRINKING = 0.95
"""A level that keeps more than this share of its nodes is not worth making."""


class Rule(NamedTuple):
    """Which group a node may join, and which is best."""

    labels: Array
    boundaries: Array
    """A second labelling. A group's members agree in both."""
    resolution: float
    """The best group adds most modularity. If this is negative, it has most weight per volume, so
    that levels shrink gently."""
    least_rating: float


def coarsening_steps(
    level: Level,
    size: int,
    rng: np.random.Generator,
    constraints: Array | None = None,
    least_link: float = 0,
) -> Iterator[tuple[Level, Array]]:
    """Yield ever coarser levels of no fewer than `size` nodes, each with the groups that made it.

    A node joins a group only if their weight, over their volumes, exceeds `least_link`. A group
    keeps within the int32 `constraints`.
    """
    scratch = new_scratch(level, 0)
    constraints = np.zeros(level.size, np.int32) if constraints is None else constraints
    while level.size >= 2 * size:
        rule = Rule(constraints, constraints, -1.0, float(least_link))
        order, groups = visiting_order(level.size, rng), np.empty(level.size, np.int32)
        n_groups = with_team(level.n_entries, _group, level, rule, order, groups, scratch)
        if not size <= n_groups <= LEAST_SHRINKING * level.size:
            return
        level = contract(level, groups, n_groups)
        constraints = of_groups(constraints, groups, n_groups)
        yield level, groups


def coarsen(
    level: Level, size: int, rng: np.random.Generator, least_link: float = 0
) -> tuple[Level, Array]:
    """Return the last of those levels, and each node's owner there."""
    coarse, owners = level, np.arange(level.size, dtype=np.int32)
    for coarse, groups in coarsening_steps(level, size, rng, None, least_link):  # noqa: B007
        owners = groups.take(owners)
    return coarse, owners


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


@kernel
def _group(
    team: Team, level: Level, rule: Rule, order: Array, groups: Array, scratch: Scratch
) -> int:
    return group_nodes(team, level, rule, order, groups, scratch)


@subroutine
def group_nodes(
    team: Team, level: Level, rule: Rule, order: Array, groups: Array, scratch: Scratch
) -> int:
    """Let each node that is still alone join the best group beside it; return their number."""
    size, batch, position = batch_size(level.graph), scratch.batch, 0
    for node in range(np.uint64(len(groups))):
        groups[node], scratch.volumes[node], scratch.marks[node] = node, level.volumes[node], True
    while position < len(order):
        nodes, position = fill_batch(batch, size, order, position, scratch.marks)
        visit = level, rule, nodes, size == 0, groups, scratch
        run_job(team, job(_choose_groups, visit), n_chunks_for(team) if size else 1)
        for place in range(len(nodes) if size else 0):
            if scratch.marks[nodes[place]]:
                _join(level, nodes[place], batch.targets[place], groups, scratch)
    return close_gaps(groups, scratch.counts[: len(groups)])


@subroutine
def _choose_groups(
    level: Level,
    rule: Rule,
    nodes: Array,
    joins_at_once: bool,
    groups: Array,
    scratch: Scratch,
    chunk: int,
    n_chunks: int,
    member: int,
) -> None:
    (labels, boundaries, resolution, least_rating), volumes = rule, scratch.volumes
    tally = tally_of(scratch.tallies, member)
    for place in span_of(len(nodes), chunk, n_chunks):
        node = np.int64(nodes[place])
        if not scratch.marks[node]:
            continue
        best, target, volume = least_rating, -1, level.volumes[node]
        for position in range(np.uint64(gather_links(level.graph, node, groups, tally, 0))):
            group = tally.touched[position]
            link, tally.links[group] = tally.links[group], 0.0
            if resolution < 0:
                rating = link / (volumes[group] + volume)
            else:
                rating = link - resolution * volume * volumes[group]
            agrees = (labels[group] == labels[node]) & (boundaries[group] == boundaries[node])
            if agrees & (rating > best):
                best, target = rating, int(np.int64(group))
        if joins_at_once:
            _join(level, np.int32(node), np.int32(target), groups, scratch)
        else:
            scratch.batch.targets[place] = target


@subroutine
def _join(level: Level, node: int, target: int, groups: Array, scratch: Scratch) -> None:
    if target >= 0:
        groups[node] = group = groups[target]  # in a batch, the target may have joined one itself
        scratch.marks[group] = False
        scratch.volumes[group] += level.volumes[node]
