"""Labels from the eigenvectors of the regularized Laplacian, and the options that shape them."""

from dataclasses import dataclass

import numpy as np

from graphspectral.blockmodel.counts import Counts
from graphspectral.core.arrays import Array
from graphspectral.linalg.eigensolver import lowest_eigenpairs
from graphspectral.linalg.operator import REGULARIZATION, Laplacian
from graphspectral.linalg.rough import rough_eigenpairs
from graphspectral.rounding.kmeans import kmeans
from graphspectral.rounding.rotation import discretize, pivoted_qr, unit_rows
from graphspectral.runtime.errors import InputError, Option, check_choice, check_count, check_number

_ROUNDINGS = ("kmeans", "discretize", "qr")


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
    def fits_model(self) -> bool:
        """Whether the result is to be the planted partition's, and not a start or modularity's."""
        return self.refine and self.resolution is None

    @property
    def is_default(self) -> bool:
        """Whether the caller left the spectral start to us."""
        return self == Recipe(self.resolution, n_init=self.n_init)


def spectral_start(counts: Counts, k: int, recipe: Recipe, rng: np.random.Generator) -> Array:
    """Round the eigenvectors of a graph whose nodes may be groups.

    Raising all degrees keeps dangling fragments out of the low eigenvectors, and unit rows take
    each node's degree out of its position (Qin and Rohe, 2013).
    """
    level, sizes = counts.level, counts.sizes
    n_vectors = min(recipe.n_vectors or k, level.size)
    raised = recipe.regularization * level.volumes.sum() / sizes.sum() * sizes
    operator = Laplacian(level.graph, mass=level.volumes + raised, ground=raised)
    if recipe.refine:
        vectors = rough_eigenpairs(operator, n_vectors, rng).vectors[:, :n_vectors]
    else:
        vectors = lowest_eigenpairs(operator, n_vectors, 1e-6, rng).vectors
    if recipe.assign == "discretize":
        return discretize(vectors, k)
    if recipe.assign == "qr":
        return pivoted_qr(vectors, k)
    points = unit_rows(vectors) if recipe.normalize_rows else vectors
    return kmeans(points, k, recipe.n_init, rng, sizes)
