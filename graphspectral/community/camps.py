"""Camps in a signed graph: friends inside, and enemies across."""

import numpy as np

from graphspectral.blockmodel.counts import counts_of
from graphspectral.community.modular import climb_modularity, maximize_modularity
from graphspectral.community.subdivision import split_at_gaps
from graphspectral.core.arrays import Array, csr_of, matrix_of
from graphspectral.core.components import find_components, two_colouring
from graphspectral.core.pieces import connected_pieces
from graphspectral.linalg.operator import REGULARIZATION, Laplacian
from graphspectral.linalg.rough import rough_eigenpairs
from graphspectral.multilevel.combination import best_combination
from graphspectral.multilevel.levels import Level, finest_level
from graphspectral.multilevel.merging import exactly_k
from graphspectral.multilevel.objectives import modularity_objective
from graphspectral.multilevel.refinement import refine
from graphspectral.rounding.kmeans import kmeans
from graphspectral.rounding.rotation import unit_rows


def find_camps(level: Level, components: Array, k: int, rng: np.random.Generator) -> Array:
    """Return labels for k camps, with the least frustration that we can find.

    Modularity at resolution 0 is minus the signed weight between parts, which is that objective.
    """
    objective = modularity_objective(0, 1, keeps_parts=True)
    pairs = rough_eigenpairs(Laplacian(level.graph, regularization=REGULARIZATION), k, rng)
    # Where signs allow two camps without frustration, the eigenvectors may be too rough to see it.
    sides = two_colouring(level.graph, find_components(level.graph), level.graph.weights < 0)
    roundings = [(sides > 0).astype(np.int32)]
    for count in (k - 1, k):  # k camps span k − 1 directions, and one more where friends outweigh
        roundings.append(kmeans(unit_rows(pairs.vectors[:, :count]), k, 4, rng))
    starts = [
        refine(level, exactly_k(level, labels, components, k, objective), objective, rng)
        for labels in roundings
    ]
    return best_combination(level, starts, objective, rng)


def choose_camps(level: Level, rng: np.random.Generator, start: Array | None = None) -> Array:
    """Return the camps with the least frustration, split where their friends fall into groups.

    Groups that ignore each other cost no frustration together or apart, so noise would decide.
    """
    camps = (
        maximize_modularity(level, 0, rng)
        if start is None
        else climb_modularity(level, 0, rng, start)
    )
    friends = matrix_of(level.graph).copy()
    friends.data[friends.data < 0] = 0
    friends.eliminate_zeros()
    graph = csr_of(friends)
    camps = connected_pieces(graph, camps)
    return split_at_gaps(counts_of(finest_level(graph)), camps, graph, np.arange(level.size), rng)
