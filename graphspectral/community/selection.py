"""Choosing the number of communities, by description length."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from graphspectral.blockmodel.likelihood import block_evidence, effective_edges, evidence, fit_rates
from graphspectral.community.fitting import fitting_objective
from graphspectral.community.modular import climb_modularity
from graphspectral.core.arrays import Array, as_csr
from graphspectral.core.components import find_components, nearest_marked
from graphspectral.core.numbering import renumber
from graphspectral.multilevel.coarsening import Level, contract, finest_level, level_totals
from graphspectral.multilevel.core_groups import (
    CoreGroups,
    find_core_groups,
    refine_core_groups,
    single_nodes,
)
from graphspectral.multilevel.merging import merge_down
from graphspectral.multilevel.moves import improve
from graphspectral.multilevel.objectives import modularity_objective
from graphspectral.runtime.progress import progress
from graphspectral.runtime.threads import in_parallel_seeded

# Finer communities than modularity's must keep this share of it, or they are mere detail.
_LEAST_MODULARITY = 0.98
# Above this modularity they are distinct in any case, like small cliques in a long ring.
_DISTINCT = 0.8
_SETTLED = 1.15
_MOST_FINER_STEPS = 5
_COARSER = 0.7
# A small graph has few edges to prove anything with, so "no communities" needs odds of 100 to 1.
_BENEFIT_OF_DOUBT = math.log(100)


class Candidate(NamedTuple):
    """A labelling and how it scores."""

    labels: Array
    k: int
    evidence: float
    modularity: float
    resolution: float
    """The resolution at which modularity is the likelihood of these labels."""


def choose_communities(
    level: Level, components: Array, rng: np.random.Generator
) -> tuple[Array, dict[int, float]]:
    """Return the dominant level of communities, and the evidence for each k that was weighed.

    The search starts at the highest modularity and goes finer, or else coarser, while the
    description gets shorter.
    """
    tried: dict[int, float] = {}
    judge = _judge(level, tried)
    with progress("communities") as report:
        cores = find_core_groups(level, 1, rng)
        start = judge(climb_modularity(cores, 1, rng))
        report(0.6)
        whole = judge(components)
        best = start
        if start.evidence > whole.evidence and start.resolution > _SETTLED:
            best = _finer(cores, start, judge, rng)
        report(0.9)
        # Coarser can be better if the labels ask for no higher resolution, or barely pay.
        is_doubtful = start.resolution < _SETTLED or start.evidence < level.size
        if is_doubtful and all(nats <= start.evidence for k, nats in tried.items() if k > start.k):
            best = _coarser(cores, best, whole.k, judge, rng)
    is_whole = whole.evidence > best.evidence + _BENEFIT_OF_DOUBT
    return components if is_whole else _tidied(level, best.labels), dict(sorted(tried.items()))


def finest_communities(level: Level, components: Array, rng: np.random.Generator) -> Array:
    """Try resolutions from 1 upwards, and return the labels with the shortest description.

    Each try starts from single nodes: a group whose parts are only a little apart splits badly.
    """
    judge, n_edges, nodes = _judge(level, {}), effective_edges(level.graph), single_nodes(level)

    def attempt(resolution: float, rng: np.random.Generator) -> tuple[float, float, Candidate]:
        found = judge(climb_modularity(nodes, resolution, rng, nodes.owners))
        groups = contract(level, found.labels, found.k)
        nats = block_evidence(groups, np.bincount(found.labels), n_edges)
        return max(found.evidence, nats), resolution, found

    tries = in_parallel_seeded(attempt, [1.0, 3.0], rng)
    (coarse_nats, _, coarse), (fine_nats, _, fine) = tries
    if fine_nats > coarse_nats or fine.k <= coarse.k:
        resolution = max(9.0, fine.resolution)
        tries += in_parallel_seeded(attempt, [resolution, 4 * resolution], rng)
    nats, resolution, best = max(tries, key=lambda result: result[0])
    if judge(components).evidence > nats + _BENEFIT_OF_DOUBT:
        return choose_communities(level, components, rng)[0]
    return _tidied(level, climb_modularity(nodes, resolution, rng, best.labels))


def _tidied(level: Level, labels: Array) -> Array:
    """Split communities that are not connected, then dissolve those that are tiny and loose.

    At a high resolution, a node whose edges go everywhere is better off alone; it is no community.
    """
    labels = find_components(level.graph, labels).labels
    _, volumes, cuts = level_totals(level, labels)
    inner_shares, usual = 1 - cuts / volumes, 1 - cuts.sum() / volumes.sum()
    is_loose = ((inner_shares < usual / 2) & (volumes < volumes.max() / 10))[labels]
    if not is_loose.any():
        return labels
    anchors = nearest_marked(level.graph, ~is_loose)
    labels = np.where(anchors >= 0, labels[anchors], labels)
    objective = modularity_objective(1, volumes.sum(), keeps_parts=True)
    improve(level, labels, objective, np.flatnonzero(is_loose))
    return renumber(labels)[0]


def _judge(level: Level, tried: dict[int, float]) -> Callable[[Array], Candidate]:
    """Return a scorer that records its results.

    Uneven weights count as fewer edges, so that a few heavy ones prove nothing; but the bare
    edges are heard too, so that weights cannot hide groups which those alone show.
    """
    graph = level.graph
    n_edges, bare = len(graph.indices) / 2, None
    if graph.weights.min() < graph.weights.max():
        n_edges = effective_edges(graph)
        bare = finest_level(as_csr(graph.indptr, graph.indices, np.ones(len(graph.indices))))

    def judge(labels: Array) -> Candidate:
        parts = level_totals(level, labels)
        k, nats = int(np.count_nonzero(parts.sizes)), evidence(parts, n_edges)
        if bare is not None:
            nats = max(nats, evidence(level_totals(bare, labels), len(graph.indices) / 2))
        tried[k] = max(nats, tried.get(k, -math.inf))
        return Candidate(labels, k, nats, parts.modularity(), fit_rates(parts).resolution)

    return judge


def _finer(
    cores: CoreGroups,
    start: Candidate,
    judge: Callable[[Array], Candidate],
    rng: np.random.Generator,
) -> Candidate:
    """Refit at the labels' own resolution until that settles.

    It settles on groups that modularity merged only because they are small. Where groups nest
    without end it runs away instead, and the start stands.
    """
    current = start
    for _ in range(_MOST_FINER_STEPS):
        resolution = current.resolution
        current = judge(climb_modularity(cores, resolution, rng, current.labels))
        if current.modularity < min(_LEAST_MODULARITY * start.modularity, _DISTINCT):
            break
        if current.resolution < _SETTLED * resolution:
            return current if current.evidence > start.evidence else start
        if current.evidence < start.evidence:
            break
    return start


def _coarser(
    cores: CoreGroups,
    best: Candidate,
    least_k: int,
    judge: Callable[[Array], Candidate],
    rng: np.random.Generator,
) -> Candidate:
    """Merge communities while that shortens the description."""
    level = cores.fine
    objective = modularity_objective(1, level.volumes.sum())
    while (k := least_k + int(_COARSER * (best.k - least_k))) > least_k:
        merged = judge(merge_down(level, best.labels, objective, k))
        if merged.evidence < best.evidence - 0.05 * abs(best.evidence) - level.size**0.5:
            break  # polishing could not make up for this
        fitting = fitting_objective(level, merged.labels, None)
        merged = judge(refine_core_groups(cores, merged.labels, fitting, rng))
        if merged.evidence <= best.evidence:
            break
        best = merged
    return best
