"""`communities` on shards: contract until one worker can finish, and then place the nodes."""

from typing import Any

import numpy as np
from distributed import Future

from graphspectral.community.choosing import judged
from graphspectral.community.communities import communities as on_one_machine
from graphspectral.community.contracted import divide_groups
from graphspectral.community.core_groups import FINER
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import numbered_by_size
from graphspectral.distributed.grid import Grid
from graphspectral.distributed.levels import Band, Masses, ShardedLevel, contracted, whole_counts
from graphspectral.distributed.moves import Placed, grouped, placed
from graphspectral.distributed.results import DistributedPartition
from graphspectral.distributed.whole import Answer, BandedGraph, fits
from graphspectral.multilevel.grouping import LEAST_SHRINKING, of_groups
from graphspectral.multilevel.objectives import modularity_objective
from graphspectral.runtime.errors import InputError, check_count
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import using_threads
from graphspectral.scores.totals import Totals, part_totals

_MOST_FAINT = 12  # as on one machine, where eigenvectors look for fewer faint groups than this


def communities(graph: BandedGraph, k: int | None = None, rng: Seed = 0) -> DistributedPartition:
    """Return the communities, each node with its confidence."""
    if k is not None:
        k = check_count("k", k, graph.n_nodes, "each community needs a node")
    grid, first, generator = graph.grid, graph.first_level, generator_of(rng)
    seed = int(generator.integers(2**62))
    if graph.fits_one_worker():
        shards, facts = graph.on_one_worker(_searched, k, seed)
        return DistributedPartition(graph, shards, *facts)
    level, owners = _small_enough(grid, first, graph.volume, generator)
    found = _settled(graph, level, owners, k, k is None, seed)
    if k is None and found.n_communities == 1:
        # Modularity scatters a few faint groups over many parts, of which none pays.
        for count in range(2, min(_MOST_FAINT, level.bounds[-1] // 2)):
            if (finer := _settled(graph, level, owners, count, True, seed)).n_communities < count:
                break
            found = finer
    return found


def _settled(
    graph: BandedGraph,
    level: ShardedLevel,
    owners: list[Future],
    k: int | None,
    may_merge: bool,
    seed: int,
) -> DistributedPartition:
    """Divide the level on one worker, and place the nodes until no more borders fall."""
    grid, first = graph.grid, graph.first_level
    found = grid.once(_divided, level.bands, level.masses, level.units, k, seed, grid.n_threads)
    labels, homes = grid.once(_labels_of, found, owners), grid.once(lambda found: found[1], found)
    n_communities, n_labels = grid.once(lambda found: (found[2], len(found[1])), found).result()
    while True:
        labels, beliefs = placed(grid, first, labels, homes, may_merge)
        parts = contracted(grid, first, labels, n_labels)
        verdict = grid.once(
            _numbered, parts.bands, parts.masses, parts.units, n_communities, may_merge
        )
        n_kept, totals = grid.once(lambda own: own[1:], verdict).result()
        if n_kept == n_communities:
            break
        merged = grid.once(lambda own, old: own[0][old], verdict, labels)
        labels, homes = merged, grid.once(_merged_homes, homes, labels, merged)
        n_communities, n_labels = n_kept, len(totals.sizes)
    shards = grid.each(_confident, first.bands, labels, beliefs, verdict)
    return DistributedPartition(graph, shards, n_communities, totals)


def _small_enough(
    grid: Grid, level: ShardedLevel, volume: float, rng: np.random.Generator
) -> tuple[ShardedLevel, list[Future]]:
    """Return a level that fits one worker, and the groups of each step that led there."""
    resolution, owners = float(FINER), []
    while not fits(grid, level.n_edges, level.bounds[-1]):
        groups, count = grouped(grid, level, modularity_objective(resolution, volume), rng)
        if count > LEAST_SHRINKING * level.bounds[-1] and (resolution := resolution / 2) < 0.1:
            raise InputError(
                f"the graph has over {count:,} groups that hardly touch, which is more than one "
                "worker can judge; give the workers more memory"
            )
        level = contracted(grid, level, groups, count)
        owners.append(groups)
    return level, owners


def _searched(graph: Graph, k: int | None, seed: int, n_jobs: int) -> Answer:
    found = on_one_machine(graph, k, rng=seed, n_jobs=n_jobs)
    totals = part_totals(graph.csr, graph.degrees, found.labels)
    return (found.labels, found.confidence), (found.n_communities, totals)


def _divided(
    bands: list[Band], masses: Masses, units: Any, k: int | None, seed: int, n_jobs: int
) -> tuple[Array, Array, int]:
    with using_threads(n_jobs):
        return divide_groups(whole_counts(bands, masses, units), k, generator_of(seed))


def _labels_of(found: tuple[Any, ...], owners: list[Array]) -> Array:
    labels: Array = found[0]
    for groups in reversed(owners):
        labels = labels[groups]
    return labels


def _numbered(
    bands: list[Band], masses: Masses, units: Any, count: int, may_merge: bool
) -> tuple[Array, int, Totals]:
    """Judge the borders if k is free. Return each label's final number, the number of
    communities, and the totals.
    """
    counts = whole_counts(bands, masses, units)
    labels = np.arange(counts.level.size)
    is_stray = labels >= count
    if may_merge:
        filled = np.flatnonzero(masses.sizes[:count])
        labels[:count] = 0
        labels[filled] = judged(counts.inside(filled, is_stray), 1, np.arange(len(filled)))[0]
    numbers = numbered_by_size(labels, is_stray, masses.sizes)
    totals = part_totals(counts.level.graph, counts.level.volumes, numbers)
    sizes = np.bincount(numbers, masses.sizes).astype(np.int64)
    return numbers, int(numbers[:count].max()) + 1, totals._replace(sizes=sizes)


def _merged_homes(homes: Array, labels: Array, merged: Array) -> Array:
    return of_groups(homes[labels], merged, merged.max() + 1)


def _confident(band: Band, labels: Array, beliefs: Placed, verdict: Any) -> tuple[Array, Array]:
    """Return a band's final labels, each with its chance."""
    numbers = np.append(verdict[0], -1)
    own = numbers[labels[band.rows]]
    chances = np.sum(beliefs.chances * (numbers[beliefs.likely] == own[:, None]), axis=1)
    return own, np.minimum(chances, 1)
