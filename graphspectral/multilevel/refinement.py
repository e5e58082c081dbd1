"""Refining a partition at every scale, for any objective.

A cycle groups nodes within their parts, contracts the groups and moves them as wholes, level after
level, and moves nodes again on the way back. From single nodes, with modularity, that is close to
the Leiden method (Traag, Waltman and van Eck, 2019). One kernel runs the whole cycle.
"""

from typing import Any, NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import close_gaps
from graphspectral.multilevel.batches import seed_from, shuffle_runs
from graphspectral.multilevel.coarsening import Members, new_members, write_contraction
from graphspectral.multilevel.fiduccia_mattheyses import new_chain, run_chains
from graphspectral.multilevel.grouping import LEAST_SHRINKING, Rule, group_nodes
from graphspectral.multilevel.levels import Level
from graphspectral.multilevel.moves import TOLERANCE, Scratch, new_scratch, settle, track_parts
from graphspectral.multilevel.objectives import Objective
from graphspectral.multilevel.stack import (
    Stack,
    columns_at,
    draft_at,
    grown,
    has_room,
    level_at,
    new_stack,
)
from graphspectral.runtime.kernels import kernel, subroutine
from graphspectral.runtime.team import Team, is_dismissed, with_team


class _Plan(NamedTuple):
    """What stays the same throughout a cycle."""

    objective: Objective
    is_rough: bool
    seed: int
    scratch: Scratch
    members: Members


def refine(
    level: Level,
    labels: Array,
    objective: Objective,
    rng: np.random.Generator,
    *,
    patience: int = 0,
    boundaries: Array | None = None,
    is_rough: bool = False,
) -> Array:
    """Return better labels, without gaps, after one cycle.

    With `patience`, chains of moves may lose that many times. At first no group crosses the
    `boundaries`, another partition's, so that those stay available. A rough cycle contracts
    whole parts, as the Louvain method does, and leaves the last few moves on each level unmade.
    """
    stack, size, depth = new_stack(level, labels, boundaries), level.size, 0
    scratch, members = new_scratch(level, int(labels.max()) + 1), new_members(size, size)
    plan = _Plan(objective, is_rough, seed_from(rng), scratch, members)
    chain = new_chain(size, patience) if patience else None
    while (depth := with_team(level.n_entries, _cycle, stack, depth, plan, chain)) >= 0:
        stack = grown(stack)
    return stack.labels[:size].copy()


@kernel
def _cycle(team: Team, stack: Stack, depth: int, plan: _Plan, chain: Any) -> int:
    """Go on from a depth. Return -1, or the depth at which the stack needs more room."""
    objective, is_rough, seed, scratch = plan[:4]
    is_descending = True
    while depth >= 0 and not is_dismissed(team):
        if is_descending and not has_room(stack, depth):
            return depth
        level, (labels, _, groups) = level_at(stack, depth), columns_at(stack, depth)
        is_new = is_descending or _take_over(columns_at(stack, depth + 1)[0], groups, labels)
        if is_new or chain is None:  # chains have left nothing to gain on the labels that they saw
            order = stack.order[: len(labels)]
            tolerance = TOLERANCE if is_descending or is_rough else 0.0
            shuffle_runs(order, seed + (depth << 32))
            parts = track_parts(team, level, labels, objective, scratch)
            settle(team, level, parts, objective, order, tolerance, scratch)
            if chain is not None:
                run_chains(team, level, parts, objective, order, scratch, chain)
            close_gaps(labels, parts.counts)
        is_descending = is_descending and _descend(team, stack, depth, plan)
        depth += 1 if is_descending else -1
    return -1


@subroutine
def _descend(team: Team, stack: Stack, depth: int, plan: _Plan) -> bool:
    """Put the next level on the stack, if there is one."""
    objective, is_rough, scratch = plan.objective, plan.is_rough, plan.scratch
    level, (labels, boundaries, groups) = level_at(stack, depth), columns_at(stack, depth)
    rule = Rule(labels, boundaries, -1.0 if objective.is_cut else objective.resolution, 0.0)
    size, order = len(labels), stack.order[: len(labels)]
    while True:
        n_groups = size if is_rough else group_nodes(team, level, rule, order, groups, scratch)
        if n_groups <= LEAST_SHRINKING * size:
            break
        n_groups = n_bounded = 0
        for node in range(size):
            n_groups, n_bounded = max(n_groups, labels[node] + 1), n_bounded + boundaries[node]
            groups[node], boundaries[node] = labels[node], 0
        if not n_bounded:  # so the parts themselves are the groups
            if objective.keeps_parts or n_groups == size:
                return False
            break
    draft = draft_at(stack, depth + 1, n_groups)
    n_entries = write_contraction(team, level, groups, draft, plan.members, scratch.tallies)
    stack.starts[depth + 2, 1] = stack.starts[depth + 1, 1] + n_entries
    coarse_labels, coarse_boundaries, _ = columns_at(stack, depth + 1)
    for node in range(np.uint64(size)):
        group = np.uint32(groups[node])
        coarse_labels[group], coarse_boundaries[group] = labels[node], boundaries[node]
    return True


@subroutine
def _take_over(coarse_labels: Array, groups: Array, labels: Array) -> bool:
    """Give each node its group's label, and tell whether that changed any."""
    has_changed = False
    for node in range(np.uint64(len(labels))):
        label = coarse_labels[np.uint32(groups[node])]
        has_changed, labels[node] = has_changed | (label != labels[node]), label
    return has_changed
