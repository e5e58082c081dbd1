"""`spectrum` on a cluster."""

from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.distributed.operator import ShardedLaplacian, columns_of
from graphspectral.distributed.results import DistributedSpectrum
from graphspectral.distributed.whole import Answer, BandedGraph
from graphspectral.linalg.search import filtered_eigenpairs
from graphspectral.runtime.errors import check_choice, check_count
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.spectral.laplacian import KINDS
from graphspectral.spectral.orientation import first_clear_entries, orienting_signs
from graphspectral.spectral.spectrum import DEFAULT_TOLERANCE, check_tolerance
from graphspectral.spectral.spectrum import spectrum as on_one_machine

_BYTES_PER_ENTRY = 160  # of the result, while a wider block is solved in double precision


def spectrum(
    graph: BandedGraph,
    k: int,
    kind: str = "symmetric",
    tol: float = DEFAULT_TOLERANCE,
    rng: Seed = 0,
) -> DistributedSpectrum:
    """Return the k lowest eigenpairs, with one exact zero a component."""
    check_choice("kind", kind, KINDS)
    k = check_count("k", k, graph.n_nodes, "a graph has one eigenvalue a node")
    tol, generator = check_tolerance(tol), generator_of(rng)
    if graph.fits_one_worker(_BYTES_PER_ENTRY * k):
        shards, facts = graph.on_one_worker(_solved, k, kind, tol, int(generator.integers(2**62)))
        return DistributedSpectrum(graph, shards, *facts)
    grid, components = graph.grid, graph.components
    operator = ShardedLaplacian(graph, kind != "combinatorial")
    if k <= operator.n_null:
        values, residuals = np.zeros((2, k))
        shards = grid.each(lambda own: (own[:, None] == np.arange(k)) * 1.0, components.labels)
    else:
        pairs = filtered_eigenpairs(operator, k, tol, generator)
        values, residuals = pairs.values * operator.unit, pairs.residuals * operator.unit
        shards = grid.each(columns_of, pairs.vectors.pieces)
    shards = grid.each(_weighted, shards, operator.metric, 0.5 * (kind == "symmetric"))
    return DistributedSpectrum(graph, _unit_vectors(graph, shards), values, residuals)


def _solved(graph: Graph, k: int, kind: Any, tol: float, seed: int, n_jobs: int) -> Answer:
    found = on_one_machine(graph, k, kind=kind, tol=tol, rng=seed, n_jobs=n_jobs)
    return tuple(found.vectors.T), (found.values, found.residuals)


def _weighted(vectors: Array, metric: Array, power: float) -> Array:
    return vectors * ((metric > 0) * metric**power)[:, None]


def _unit_vectors(graph: BandedGraph, shards: list[Any]) -> list[Any]:
    """Scale each column to length 1, with its first clearly nonzero entry negative."""
    grid = graph.grid
    lengths = np.sqrt(sum(grid.gather(grid.each(lambda x: (x**2).sum(axis=0), shards))))
    firsts = grid.gather(grid.each(first_clear_entries, shards, lengths**2 / graph.n_nodes))
    return grid.each(np.multiply, shards, orienting_signs(firsts) / lengths)
