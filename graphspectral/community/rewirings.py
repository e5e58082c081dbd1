"""A second opinion on a graph that the model leaves whole: is it more than its degrees?

The model asks groups to pay for every node's label. Faint groups cannot, and nor can those of a
very sparse graph. Yet both stand out from rewired graphs.
"""

from collections.abc import Iterator
from itertools import tee
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from graphspectral.builders.rewiring import rewire
from graphspectral.community.modular import search_modularity
from graphspectral.core.arrays import Array, csr_of, matrix_of
from graphspectral.core.components import find_components
from graphspectral.core.numbering import renumber
from graphspectral.core.pieces import connected_pieces
from graphspectral.core.subgraphs import subgraph
from graphspectral.linalg.lanczos import second_pairs
from graphspectral.linalg.operator import REGULARIZATION, Laplacian
from graphspectral.linalg.rough import rough_eigenpairs
from graphspectral.multilevel.levels import Level, finest_level, level_totals
from graphspectral.rounding.kmeans import kmeans
from graphspectral.rounding.rotation import unit_rows

# A lead counts from this many standard deviations, each taken as at least 1% of the score: the
# searches themselves are no more exact than that, however large the graph.
_LEAST_Z = 4
_N_REWIRINGS, _REWIRED_EDGES = 16, 200_000  # large graphs vary little, so they get fewer
_N_EIGENVALUES = 12


class Finding(NamedTuple):
    """Labels without gaps, and the graph's lead over its rewirings."""

    labels: Array
    z_score: float


def beyond_rewirings(level: Level, members: Array, rng: np.random.Generator) -> Finding | None:
    """Return groups of the members if their subgraph has an eigenvalue, or a modularity, that its
    rewirings do not reach. A few such eigenvalues give that many groups, plus one.
    """
    if len(members) < level.size:
        level = finest_level(subgraph(level.graph, members))
    if level.n_edges < level.size:  # every connected graph with a tree's degrees is a tree too
        return None
    labels = connected_pieces(level.graph, search_modularity(level, 1, rng))
    if not labels.any():
        return None
    for_values, for_modularity = tee(_rewirings(level, rng))
    z_score, edge = _lead(_second_value(level), map(_second_value, for_values))
    if z_score > _LEAST_Z and (faint := _along_eigenvectors(level, edge, rng)) is not None:
        return Finding(faint, z_score)

    def modularity(other: Level) -> float:
        return level_totals(other, search_modularity(other, 1, rng)).modularity()

    z_score = _lead(level_totals(level, labels).modularity(), map(modularity, for_modularity))[0]
    return Finding(labels, z_score) if z_score > _LEAST_Z else None


def _rewirings(level: Level, rng: np.random.Generator) -> Iterator[Level]:
    edges = sp.triu(matrix_of(level.graph))
    for _ in range(np.clip(_REWIRED_EDGES // level.n_edges, 1, _N_REWIRINGS)):
        half = sp.csr_array((edges.data, rewire(edges.row, edges.col, rng)), edges.shape)
        yield finest_level(csr_of(half + half.T))


def _lead(score: float, rewired: Iterator[float]) -> tuple[float, float]:
    """Return the z-score, and the least score that could be a lead. Stop once a rewiring wins,
    or their mean leaves under half of the least lead.
    """
    scores = []
    for other in rewired:
        scores.append(other)
        if other >= score or np.mean(scores) * (1 + _LEAST_Z / 200) >= score:
            return 0.0, np.inf
    mean = float(np.mean(scores))
    spread = max(float(np.std(scores, ddof=int(len(scores) > 1))), mean / 100, 1e-9)
    return (score - mean) / spread, mean * (1 + _LEAST_Z / 100)


def _second_value(level: Level) -> float:
    """Rewiring may cut off small pieces, whose eigenvalues say nothing of the rest."""
    components = find_components(level.graph)
    giant = np.where(components.labels == components.sizes.argmax(), 0, -1)
    return float(second_pairs(level.graph, giant, REGULARIZATION, 2 * _N_EIGENVALUES).values[0])


def _along_eigenvectors(level: Level, edge: float, rng: np.random.Generator) -> Array | None:
    operator = Laplacian(level.graph, regularization=REGULARIZATION)
    pairs = rough_eigenpairs(operator, min(_N_EIGENVALUES, level.size), rng)
    k = int(np.sum((1 - pairs.values * operator.unit) * (1 + REGULARIZATION) > edge))
    if not 1 < k < _N_EIGENVALUES:
        return None
    return renumber(kmeans(unit_rows(pairs.vectors[:, :k]), k, 4, rng))[0]
