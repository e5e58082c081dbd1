"""Finding exactly k communities: embed, round, refine."""

from dataclasses import dataclass

import numpy as np

from graphspectral.blockmodel.likelihood import evidence, fit_rates
from graphspectral.community.bottlenecks import prefer_bottlenecks
from graphspectral.community.modular import climb_modularity
from graphspectral.core.arrays import Array
from graphspectral.linalg.eigensolver import lowest_eigenpairs
from graphspectral.linalg.operator import REGULARIZATION, Laplacian
from graphspectral.linalg.rough import rough_eigenpairs
from graphspectral.multilevel.coarsening import Level, level_totals
from graphspectral.multilevel.core_groups import (
    CoreGroups,
    find_core_groups,
    move_nodes,
    single_nodes,
)
from graphspectral.multilevel.merging import exactly_k, merge_down
from graphspectral.multilevel.objectives import Objective, modularity_objective
from graphspectral.multilevel.refinement import refine
from graphspectral.rounding.kmeans import kmeans
from graphspectral.rounding.rotation import discretize, pivoted_qr, unit_rows
from graphspectral.runtime.errors import InputError, Option, check_choice, check_count, check_number
from graphspectral.runtime.progress import progress
from graphspectral.runtime.threads import in_parallel_seeded
from graphspectral.scores.totals import are_fragments

_ROUNDINGS = ("kmeans", "discretize", "qr")
_MOST_VECTORS = 60
_N_CYCLES = 2
_MOST_RAISES = 20
_MOST_FRAGMENTS = 0.25
_MOST_CORE_EDGES = 0.6
_CLEAN_CUT = 0.02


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

    def __post_init__(self) -> None:
        check_count("n_init", self.n_init)
        check_number("regularization", self.regularization)
        if self.assign is not None:
            check_choice("assign", self.assign, _ROUNDINGS)

    def check_for(self, k: int, n_nodes: int) -> None:
        """Refuse a number of vectors that cannot give k communities among so many nodes."""
        if self.n_vectors is not None:
            check_count("n_vectors", self.n_vectors, n_nodes, "a graph has one eigenvector a node")
            if self.n_vectors < k and self.assign in ("discretize", "qr"):
                raise InputError(Option("assign", self.assign), " needs n_vectors of at least k")

    @property
    def is_default(self) -> bool:
        """Whether the caller left the spectral start to us."""
        return self == Recipe(self.resolution, n_init=self.n_init)


def fit_communities(
    level: Level, components: Array, k: int, recipe: Recipe, rng: np.random.Generator
) -> Array:
    """Return labels for k communities, none of which spans two components."""
    nodes = single_nodes(level)
    if not recipe.refine:
        return exactly_k(level, _spectral_starts(nodes, k, recipe, rng)[0], components, k)
    with progress("communities") as report:
        cores = find_core_groups(level, 1, rng) if recipe.is_default else nodes
        if cores.coarse.size < k or cores.coarse.n_edges > _MOST_CORE_EDGES * level.n_edges:
            cores = nodes
        report(0.3)
        labels, patches = _fit(cores, components, k, recipe, rng)
        report(0.6)
        if not cores.are_nodes and not _is_convincing(level, labels, k):  # cores blur faint groups
            labels = _best(level, [labels, _fit(nodes, components, k, recipe, rng)[0]], recipe)
        if recipe.resolution is None:
            labels = prefer_bottlenecks(cores, labels, patches, components, rng)
    return labels


def _fit(
    cores: CoreGroups, components: Array, k: int, recipe: Recipe, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Refine several starts; return the best, and the patches of cores that one was merged from."""
    level, components = cores.coarse, cores.of_nodes(components)
    patches, merging = _patches(level, k, rng)
    starts = [merge_down(level, patches, merging, k)] if recipe.is_default else []
    if k <= _MOST_VECTORS or not recipe.is_default:
        starts += _spectral_starts(cores, k, recipe, rng)

    def polish(labels: Array, rng: np.random.Generator) -> Array:
        labels = exactly_k(level, labels, components, k)
        for _ in range(_N_CYCLES):
            labels = refine(level, labels, fitting_objective(level, labels, recipe.resolution), rng)
        return labels

    labels = _best(level, in_parallel_seeded(polish, starts, rng), recipe)[cores.owners]
    if not cores.are_nodes:
        objective = fitting_objective(cores.fine, labels, recipe.resolution)
        labels = move_nodes(cores, labels, objective, rng)
    return labels, patches


def _spectral_starts(
    cores: CoreGroups, k: int, recipe: Recipe, rng: np.random.Generator
) -> list[Array]:
    """Return roundings of the cores' eigenvectors.

    Raising all degrees keeps fragments out of the low eigenvectors, and unit rows take each
    node's degree out of its position (Qin and Rohe, 2013).
    """
    n_vectors, sizes = recipe.n_vectors or k, np.bincount(cores.owners)
    raised = recipe.regularization * cores.fine.volumes.mean() * sizes
    operator = Laplacian(cores.coarse.graph, mass=cores.coarse.volumes + raised, ground=raised)
    if recipe.refine:
        pairs = rough_eigenpairs(operator, n_vectors, rng)
    else:
        pairs = lowest_eigenpairs(operator, n_vectors, 1e-6, rng)
    views = [pairs.vectors[:, :n_vectors]]
    if recipe.is_default:  # where there is no gap, the next few vectors count too
        strengths = np.maximum(1 - pairs.values * operator.unit, 0)
        views.append(pairs.vectors * strengths.astype(pairs.vectors.dtype))

    def round_off(vectors: Array) -> Array:
        if recipe.assign == "discretize":
            return discretize(vectors, k)
        if recipe.assign == "qr":
            return pivoted_qr(vectors, k)
        points = unit_rows(vectors) if recipe.normalize_rows else vectors
        return kmeans(points, k, recipe.n_init, rng, sizes)

    return [round_off(vectors) for vectors in views]


def _patches(level: Level, k: int, rng: np.random.Generator) -> tuple[Array, Objective]:
    """Raise the resolution until modularity finds k groups or more; also return that objective."""
    resolution, nodes = 1.0, single_nodes(level)
    labels = climb_modularity(nodes, resolution, rng)
    for _ in range(_MOST_RAISES):
        if labels.max() + 1 >= k:
            break
        resolution *= max(1.5, k / (labels.max() + 1))
        labels = climb_modularity(nodes, resolution, rng)
    return labels, modularity_objective(resolution, level.volumes.sum())


def _best(level: Level, candidates: list[Array], recipe: Recipe) -> Array:
    """Pass over candidates that reach k by filling up with fragments, if there is another."""

    def score(labels: Array) -> tuple[bool, float]:
        totals = level_totals(level, labels)
        if recipe.resolution is not None:
            return True, totals.modularity(recipe.resolution)
        fragments = are_fragments(totals.volumes, len(totals.volumes))
        return bool(fragments.mean() <= _MOST_FRAGMENTS), fit_rates(totals).gain

    return max(candidates, key=score) if len(candidates) > 1 else candidates[0]


def _is_convincing(level: Level, labels: Array, k: int) -> bool:
    """Tell whether no community is a fragment, and they are cut cleanly or have strong evidence."""
    totals = level_totals(level, labels)
    is_clean = totals.cuts.sum() < _CLEAN_CUT * totals.volumes.sum()
    is_strong = evidence(totals, level.n_edges) > min(level.size, level.n_edges / 4)
    return bool(is_clean or is_strong) and not are_fragments(totals.volumes, k).any()


def fitting_objective(level: Level, labels: Array, resolution: float | None) -> Objective:
    """Keep the communities, and raise their modularity; with no resolution, their likelihood."""
    volume = level.volumes.sum()
    if resolution is not None:
        return modularity_objective(resolution, volume, keeps_parts=True)
    resolution = fit_rates(level_totals(level, labels)).resolution
    objective = modularity_objective(resolution, volume, keeps_parts=True)
    inertia = move_inertia(level.degrees.sum(), level.n_edges or 1)
    return objective._replace(inertia=2 * inertia)  # the objective counts both ends of an edge


def move_inertia(volume: float, n_edges: float) -> float:
    """Return the weight that a move must gain when fitting: a quarter of an average edge.

    So where a node's neighbours are tied, the start, which saw further, stands.
    """
    return volume / n_edges / 8
