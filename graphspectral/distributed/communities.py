"""`communities` on shards: the usual embedding, k-means on a sample, and moves by whole rounds."""

from functools import reduce
from operator import getitem
from typing import Any

import numpy as np

from graphspectral.blockmodel.rates import fit_rates
from graphspectral.community.scope import components_by_share
from graphspectral.core.arrays import Array
from graphspectral.distributed.operator import ShardedLaplacian, columns_of
from graphspectral.distributed.results import DistributedPartition, part_totals
from graphspectral.distributed.tiles import TiledGraph
from graphspectral.linalg import blocks
from graphspectral.linalg.operator import REGULARIZATION
from graphspectral.linalg.rough import rough_block
from graphspectral.rounding.kmeans import find_centres, nearest_centres, sample_size
from graphspectral.rounding.rotation import unit_rows
from graphspectral.runtime.errors import ConvergenceError, InputError, check_count
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.scores.totals import Totals

_MOST_ROUNDS = 8
_LEAST_GAIN = 2e-4


def communities(graph: TiledGraph, k: int | None = None, rng: Seed = 0) -> DistributedPartition:
    """Find k communities in the main components; the others are strays."""
    if k is None:
        raise InputError("communities needs k on a cluster")
    k, generator = check_count("k", k), generator_of(rng)
    is_main, grid = components_by_share(graph.components.volumes, k), graph.grid
    strays = np.flatnonzero(~is_main)
    strays = strays[np.argsort(-graph.components.sizes[strays], kind="stable")]
    by_component = np.cumsum(np.append(is_main, False)) - 1
    by_component[strays] = k + np.arange(len(strays))
    labels, n_parts = graph.look_up(by_component), k + len(strays)
    if is_main.sum() < k:
        operator = ShardedLaplacian(graph, is_main, regularization=REGULARIZATION)
        labels = _spectral_start(operator, labels, k, generator)
        labels, totals = _refined(operator, labels, k, n_parts)
    else:
        totals = part_totals(graph, labels, n_parts)
    sizes = totals.sizes[:k]
    if not sizes.all():
        raise ConvergenceError(f"only {np.count_nonzero(sizes)} communities have members; lower k")
    numbers = np.append(np.argsort(np.argsort(-sizes, kind="stable")), np.arange(k, n_parts))
    totals = Totals(*(column[np.argsort(numbers)] for column in totals))
    return DistributedPartition(graph, grid.each(getitem, numbers, labels), k, totals)


def _spectral_start(
    operator: ShardedLaplacian, labels: list[Any], k: int, rng: np.random.Generator
) -> list[Any]:
    """Place centres on a sample of the unit rows, and give each active node the nearest."""
    grid, vectors = operator.grid, rough_block(operator, k, rng).vectors
    pieces, seeds = vectors[:, :k].pieces, rng.integers(2**62, size=grid.n_shards).tolist()
    samples = grid.each(_sample, pieces, operator.is_active, sample_size(k) / operator.size, seeds)
    centres = find_centres(np.vstack(grid.gather(samples)), k, 4, rng)
    return list(grid.each(_assigned, pieces, centres, operator.is_active, labels))


def _refined(
    operator: ShardedLaplacian, labels: list[Any], k: int, n_parts: int
) -> tuple[list[Any], Totals]:
    """Move all nodes at once against frozen labels, for as long as the likelihood rises."""
    graph, grid = operator.graph, operator.grid
    totals = part_totals(graph, labels, n_parts)
    for _ in range(_MOST_ROUNDS):
        resolution = fit_rates(totals, graph.n_edges).resolution(totals)
        links = operator.spread(grid.each(_one_hot, labels, k), np.float32)
        rule = resolution * totals.volumes[:k] / graph.volume, graph.largest_degree
        moved = grid.each(_moved, labels, links, graph.degrees, rule)
        moved_totals = part_totals(graph, moved, n_parts)
        gain = moved_totals.modularity(resolution) - totals.modularity(resolution)
        if gain <= 0 or not moved_totals.sizes[:k].all():
            break
        labels, totals = moved, moved_totals
        if gain < _LEAST_GAIN:
            break
    return labels, totals


def _sample(piece: Any, is_active: Array, share: float, seed: int) -> Array:
    rng = np.random.default_rng(seed)
    return unit_rows(columns_of(piece)[is_active & (rng.random(len(is_active)) < share)])


def _assigned(piece: Any, centres: Array, is_active: Array, labels: Array) -> Array:
    return np.where(is_active, nearest_centres(unit_rows(columns_of(piece)), centres), labels)


def _one_hot(labels: Array, k: int) -> Array:
    block, rows = blocks.new_block(len(labels), k, np.float32), np.flatnonzero(labels < k)
    block[rows, labels[rows]] = 1
    return block


def _moved(labels: Array, links: Any, degrees: Array, rule: tuple[Array, float]) -> Array:
    resolution, unit = rule
    gains = reduce(np.add, links)[:, : len(resolution)]
    gains = gains - np.outer((degrees / unit).astype(np.float32), resolution.astype(np.float32))
    return np.where(labels < len(resolution), gains.argmax(axis=1), labels)
