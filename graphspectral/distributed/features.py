"""`embed` on a cluster."""

from functools import reduce
from typing import Any

import numpy as np

from graphspectral.attributed.smoothing import pagerank_steps
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.distributed.operator import Sharded, ShardedLaplacian, whole_block
from graphspectral.distributed.results import DistributedResult
from graphspectral.distributed.whole import Answer, BandedGraph
from graphspectral.embedding.features import (
    LEAST_WIDTH,
    ROW_LENGTH,
    reach_for,
    shown_columns,
    smoothed_rows,
    weighted_rows,
)
from graphspectral.embedding.features import embed as on_one_machine
from graphspectral.linalg.blocks import padded_width
from graphspectral.linalg.dominant import dominant_block
from graphspectral.linalg.operator import REGULARIZATION
from graphspectral.rounding.rotation import unit_rows
from graphspectral.runtime.errors import check_count
from graphspectral.runtime.seeds import Seed, generator_of

_BYTES_PER_ENTRY = 40  # of the result, at the peak


def embed(graph: BandedGraph, dim: int = 128, rng: Seed = 0) -> DistributedResult:
    """Return the features that `embed` describes, in columns x0, x1, …"""
    dim, generator = check_count("dim", dim), generator_of(rng)
    if graph.fits_one_worker(_BYTES_PER_ENTRY * dim):
        shards = graph.on_one_worker(_embedded, dim, int(generator.integers(2**62)))[0]
    else:
        operator = ShardedLaplacian(graph, regularization=REGULARIZATION)
        values, rows = _features(operator, max(dim, LEAST_WIDTH), generator)
        shards = graph.grid.each(
            _finished, _spread(operator, rows, len(values)), shown_columns(values, dim)
        )
    summary = f"features of {graph.n_nodes:,} nodes in {dim} dimensions"
    return DistributedResult(graph, shards, [f"x{i}" for i in range(dim)], summary)


def _embedded(graph: Graph, dim: int, seed: int, n_jobs: int) -> Answer:
    return tuple(on_one_machine(graph, dim, rng=seed, n_jobs=n_jobs).vectors.T), None


def _features(
    operator: ShardedLaplacian, dim: int, rng: np.random.Generator
) -> tuple[Array, list[Any]]:
    graph, grid, components = operator.graph, operator.grid, operator.graph.components
    values, block = dominant_block(operator, operator.start_block(dim, np.float32, None, rng), rng)
    strongest = np.argsort(-abs(values), kind="stable")[:dim]
    values, n_components = values[strongest], len(components.sizes)

    def energies(block: Array, metric: Array, labels: Array) -> Array:
        amounts = metric * np.einsum("ij,ij->i", block, block)
        return np.bincount(labels + 1, amounts, n_components + 1)[1:]

    def finish(rows: Array, means: Array, degrees: Array, small: Array, seed: int) -> Array:
        small = np.where(degrees > 0, small, -2)
        return whole_block(smoothed_rows(rows[:, :dim], means[:, :dim].copy(), values, small, seed))

    held = sum(grid.gather(grid.each(energies, block.shards, operator.metric, components.labels)))
    small = graph.look_up(np.append(np.where(held < 0.5, np.arange(n_components), -1), -1))
    rows = grid.each(
        lambda shard: whole_block(weighted_rows(shard[:, strongest], values)), block.shards
    )
    del block
    means = _neighbour_means(operator, rows)
    return values, grid.each(finish, rows, means, graph.degrees, small, int(rng.integers(2**62)))


def _spread(operator: ShardedLaplacian, rows: list[Any], dim: int) -> list[Any]:
    """Smooth the rows further, by as much as neighbours already agree."""
    grid = operator.grid
    products = grid.each(np.vdot, rows, _neighbour_means(operator, rows))
    n_linked = sum(grid.gather(grid.each(np.count_nonzero, operator.graph.degrees)))
    if reach := reach_for(sum(grid.gather(products)) / n_linked):
        block = Sharded(rows, range(padded_width(dim, np.float32)), np.dtype(np.float32))
        spare = operator.new_block(dim, np.float32)
        rows = operator.lazy_walk().recur(block, spare, pagerank_steps(reach))[0].shards
    return rows


def _finished(rows: Array, columns: slice) -> Array:
    return unit_rows(rows, ROW_LENGTH)[:, columns]


def _neighbour_means(operator: ShardedLaplacian, rows: list[Any]) -> list[Any]:
    def means(sums: Any, degrees: Array, unit: float) -> Array:
        scales = unit / np.where(degrees > 0, degrees, np.inf)
        return np.asarray(reduce(np.add, sums) * scales.astype(np.float32)[:, None])

    graph = operator.graph
    sums = operator.spread(rows, np.float32)
    return graph.grid.each(means, sums, graph.degrees, graph.largest_degree)
