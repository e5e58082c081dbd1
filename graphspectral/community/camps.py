"""Camps in a signed graph: friends inside, and enemies across."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.operator import REGULARIZATION, Laplacian
from graphspectral.linalg.rough import rough_eigenpairs
from graphspectral.multilevel.coarsening import Level
from graphspectral.multilevel.merging import exactly_k
from graphspectral.multilevel.objectives import modularity_objective
from graphspectral.multilevel.refinement import best_combination, refine
from graphspectral.rounding.kmeans import kmeans
from graphspectral.rounding.rotation import unit_rows


def find_camps(level: Level, components: Array, k: int, rng: np.random.Generator) -> Array:
    """Return labels for k camps, with the least frustration that we can find.

    Modularity at resolution 0 is minus the signed weight between parts, which is that objective.
    """
    objective = modularity_objective(0, 1, keeps_parts=True)
    pairs = rough_eigenpairs(Laplacian(level.graph, regularization=REGULARIZATION), k, rng)
    starts = []
    for count in (k - 1, k):  # k camps span k − 1 directions, and one more where friends outweigh
        labels = kmeans(unit_rows(pairs.vectors[:, :count]), k, 4, rng)
        labels = exactly_k(level, labels, components, k, objective)
        starts.append(refine(level, labels, objective, rng))
    return best_combination(level, starts, objective, rng)
