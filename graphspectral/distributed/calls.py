"""The public calls that a graph on a cluster answers."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.distributed.communities import communities
from graphspectral.distributed.operator import ShardedLaplacian, columns_of, whole_block
from graphspectral.distributed.results import DistributedResult, DistributedSpectrum
from graphspectral.distributed.scores import totals_of
from graphspectral.distributed.tiles import TiledGraph
from graphspectral.embedding.features import smoothed_rows, weighted_rows
from graphspectral.linalg.dominant import dominant_block
from graphspectral.linalg.operator import REGULARIZATION
from graphspectral.linalg.search import filtered_eigenpairs
from graphspectral.runtime.errors import check_choice, check_count
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.spectral.laplacian import KINDS
from graphspectral.spectral.orientation import first_clear_entries, orienting_signs
from graphspectral.spectral.spectrum import DEFAULT_TOLERANCE, check_tolerance


def spectrum(
    graph: TiledGraph,
    k: int,
    kind: str = "symmetric",
    tol: float = DEFAULT_TOLERANCE,
    rng: Seed = 0,
) -> DistributedSpectrum:
    """Return the k lowest eigenpairs, with one exact zero a component."""
    check_choice("kind", kind, KINDS)
    k = check_count("k", k, graph.n_nodes, "a graph has one eigenvalue a node")
    grid, components = graph.grid, graph.components
    everywhere = np.ones(len(components.sizes), bool)
    operator = ShardedLaplacian(graph, everywhere, kind != "combinatorial")
    if k <= operator.n_null:
        values, residuals = np.zeros((2, k))
        shards = grid.each(lambda own: (own[:, None] == np.arange(k)) * 1.0, components.labels)
    else:
        tol, generator = check_tolerance(tol), generator_of(rng)
        pairs = filtered_eigenpairs(operator, k, tol, generator)
        values, residuals = pairs.values * operator.unit, pairs.residuals * operator.unit
        shards = grid.each(columns_of, pairs.vectors.pieces)
    shards = grid.each(_weighted, shards, operator.metric, 0.5 * (kind == "symmetric"))
    return DistributedSpectrum(graph, _unit_vectors(graph, shards), values, residuals)


def _weighted(vectors: Array, metric: Array, power: float) -> Array:
    return vectors * ((metric > 0) * metric**power)[:, None]


def _unit_vectors(graph: TiledGraph, shards: list[Any]) -> list[Any]:
    """Scale each column to length 1, with its first clearly nonzero entry negative."""
    grid = graph.grid
    lengths = np.sqrt(sum(grid.gather(grid.each(lambda x: (x**2).sum(axis=0), shards))))
    firsts = grid.gather(grid.each(first_clear_entries, shards, lengths**2 / graph.n_nodes))
    return grid.each(np.multiply, shards, orienting_signs(firsts) / lengths)


def embed(graph: TiledGraph, dim: int = 128, rng: Seed = 0) -> DistributedResult:
    """Return the features that `embed` describes, in columns x0, x1, …"""
    dim, generator = check_count("dim", dim), generator_of(rng)
    grid, components = graph.grid, graph.components
    operator = ShardedLaplacian(graph, np.ones(len(components.sizes), bool), True, REGULARIZATION)
    block = operator.start_block(dim, np.float32, None, generator)
    values, block = dominant_block(operator, block, generator)
    strongest = np.argsort(-abs(values), kind="stable")[:dim]
    values, n_components = values[strongest], len(components.sizes)

    def energies(block: Array, metric: Array, labels: Array) -> Array:
        amounts = metric * np.einsum("ij,ij->i", block, block)
        return np.bincount(labels + 1, amounts, n_components + 1)[1:]

    def finish(
        rows: Array, sums: Any, degrees: Array, small: Array, unit: float, seed: int
    ) -> Array:
        means = reduce(np.add, sums)[:, :dim]
        means = means * (unit / np.where(degrees > 0, degrees, np.inf)).astype(np.float32)[:, None]
        return smoothed_rows(rows[:, :dim], means, values, np.where(degrees > 0, small, -2), seed)

    held = sum(grid.gather(grid.each(energies, block.shards, operator.metric, components.labels)))
    small = graph.look_up(np.append(np.where(held < 0.5, np.arange(n_components), -1), -1))
    rows = grid.each(
        lambda shard: whole_block(weighted_rows(shard[:, strongest], values)), block.shards
    )
    del block
    sums, seed = operator.spread(rows, np.float32), int(generator.integers(2**62))
    shards = grid.each(finish, rows, sums, graph.degrees, small, graph.largest_degree, seed)
    summary = f"features of {graph.n_nodes:,} nodes in {dim} dimensions"
    return DistributedResult(graph, shards, [f"x{i}" for i in range(dim)], summary)


CALLS: dict[str, Callable[..., Any]] = {
    call.__name__: call for call in (communities, spectrum, embed, totals_of)
}
