"""Node vectors that blend what is known of the nodes with their place in the graph."""

from dataclasses import replace

import numpy as np

from graphspectral.attributed.profiles import Profiles
from graphspectral.attributed.smoothing import Walk, principal_components, shared_directions
from graphspectral.core.graph import Graph
from graphspectral.io.convert import as_unsigned
from graphspectral.linalg.tall import times
from graphspectral.results.embedding import Embedding
from graphspectral.rounding.rotation import row_scales

_ROW_LENGTH = 2.4  # centred rows need more than plain ones, under linear models' default penalty
_SIDE_WEIGHT, _SHARED_WEIGHT = 0.6, 0.4
_MOST_FITTED = 50_000
_RIDGE = 1e-3


def structural_width(dim: int, profiles: Profiles | None) -> int:
    """Return how many eigenvectors to find. Beside features, the weaker half would be cut again."""
    return dim if profiles is None else max(dim - dim // 2, dim - profiles.rows.shape[1])


def blended(
    graph: Graph,
    structural: Embedding,
    profiles: Profiles | None,
    dim: int,
    rng: np.random.Generator,
) -> Embedding:
    """Return the principal components of a node's own features, of those smoothed, of the part of
    these that neighbours share, and of its structural row. The smoothed ones count most, as they
    hold both kinds of knowledge.
    """
    if profiles is None:
        return structural
    graph = as_unsigned(graph, "an embedding with features")
    directions = shared_directions(graph, profiles.rows, rng)
    smooth = Walk(graph, 1).smoothed(profiles.rows)
    shared = times(smooth, directions)
    scale = np.sqrt(np.einsum("ij,ij", profiles.rows, profiles.rows) / graph.n_nodes) or 1
    blocks = [
        (profiles.rows, np.full(graph.n_nodes, _SIDE_WEIGHT / scale, np.float32)),
        (smooth, row_scales(smooth, 1)),
        (shared, row_scales(shared, _SHARED_WEIGHT)),
        (structural.vectors, row_scales(structural.vectors, _SIDE_WEIGHT)),
    ]
    is_known = smooth.any(axis=1) | (graph.degrees > 0)
    vectors = principal_components(blocks, dim)
    vectors *= (row_scales(vectors, _ROW_LENGTH) * is_known)[:, None]
    extension = np.eye(dim, dtype=np.float32)
    return replace(structural, vectors=vectors, row_length=_ROW_LENGTH, extension=extension)


def with_profiles(found: Embedding, graph: Graph, profiles: Profiles | None) -> Embedding:
    """Fit how a row follows from its neighbours' mean and its node's features, for newcomers."""
    if profiles is None:
        return found
    sample = slice(None, None, 1 + graph.n_nodes // _MOST_FITTED)
    means = Walk(graph, 0).step(found.vectors)[sample] * (graph.degrees[sample, None] > 0)
    predictors = np.hstack([means, profiles.rows[sample]]).astype(float)
    moments = predictors.T @ predictors
    moments += np.diag(_RIDGE * moments.diagonal() + 1e-9)
    slopes = np.linalg.solve(moments, predictors.T @ found.vectors[sample])
    return replace(found, extension=slopes.astype(np.float32), profiles=profiles)
