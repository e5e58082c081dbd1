"""Communities whose number is not given."""

from typing import Any

import numpy as np

from graphspectral.blockmodel.borders import judge_borders
from graphspectral.blockmodel.counts import Counts
from graphspectral.blockmodel.placement import place_freely, place_keeping
from graphspectral.community.rewirings import beyond_rewirings
from graphspectral.community.scope import Scope
from graphspectral.community.search import Proposal
from graphspectral.community.subdivision import split_at_gaps, split_at_wide_gaps
from graphspectral.core.arrays import Array
from graphspectral.core.numbering import renumber
from graphspectral.multilevel.batches import visiting_order
from graphspectral.multilevel.levels import Level
from graphspectral.multilevel.moves import improve
from graphspectral.multilevel.objectives import cut_objective
from graphspectral.results.partition import Partition, make_partition

# A community with this share of the volume is the whole graph, but for a few appendages.
_NEARLY_ALL = 0.9
_UNDIVIDED = (
    "description length: the graph is a tree, or no more modular than its rewirings; to divide it "
    "anyway, give k or the objective 'modularity'"
)


def choose_communities(
    scope: Scope, proposal: Proposal, rng: np.random.Generator, is_free: Array | None = None
) -> Partition:
    """Split the proposed groups at eigengaps, place the nodes, and judge the borders once more.

    With `is_free` only those nodes are placed, and probabilities wait until they are asked for.
    """
    graph, level, (counts, owners, labels) = scope.graph, scope.level, proposal[:3]
    if proposal.n_dropped and np.mean(np.diff(level.graph.indptr) == 1) > 0.5:
        # A leaf brings as much cost as evidence, so the model is blind to groups of leaves.
        stars = split_at_wide_gaps(scope.counts, scope.components, rng)
        if stars.max() > labels.max():
            return make_partition(
                graph, scope.on_graph(stars), scope.is_stray, selection="an eigengap"
            )
    labels = split_at_gaps(counts, labels, level.graph, owners, rng)[owners]
    labels = _with_tight_appendages(scope, labels, rng)
    placement = place_freely(graph, scope.on_graph(labels), is_free)
    labels, evidence = judged(
        scope.counts, scope.n_components, renumber(placement.labels[scope.members])[0]
    )
    k = int(labels.max()) + 1
    selection = "description length" if k > 1 else _UNDIVIDED
    if proposal.n_dropped:
        evidence[k + proposal.n_dropped] = evidence[k] + proposal.lost
    members = np.flatnonzero(_in_nearly_all(level, labels))
    if len(members) and (found := beyond_rewirings(level, members, rng)):
        labels[members] = k + found.labels
        labels = _with_tight_appendages(scope, renumber(labels)[0], rng)
        placement = place_keeping(graph, scope.on_graph(labels))
        labels, selection = placement.labels[scope.members], "a lead over rewired graphs"
        evidence = {k: 0.0, k + int(found.labels.max()): found.z_score**2 / 2}
    beliefs = placement if is_free is None else None
    details: dict[str, Any] = {"selection": selection, "evidence": evidence}
    return make_partition(graph, scope.on_graph(labels), scope.is_stray, beliefs, **details)


def _in_nearly_all(level: Level, labels: Array) -> Array:
    volumes = np.bincount(labels, level.volumes)
    return (volumes >= _NEARLY_ALL * volumes.sum())[labels]


def _with_tight_appendages(scope: Scope, labels: Array, rng: np.random.Generator) -> Array:
    """Appendages alone set the rate between groups, so one hub in them hides its own misfit. A low
    cut finds it, and the evidence decides.
    """
    if not labels.any() or not _in_nearly_all(scope.level, labels).any():
        return labels
    tight = labels.copy()
    improve(scope.level, tight, cut_objective(), visiting_order(len(labels), rng))
    if np.array_equal(tight, labels):
        return labels
    return max(
        tight,
        labels,
        key=lambda found: max(judged(scope.counts, scope.n_components, found)[1].values()),
    )


def judged(counts: Counts, n_components: int, labels: Array) -> tuple[Array, dict[int, float]]:
    """Drop borders until all pay; also return the evidence at each k that merging passes."""
    groups = counts.contracted(labels)
    while (verdict := judge_borders(groups)).owners.max() + 1 < groups.level.size:
        groups, labels = groups.contracted(verdict.owners), verdict.owners[labels]
    totals = np.cumsum(np.append(0, verdict.gains[::-1]))
    return labels, dict(enumerate(totals.tolist(), n_components))
