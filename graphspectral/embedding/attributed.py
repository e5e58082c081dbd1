"""Node vectors that blend what is known of the nodes with their place in the graph."""

from dataclasses import replace

import numpy as np

from graphspectral.attributed.profiles import Profiles
from graphspectral.attributed.smoothing import Walk, principal_components
from graphspectral.core.graph import Graph
from graphspectral.io.convert import as_unsigned
from graphspectral.results.embedding import Embedding
from graphspectral.rounding.rotation import unit_rows

_ROW_LENGTH = 2.4  # centred rows need more than plain ones, under linear models' default penalty
_SIDE_WEIGHT = 0.6
_MOST_FITTED = 50_000
_RIDGE = 1e-3


def blended(graph: Graph, structural: Embedding, profiles: Profiles | None) -> Embedding:
    """Return the principal components of a node's own features, of those smoothed, and of its
    structural row. The smoothed ones count most, as they hold both kinds of knowledge.
    """
    if profiles is None:
        return structural
    walk, dim = (
        Walk(as_unsigned(graph, "an embedding with features"), 1),
        structural.vectors.shape[1],
    )
    scale = np.sqrt(np.einsum("ij,ij", profiles.rows, profiles.rows) / graph.n_nodes) or 1
    smooth = unit_rows(walk.smoothed(profiles.rows))
    blocks = [
        profiles.rows * (_SIDE_WEIGHT / scale),
        smooth,
        unit_rows(structural.vectors, _SIDE_WEIGHT),
    ]
    is_known = smooth.any(axis=1) | (graph.degrees > 0)
    vectors = principal_components(blocks, dim)
    del blocks, smooth
    vectors[~is_known] = 0
    return replace(structural, vectors=unit_rows(vectors, _ROW_LENGTH), row_length=_ROW_LENGTH)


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
