"""Exactly k parts with a low normalized cut."""

from functools import partial
from operator import call
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.pieces import connected_pieces
from graphspectral.core.subgraphs import subgraph
from graphspectral.cuts.balanced import balanced_cut
from graphspectral.cuts.eigenvectors import low_eigenpairs
from graphspectral.cuts.packing import is_within, pack_evenly
from graphspectral.cuts.uncoarsening import PATIENCE, best_near_borders, carried_back
from graphspectral.io.convert import as_unsigned
from graphspectral.linalg.rough import MESH_DEPTH
from graphspectral.multilevel.combination import best_combination, value_of
from graphspectral.multilevel.grouping import coarsening_steps, of_groups, overlay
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
_MOST_ALWAYS_ROUNDED = 100
_SHRINKING = 30
_NODES_PER_PART = 15
_LEAST_SOLVED_NODES = 1000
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

    The lowest cut of a social network is often a dangling fragment; `communities` finds its groups.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    k : int
        The number of parts.
    imbalance : float, optional
        0.05 keeps every part's volume within 5% of the mean.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Partition

    Examples
    --------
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
    with using_threads(n_jobs, graph.n_edges):
        labels = _cut(graph, k, imbalance, generator)
    return make_partition(graph, labels, lower_bound=partial(_lower_bound, graph, k), kind="parts")


def _lower_bound(graph: Graph, k: int) -> float:
    with using_threads(None):
        values = lowest_solutions(graph, k, True, _TOLERANCE, generator_of(0)).values
    return float(values.sum() * (1 - _TOLERANCE))


def _cut(graph: Graph, k: int, imbalance: float | None, rng: np.random.Generator) -> Array:
    """Isolated nodes are free parts, unless the cut is balanced."""
    order = graph.components.order  # breadth first, which keeps neighbours near in memory
    members, isolated = order[graph.degrees[order] > 0], order[graph.degrees[order] == 0]
    level, labels = finest_level(subgraph(graph.csr, members)), np.zeros(graph.n_nodes, np.int64)
    if imbalance is not None:
        labels[members] = balanced_cut(level, k, imbalance, rng)
        return labels
    k -= len(isolated)
    labels[isolated] = k + np.arange(len(isolated))
    labels[members] = _lowest_cut(level, k, graph.components.depths.max() >= MESH_DEPTH, rng)
    return labels


def _lowest_cut(level: Level, k: int, is_mesh: bool, rng: np.random.Generator) -> Array:
    """Round eigenvectors in several ways, since no one way wins. Refine and combine those on a
    coarse graph that keeps all their borders.
    """
    objective = cut_objective()

    def start(labels: Array, rng: np.random.Generator) -> Array:
        labels = exactly_k(coarse, connected_pieces(coarse.graph, labels), None, k, objective)
        return refine(coarse, labels, objective, rng, patience=PATIENCE)

    def finish(labels: Array, rng: np.random.Generator) -> Array:
        return carried_back(level, steps, labels, lambda *_: objective, rng)

    with progress("cuts") as report:
        # A mesh's low eigenvectors survive contraction. A social network's sit on small clusters.
        size = max(level.size // _SHRINKING, _NODES_PER_PART * k)
        steps = [*coarsening_steps(level, max(size, _LEAST_SOLVED_NODES), rng)] if is_mesh else []
        rounded = _roundings(coarse := steps[-1][0] if steps else level, k, rng)
        size, common = max(size, _LEAST_COARSE_NODES), overlay(rounded)
        for coarse, groups in coarsening_steps(coarse, size, rng, common):  # noqa: B020
            steps.append((coarse, groups))
            rounded = [of_groups(labels, groups, coarse.size) for labels in rounded]
        report(0.3)
        starts = in_parallel_seeded(start, rounded, rng)
        starts.sort(key=lambda labels: -value_of(coarse, labels, objective))
        best = best_combination(coarse, starts, objective, rng, PATIENCE)
        report(0.6)
        if not is_mesh and steps:
            return finish(best, rng)
        # Ragged coarse borders can misrank a mesh's candidates, so two go on to the full graph.
        finished = in_parallel_seeded(finish, [best, starts[1]], rng)
        return best_near_borders(level, finished, objective, rng)


def _roundings(level: Level, k: int, rng: np.random.Generator) -> list[Array]:
    if k > max(_MOST_ALWAYS_ROUNDED, level.size / 5):  # merging nodes is as good, and not cubic
        return [np.arange(level.size, dtype=np.int32)] * 2
    vectors = low_eigenpairs(level, k, rng)[1]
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
    cuts, volumes = sweep_profile(level.graph, ranking)[0], level.volumes[ranking]
    heads, tails = np.cumsum(volumes)[:-1], np.cumsum(volumes[::-1])[-2::-1]
    return split_at(ranking, cuts / heads + cuts / tails)
