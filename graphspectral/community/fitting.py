"""Exactly k communities: merge or split what the search found, round eigenvectors, and refine."""

from collections.abc import Callable

import numpy as np

from graphspectral.blockmodel.borders import judge_borders
from graphspectral.blockmodel.counts import Counts
from graphspectral.blockmodel.evidence import component_evidence, evidence
from graphspectral.blockmodel.rates import fitted_objective
from graphspectral.community.scope import Scope
from graphspectral.community.search import Proposal
from graphspectral.community.spectral_start import Recipe, spectral_start
from graphspectral.community.subdivision import modular_parts, split_fully
from graphspectral.core.arrays import Array
from graphspectral.multilevel.combination import best_combination, value_of
from graphspectral.multilevel.grouping import of_groups
from graphspectral.multilevel.levels import Level
from graphspectral.multilevel.merging import exactly_k
from graphspectral.multilevel.objectives import Objective
from graphspectral.multilevel.refinement import refine
from graphspectral.runtime.threads import in_parallel_seeded

_MOST_VECTORS = 60  # with more, eigenvectors cost more than all the rest, and seldom win
_MOST_RACED_EDGES = 100_000  # on more, only the start that leads after one level is refined


def fit_communities(
    scope: Scope,
    proposal: Proposal,
    k: int,
    recipe: Recipe,
    rng: np.random.Generator,
    objective: Objective | None = None,
) -> Array:
    """Return labels for k communities, none of which spans two components.

    They are the likeliest that we find, or the best for another objective.
    """
    counts, owners, groups = proposal[:3]
    groups = split_fully(counts, groups, rng, k)
    if groups.max() + 1 < k:  # core groups would blur the borders that do not pay
        counts, owners, groups = scope.counts, np.arange(scope.level.size), groups[owners]
        groups = _split_anyway(counts, groups, k, rng)
    level, n_edges = counts.level, scope.level.n_edges
    components = of_groups(scope.components, owners, level.size)

    def goal(labels: Array) -> Objective:
        return objective or fitted_objective(level, labels, n_edges)

    def polish(start: Array, rng: np.random.Generator) -> Array:
        return polished(level, start, goal, rng)

    def tidy(start: Array, rng: np.random.Generator) -> Array:
        return refine(level, start, goal(start), rng, is_rough=True)

    def merit(labels: Array) -> tuple[int, float]:
        if objective:
            return 0, value_of(level, labels, objective)
        # Where borders do not pay, the shortest description has lone nodes for communities.
        found = counts.contracted(labels)
        return int(
            np.count_nonzero(found.level.inner_weights > 1e-9 * found.level.volumes)
        ), evidence(found)

    starts = [exactly_k(level, groups, None, k, None)]
    if groups.max() + 1 > k:
        starts.append(exactly_k(level, groups, None, k, goal(groups)))
    if k <= _MOST_VECTORS:
        rounded = spectral_start(counts, k, recipe, rng)
        starts.append(exactly_k(level, rounded, components, k, None))
    if level.n_edges > _MOST_RACED_EDGES:
        best = max(in_parallel_seeded(tidy, starts, rng), key=merit)
        return refine(level, best, goal(best), rng)[owners]
    found = in_parallel_seeded(polish, starts, rng)
    if objective:
        return best_combination(level, found, objective, rng)[owners]
    return max(found, key=merit)[owners]


def polished(
    level: Level, labels: Array, goal: Callable[[Array], Objective], rng: np.random.Generator
) -> Array:
    """Refine for two cycles, each for the objective that the labels before it give."""
    labels = refine(level, labels, goal(labels), rng)
    return refine(level, labels, goal(labels), rng)


def _split_anyway(counts: Counts, labels: Array, k: int, rng: np.random.Generator) -> Array:
    """Split all groups by their own modularity, until there are k or none can be split."""
    count = 0
    while count < (count := labels.max() + 1) < k:
        labels = modular_parts(counts.inside(np.arange(len(labels)), labels), labels, rng)
    return labels


def explaining_components(scope: Scope, proposal: Proposal, k: int) -> Array:
    """Mark the scope's components that are among the k communities: the heaviest, and those with
    more evidence than the borders that they would displace.
    """
    gains = judge_borders(proposal.counts.contracted(proposal.labels)).gains
    components = proposal.counts.contracted(
        of_groups(scope.components, proposal.owners, len(proposal.labels))
    )
    nats = component_evidence(components)
    nats[components.level.volumes.argmax()] = np.inf
    is_best = np.zeros(len(nats) + len(gains), bool)
    is_best[np.argsort(-np.append(nats, gains), kind="stable")[:k]] = True
    return is_best[: len(nats)]
