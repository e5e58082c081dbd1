"""A low normalized cut whose parts have nearly equal volumes."""

import numpy as np

from graphspectral.core.arrays import Array, as_csr
from graphspectral.core.components import find_components
from graphspectral.core.numbering import rows_by_label
from graphspectral.core.rows import row_sums
from graphspectral.core.subgraphs import subgraph
from graphspectral.cuts.packing import force_balance, pack_evenly
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.rough import rough_eigenpairs
from graphspectral.multilevel.combination import best_combination, value_of
from graphspectral.multilevel.grouping import coarsen
from graphspectral.multilevel.levels import Level, level_totals
from graphspectral.multilevel.objectives import Objective, cut_objective
from graphspectral.multilevel.refinement import refine
from graphspectral.runtime.errors import InputError, named
from graphspectral.runtime.progress import progress
from graphspectral.runtime.threads import in_parallel

_N_STARTS = 4
_N_DIRECTIONS = 4
_COARSE_NODES_PER_PART = 100
_PATIENCE = 60


def balanced_cut(level: Level, k: int, imbalance: float, rng: np.random.Generator) -> Array:
    """Bisect coarse graphs recursively, then refine under limits that grow ever stricter."""
    mean = level.volumes.sum() / k
    if level.size >= k and level.volumes.max() <= (1 + imbalance + 1e-12) * mean:

        def start(rng: np.random.Generator) -> Array:
            coarse, groups = coarsen(level, _COARSE_NODES_PER_PART * k, rng)
            labels = _split(coarse, k, imbalance, rng)[groups]
            for strictness in (0.3, 1, 5, 30):
                objective = _limits(level, labels, k, imbalance, strictness)
                labels = refine(level, labels, objective, rng, patience=_PATIENCE)
            return labels

        with progress("cuts") as report:
            starts = in_parallel(start, rng.spawn(_N_STARTS))
            report(0.6)
            objective = _limits(level, starts[0], k, imbalance, 1e4)
            labels = best_combination(level, starts, objective, rng, _PATIENCE)
        if force_balance(level, labels, k, imbalance):
            return labels
        labels = pack_evenly(level.volumes, level.volumes, k)
        if force_balance(level, labels, k, imbalance):
            return labels
    raise InputError(
        f"found no {k} parts with volumes within {imbalance:g} of their mean, {mean:g}, when one "
        f"node alone has up to {level.volumes.max():g}; raise ",
        named("imbalance"),
        " or lower ",
        named("k"),
    )


def _limits(level: Level, labels: Array, k: int, imbalance: float, strictness: float) -> Objective:
    """At strictness 1, a part that is 5% over its limit costs as much as its whole cut."""
    mean, cut = level.volumes.sum() / k, level_totals(level, labels).normalized_cut()
    slack = 0.98 * imbalance  # a price never pushes quite all the way back
    return cut_objective(
        mean * (1 - slack), mean * (1 + slack), 400 * strictness * (cut / k + 1e-9)
    )


def _split(level: Level, k: int, imbalance: float, rng: np.random.Generator) -> Array:
    """Return labels for k parts, by bisecting in proportion and splitting each side again."""
    if k == 1 or k == level.size:
        return np.arange(level.size, dtype=np.int32) % k
    counts = np.array([k // 2, k - k // 2])
    sides = _bisect(level, counts, imbalance, rng)
    labels = np.empty(level.size, np.int32)
    for side, nodes in enumerate(rows_by_label(sides, 2)):
        graph = subgraph(level.graph, nodes)
        half = Level(graph, level.volumes[nodes], row_sums(graph))
        labels[nodes] = side * counts[0] + _split(half, counts[side], imbalance, rng)
    return labels


def _bisect(level: Level, counts: Array, imbalance: float, rng: np.random.Generator) -> Array:
    """Cut along a few directions among the low eigenvectors, refine each, and keep the best."""
    target = level.volumes.sum() * counts[0] / counts.sum()
    # Padding the lighter side's target with a node that has no edges lets one limit serve both.
    padding = level.volumes.sum() - 2 * target
    indptr = np.append(level.graph.indptr, level.graph.indptr[-1])
    padded = Level(
        as_csr(indptr, level.graph.indices, level.graph.weights),
        np.append(level.volumes, padding),
        np.append(level.degrees, 0),
    )
    found: list[Array] = []
    for ranking in _rankings(level, rng):
        volumes = level.volumes[ranking]
        n_first = np.searchsorted(np.cumsum(volumes) - volumes / 2, target)
        sides = np.zeros(level.size + 1, np.int32)
        sides[ranking[np.clip(n_first, counts[0], level.size - counts[1]) :]] = 1
        if not found:
            objective = _limits(padded, sides, 2, imbalance / 2, 3)
        better = refine(padded, sides, objective, rng, patience=_PATIENCE)
        found.append(better if (np.bincount(better[:-1], minlength=2) >= counts).all() else sides)
    return max(found, key=lambda sides: value_of(padded, sides, objective))[:-1]


def _rankings(level: Level, rng: np.random.Generator) -> list[Array]:
    """Order the nodes by component, and within the largest along mixtures of low eigenvectors."""
    components = find_components(level.graph)
    largest = np.bincount(components.labels, level.volumes).argmax()
    members = components.members(int(largest))
    others = components.order[components.labels[components.order] != largest]
    if len(members) < 3:
        return [np.concatenate([others, members])]
    pairs = rough_eigenpairs(Laplacian(subgraph(level.graph, members)), 3, rng)
    axes = pairs.vectors[:, 1:4] / np.sqrt(abs(pairs.values[1:4]) + 1e-30)
    directions = rng.standard_normal((_N_DIRECTIONS, axes.shape[1]))
    directions[0, 1:] = 0
    return [np.concatenate([others, members[np.argsort(axes @ d)]]) for d in directions]
