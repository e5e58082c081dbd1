"""A low normalized cut whose parts have nearly equal volumes."""

from functools import partial

import numpy as np

from graphspectral.core.arrays import Array, as_csr
from graphspectral.core.numbering import rows_by_label
from graphspectral.core.rows import row_sums
from graphspectral.core.subgraphs import subgraph
from graphspectral.cuts.eigenvectors import low_eigenpairs
from graphspectral.cuts.packing import force_balance, pack_evenly, pack_within
from graphspectral.cuts.uncoarsening import PATIENCE, best_near_borders, carried_back
from graphspectral.multilevel.combination import best_combination, value_of
from graphspectral.multilevel.grouping import coarsening_steps
from graphspectral.multilevel.levels import Level, level_totals
from graphspectral.multilevel.objectives import Objective, cut_objective
from graphspectral.multilevel.refinement import refine
from graphspectral.runtime.errors import InputError, named
from graphspectral.runtime.progress import progress
from graphspectral.runtime.threads import in_parallel

_N_COARSENINGS, _N_STARTS = 4, 2
_N_DIRECTIONS = 4
_NODES_PER_PART, _LEAST_COARSE_NODES = 50, 500
_MOST_AXES = 5


def balanced_cut(level: Level, k: int, imbalance: float, rng: np.random.Generator) -> Array:
    """Return labels for k parts whose volumes are within that share of their mean."""
    mean, advice = level.volumes.sum() / k, (named("imbalance"), " or lower ", named("k"))
    if level.size < k:
        raise InputError(
            f"only {level.size} nodes have an edge, so some part would be empty; lower ", named("k")
        )
    if level.volumes.max() > (1 + imbalance + 1e-12) * mean:
        raise InputError(
            f"one node alone has a volume of {level.volumes.max():g}, over {imbalance:g} above "
            f"the mean of {k} parts, {mean:g}; raise ",
            *advice,
        )
    with progress("cuts"):
        found = in_parallel(partial(_one_cut, level, k, imbalance), rng.spawn(_N_COARSENINGS))
        labels = best_near_borders(level, found, _limits(level, found[0], k, imbalance, 1e4), rng)
    if not force_balance(level, labels, k, imbalance):
        packed = pack_within(level.volumes, labels, k, imbalance)
        if packed is None:
            packed = pack_evenly(level.volumes, level.volumes, k)
        if not force_balance(level, labels := packed, k, imbalance):
            raise InputError(
                f"found no way to share the nodes' degrees among {k} parts so that each is within "
                f"{imbalance:g} of their mean, {mean:g}; raise ",
                *advice,
            )
    return labels


def _one_cut(level: Level, k: int, imbalance: float, rng: np.random.Generator) -> Array:
    """Bisect a coarse graph recursively, then refine under limits that grow ever stricter."""
    steps = [*coarsening_steps(level, max(_NODES_PER_PART * k, _LEAST_COARSE_NODES), rng)]
    coarse, starts = steps[-1][0] if steps else level, []
    axes = _axes(coarse, k, rng)

    def loose(level: Level, labels: Array) -> Objective:
        return _limits(level, labels, k, imbalance, 0.3)

    for _ in range(_N_STARTS):
        labels = _split(coarse, axes, k, imbalance, rng)
        starts.append(refine(coarse, labels, loose(coarse, labels), rng, patience=PATIENCE))
    labels = best_combination(coarse, starts, loose(coarse, starts[0]), rng, PATIENCE)
    labels = carried_back(level, steps, labels, loose, rng)
    for strictness in (3, 30):
        labels = best_near_borders(
            level, [labels], _limits(level, labels, k, imbalance, strictness), rng
        )
    return labels


def _limits(level: Level, labels: Array, k: int, imbalance: float, strictness: float) -> Objective:
    """At strictness 1, a part that is 5% over its limit costs as much as its whole cut."""
    mean, cut = level.volumes.sum() / k, level_totals(level, labels).normalized_cut()
    slack = 0.98 * imbalance  # a price never pushes quite all the way back
    return cut_objective(
        mean * (1 - slack), mean * (1 + slack), 400 * strictness * (cut / k + 1e-9)
    )


def _split(level: Level, axes: Array, k: int, imbalance: float, rng: np.random.Generator) -> Array:
    """Return labels for k parts, by bisecting in proportion and splitting each side again."""
    if k == 1 or k == level.size:
        return np.arange(level.size, dtype=np.int32) % k
    counts = np.array([k // 2, k - k // 2])
    sides = _bisect(level, axes, counts, imbalance, rng)
    labels = np.empty(level.size, np.int32)
    for side, nodes in enumerate(rows_by_label(sides, 2)):
        graph = subgraph(level.graph, nodes)
        half = Level(graph, level.volumes[nodes], row_sums(graph))
        # The last bisections are the most numerous, and do well enough on inherited axes.
        count = int(counts[side])
        own = _axes(half, count, rng) if 2 < count < half.size else axes[nodes]
        labels[nodes] = side * counts[0] + _split(half, own, count, imbalance, rng)
    return labels


def _bisect(
    level: Level, axes: Array, counts: Array, imbalance: float, rng: np.random.Generator
) -> Array:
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
    for ranking in _rankings(axes, rng):
        volumes = level.volumes[ranking]
        n_first = np.searchsorted(np.cumsum(volumes) - volumes / 2, target)
        sides = np.zeros(level.size + 1, np.int32)
        sides[ranking[np.clip(n_first, counts[0], level.size - counts[1]) :]] = 1
        if not found:
            objective = _limits(padded, sides, 2, imbalance / 2, 3)
        better = refine(padded, sides, objective, rng, patience=PATIENCE)
        found.append(better if (np.bincount(better[:-1], minlength=2) >= counts).all() else sides)
    return max(found, key=lambda sides: value_of(padded, sides, objective))[:-1]


def _axes(level: Level, k: int, rng: np.random.Generator) -> Array:
    """Place the nodes along low eigenvectors, the lower the longer. Components lie far apart."""
    values, vectors = low_eigenpairs(level, min(k, _MOST_AXES), rng)
    return vectors / np.sqrt(values.astype(float) / (values.max() or 1) + 1e-4)


def _rankings(axes: Array, rng: np.random.Generator) -> list[Array]:
    """Order the nodes along their longest principal axis, and along mixtures of the next."""
    centred = axes - axes.mean(axis=0)
    principal = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-4:-1]
    directions = rng.standard_normal((_N_DIRECTIONS, principal.shape[1]))
    directions[0, 1:] = 0
    return [np.argsort(principal @ direction) for direction in directions]
