"""Finding exactly k communities: embed, round, refine."""

from dataclasses import dataclass

import numpy as np

from graphspectral.community.modular import climb_modularity
from graphspectral.core.arrays import Array
from graphspectral.core.progress import progress
from graphspectral.core.threads import in_parallel
from graphspectral.cuts.kmeans import kmeans
from graphspectral.cuts.likelihood import fit_rates
from graphspectral.cuts.merging import exactly_k, merge_down
from graphspectral.cuts.moves import improve
from graphspectral.cuts.multilevel import refine
from graphspectral.cuts.objectives import modularity_objective
from graphspectral.cuts.rounding import discretize, pivoted_qr, unit_rows
from graphspectral.cuts.scores import level_totals
from graphspectral.linalg.coarsening import Level
from graphspectral.linalg.eigensolver import lowest_eigenpairs
from graphspectral.linalg.grouping import visiting_order
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.rough import rough_eigenpairs

ROUNDINGS = ("kmeans", "discretize", "qr")
REGULARIZATION = 0.25
_MOST_VECTORS = 60
_LARGE_EDGES = 200_000
_CLEAR_GAP = 0.85


@dataclass(frozen=True)
class Recipe:
    """The expert options of `communities`."""

    resolution: float | None = None
    """That of the modularity to maximize; None fits the planted partition model."""
    assign: str | None = None
    n_init: int = 4
    n_vectors: int | None = None
    regularization: float = REGULARIZATION
    normalize_rows: bool = True
    refine: bool = True

    @property
    def is_default(self) -> bool:
        """Whether the caller left the spectral start to us."""
        return self == Recipe(self.resolution, n_init=self.n_init)


def fit_communities(
    level: Level, components: Array, k: int, recipe: Recipe, rng: np.random.Generator
) -> Array:
    """Return labels for k communities, none of which spans two components."""
    with progress("communities") as report:
        if recipe.is_default and k > _MOST_VECTORS:
            starts, is_clear = list[Array](), False
        else:
            starts, is_clear = _spectral_starts(level, k, recipe, rng)
        report(0.5)
        starts = [exactly_k(level, labels, components, k) for labels in starts]
        if not recipe.refine:
            return starts[0]
        if is_clear:
            return polish(level, starts[0], recipe.resolution, rng, n_cycles=0)

        def finish(job: tuple[Array | None, np.random.Generator]) -> Array:
            labels, rng = job
            if labels is None:
                labels = _merged_start(level, components, k, rng)
            return polish(level, labels, recipe.resolution, rng)

        jobs = [None] * recipe.is_default + starts
        found = in_parallel(finish, list(zip(jobs, rng.spawn(len(jobs)), strict=True)))
    if recipe.resolution is None:
        return max(found, key=lambda labels: fit_rates(level_totals(level, labels)).gain)
    return max(
        found, key=lambda labels: level_totals(level, labels).modularity(recipe.resolution or 0)
    )


def _spectral_starts(
    level: Level, k: int, recipe: Recipe, rng: np.random.Generator
) -> tuple[list[Array], bool]:
    """Return roundings of the eigenvectors, and whether one is so clear that it needs no rival.

    Raising all degrees keeps dangling scraps out of the low eigenvectors, and unit rows take each
    node's degree out of its position (Qin and Rohe, 2013).
    """
    n_vectors = recipe.n_vectors or k
    operator = Laplacian(level.graph, regularization=recipe.regularization)
    if recipe.refine:
        pairs = rough_eigenpairs(operator, n_vectors, rng)
    else:
        pairs = lowest_eigenpairs(operator, n_vectors, 1e-6, rng)
    strengths = np.maximum(1 - pairs.values, 0).astype(pairs.vectors.dtype)
    views = [pairs.vectors[:, :n_vectors]]
    is_large = len(level.graph.indices) > 2 * _LARGE_EDGES
    is_clear = (
        recipe.is_default
        and is_large
        and strengths[k:].max(initial=0) < _CLEAR_GAP * strengths[k - 1]
    )
    if recipe.is_default and not is_clear:
        views.append(pairs.vectors * strengths)  # without a gap, the next few vectors count too

    def round_off(vectors: Array) -> Array:
        if recipe.assign == "discretize":
            return discretize(vectors, k)
        if recipe.assign == "qr":
            return pivoted_qr(vectors, k)
        return kmeans(
            unit_rows(vectors) if recipe.normalize_rows else vectors, k, recipe.n_init, rng
        )

    return [round_off(vectors) for vectors in views], bool(is_clear)


def _merged_start(level: Level, components: Array, k: int, rng: np.random.Generator) -> Array:
    """Raise the resolution until modularity finds k communities or more, and merge them."""
    resolution, labels = 1.0, climb_modularity(level, 1, rng)
    for _ in range(20):
        if labels.max() + 1 >= k:
            break
        resolution *= max(1.5, k / (labels.max() + 1))
        labels = climb_modularity(level, resolution, rng)
    objective = modularity_objective(resolution, level.volumes.sum())
    return exactly_k(level, merge_down(level, labels, objective, k), components, k)


def move_inertia(volume: float, n_edges: float) -> float:
    """Return the weight that a move must gain when fitting: a quarter of an average edge.

    So where a node's neighbours are tied, the start, which saw further, stands.
    """
    return volume / n_edges / 8


def polish(
    level: Level,
    labels: Array,
    resolution: float | None,
    rng: np.random.Generator,
    n_cycles: int = 2,
) -> Array:
    """Refine with the number of communities fixed; with no cycles, only single nodes move."""
    labels, volume = labels.astype(np.int32), level.volumes.sum()
    for _ in range(max(n_cycles, 1)):
        if resolution is None:
            objective = modularity_objective(
                fit_rates(level_totals(level, labels)).resolution, volume, True
            )
            inertia = move_inertia(volume, len(level.graph.indices) / 2)
            objective = objective._replace(inertia=2 * inertia)  # it counts both ends of an edge
        else:
            objective = modularity_objective(resolution, volume, True)
        if n_cycles:
            labels = refine(level, labels, objective, rng)
        else:
            improve(level, labels, objective, visiting_order(level.size, rng))
    return labels
