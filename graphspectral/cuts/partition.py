"""Exactly k parts with a low normalized cut."""

from operator import call
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.pieces import connected_pieces
from graphspectral.core.subgraphs import subgraph
from graphspectral.cuts.balanced import balanced_cut
from graphspectral.cuts.packing import is_within, pack_evenly
from graphspectral.io.convert import as_unsigned
from graphspectral.multilevel.combination import best_combination, value_of
from graphspectral.multilevel.grouping import coarsen, of_groups, overlay
from graphspectral.multilevel.levels import Level, finest_level
from graphspectral.multilevel.merging import exactly_k
from graphspectral.multilevel.objectives import cut_objective
from graphspectral.multilevel.refinement import refine
from graphspectral.results.partition import Partition, make_partition
from graphspectral.rounding.kmeans import kmeans
from graphspectral.rounding.rotation import discretize, pivoted_qr
from graphspectral.rounding.sweep import split_at, sweep_profile
from graphspectral.runtime.errors import check_count, check_number
from graphspectral.runtime.progress import progress
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import in_parallel, in_parallel_seeded, using_threads
from graphspectral.spectral.components import lowest_solutions

_TOLERANCE = 1e-2
_EXTRA_VECTORS = 3
_PATIENCE = 20
_SHRINKING = 30
_COARSE_NODES_PER_PART = 10
_LEAST_COARSE_NODES = 200


def partition(
    graph: Any,
    k: int,
    *,
    imbalance: float | None = None,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Partition:
    """Cut the graph into exactly k parts, with the lowest Σ cut(S) / vol(S) that we can find.

    `imbalance=0.05` keeps every part's volume within 5% of the mean. Without it, the lowest cut
    of a social network is often a dangling fragment; `communities` finds its groups.

    >>> parts = gs.partition(nx.path_graph(6), 2)
    >>> [sorted(part) for part in parts], parts.normalized_cut
    ([[0, 1, 2], [3, 4, 5]], 0.4)
    >>> parts.lower_bound < parts.normalized_cut
    True
    """
    graph = as_unsigned(graph, "partition")
    k = check_count("k", k, graph.n_nodes, "each part needs a node")
    if imbalance is not None:
        imbalance = check_number("imbalance", imbalance)
    components = graph.components
    if len(components.sizes) >= k:
        volumes = np.bincount(components.labels, graph.degrees)
        bins = pack_evenly(volumes, components.sizes, k)
        if imbalance is None or is_within(np.bincount(bins, volumes), imbalance):
            return make_partition(graph, bins[components.labels], lower_bound=0.0, kind="parts")
    generator = generator_of(rng)
    with using_threads(n_jobs):
        labels, lower_bound = _cut(graph, k, imbalance, generator)
    return make_partition(graph, labels, lower_bound=lower_bound, kind="parts")


def _cut(
    graph: Graph, k: int, imbalance: float | None, rng: np.random.Generator
) -> tuple[Array, float]:
    """Return labels and the eigenvalue bound. Isolated nodes are free parts unless balanced."""
    order = graph.components.order  # breadth first, which keeps neighbours near in memory
    members, isolated = order[graph.degrees[order] > 0], order[graph.degrees[order] == 0]
    level = finest_level(subgraph(graph.csr, members))
    labels, lower_bound = np.zeros(graph.n_nodes, np.int64), 0.0
    if len(graph.components.sizes) < k:
        count = min(k + _EXTRA_VECTORS * (imbalance is None), graph.n_nodes)
        found = lowest_solutions(graph, count, True, _TOLERANCE, rng)
        lower_bound = float(found.values[:k].sum() * (1 - _TOLERANCE))
    if imbalance is not None:
        labels[members] = balanced_cut(level, k, imbalance, rng)
        return labels, lower_bound
    k -= len(isolated)
    labels[isolated] = k + np.arange(len(isolated))
    labels[members] = _lowest_cut(level, _unit_columns(found.vectors[members], level), k, rng)
    return labels, lower_bound


def _unit_columns(vectors: Array, level: Level) -> Array:
    """Scale the vectors alike, and drop those that lived on isolated nodes."""
    lengths = np.sqrt((level.volumes / level.volumes.sum()) @ vectors**2)
    return (vectors[:, lengths > 0] / lengths[lengths > 0]).astype(np.float32)


def _lowest_cut(level: Level, vectors: Array, k: int, rng: np.random.Generator) -> Array:
    """Round the eigenvectors in several ways, since no one way wins; refine each, and combine."""
    objective = cut_objective()

    def start(labels: Array, rng: np.random.Generator) -> Array:
        pieces = connected_pieces(coarse.graph, of_groups(labels, owners, coarse.size))
        labels = exactly_k(coarse, pieces, None, k, objective)
        return refine(coarse, labels, objective, rng, patience=_PATIENCE)

    def finish(labels: Array, rng: np.random.Generator) -> Array:
        return refine(level, labels[owners], objective, rng, patience=_PATIENCE)

    with progress("cuts") as report:
        rounded = _roundings(level, vectors, k, rng)
        # One coarse graph that keeps all their borders is enough to compare and mix them on.
        size = max(level.size // _SHRINKING, _COARSE_NODES_PER_PART * k, _LEAST_COARSE_NODES)
        coarse, owners = coarsen(level, size, rng, overlay(rounded))
        report(0.3)
        starts = in_parallel_seeded(start, rounded, rng)
        starts.sort(key=lambda labels: -value_of(coarse, labels, objective))
        # Ragged coarse borders can misrank the candidates, so two go on to the full graph.
        finalists = [best_combination(coarse, starts, objective, rng, _PATIENCE), starts[1]]
        report(0.6)
        finished = in_parallel_seeded(finish, finalists, rng)
        return best_combination(level, finished, objective, rng, _PATIENCE)


def _roundings(level: Level, vectors: Array, k: int, rng: np.random.Generator) -> list[Array]:
    lowest = np.ascontiguousarray(vectors[:, :k])
    ways = [
        lambda: discretize(lowest, k),
        lambda: pivoted_qr(lowest, k),
        lambda: pivoted_qr(vectors, vectors.shape[1]),
        lambda: _best_sweep(level, vectors[:, 1]) if k == 2 else kmeans(lowest, k, 2, rng),
    ]
    return in_parallel(call, ways)


def _best_sweep(level: Level, vector: Array) -> Array:
    ranking = np.argsort(vector, kind="stable")
    cuts, heads, tails = sweep_profile(level.graph, ranking)
    return split_at(ranking, cuts / heads + cuts / tails)
