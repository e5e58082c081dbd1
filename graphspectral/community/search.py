"""The search that every call starts with: modularity proposes groups, and the model judges them."""

from functools import partial
from typing import NamedTuple

import numpy as np

from graphspectral.blockmodel.borders import judge_borders
from graphspectral.blockmodel.counts import Counts
from graphspectral.community.core_groups import core_groups
from graphspectral.core.arrays import Array
from graphspectral.core.pieces import connected_pieces
from graphspectral.multilevel.combination import best_combination
from graphspectral.multilevel.grouping import of_groups
from graphspectral.multilevel.objectives import modularity_objective
from graphspectral.multilevel.refinement import refine
from graphspectral.runtime.threads import in_parallel


class Proposal(NamedTuple):
    """Groups whose borders pay, on a graph whose nodes are core groups."""

    counts: Counts
    owners: Array
    """The core group of each node."""
    labels: Array
    """The group of each core group."""
    n_dropped: int
    """How many borders did not pay."""
    lost: float
    """Their evidence."""
    unjudged: Array
    """The labels while those borders stood."""


def propose(
    counts: Counts,
    rng: np.random.Generator,
    start: Array | None = None,
    owners: Array | None = None,
) -> Proposal:
    """Search from single nodes; or from labels to `start` with, moving the groups in `owners`."""
    coarse = counts if owners is None else counts.contracted(owners)
    groups = core_groups(coarse.level, 1, rng)
    if len(groups) > groups.max() + 1:
        coarse = coarse.contracted(groups)
    owners = groups if owners is None else groups[owners]
    level = coarse.level
    objective = modularity_objective(1, level.volumes.sum())
    labels = np.arange(level.size) if start is None else of_groups(start, owners, level.size)
    if start is None and level.size == len(owners):  # as core groups do, hear a second search
        climbs = in_parallel(partial(refine, level, labels, objective), rng.spawn(2))
        labels = best_combination(level, climbs, objective, rng)
    else:
        labels = refine(level, labels, objective, rng)
    labels = connected_pieces(level.graph, labels)
    verdict = judge_borders(coarse.contracted(labels))
    n_dropped = int(labels.max() - verdict.owners.max())
    return Proposal(coarse, owners, verdict.owners[labels], n_dropped, verdict.lost, labels)
