"""Each node's chances of each community, given its own features and its neighbours' labels."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from graphspectral.attributed.smoothing import Walk
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.rounding.mixture import discriminant_scores

_N_ROUNDS = 4
_MOST_VOTES = 10  # a hub's neighbours know each other, so their votes are not independent


class Posterior(NamedTuple):
    """Beliefs, with what they explain in nats a node."""

    chances: Array
    by_features: float
    by_edges: float

    @property
    def merit(self) -> float:
        """Smoothing alone makes neighbours agree, so the features' word counts double."""
        return 2 * self.by_features + self.by_edges

    @property
    def feature_weight(self) -> float:
        """The features' share of what is explained."""
        return self.by_features / (self.by_features + self.by_edges or 1)


def settle(graph: Graph, rows: Array, chances: Array) -> Posterior:
    """Refit a block model and Gaussian features to the beliefs, and the beliefs to both."""
    walk, has_features = Walk(graph, 0), rows.any(axis=1)
    n_votes = np.minimum(np.diff(graph.adjacency.indptr), _MOST_VOTES).astype(np.float32)[:, None]
    known = slice(None) if has_features.all() else has_features
    least_sizes = chances.sum(axis=0) / 2
    for _ in range(_N_ROUNDS):
        sizes = chances.sum(axis=0) + 1e-6
        own = np.tile(np.log(sizes / sizes.sum()), (len(rows), 1))
        own[known] = log_softmax(discriminant_scores(rows[known], chances[known], rows[known]), 1)
        votes = np.maximum(walk.step(chances), 0) * n_votes
        mixing = chances.T @ votes + 1
        odds = mixing * mixing.sum() / np.outer(mixing.sum(axis=1), mixing.sum(axis=0))
        heard = votes @ np.log(odds).T
        later = softmax(own + heard, axis=1)
        if (later.sum(axis=0) < least_sizes).any():  # the large would swallow the small
            break
        chances = later
    chances = np.where(chances.any(axis=1)[:, None], chances, later)
    shares = chances.mean(axis=0, dtype=float) + 1e-12
    entropy = -float(shares @ np.log(shares))
    told, voted = (float(np.einsum("ij,ij->i", chances, a).mean()) for a in (own, heard))
    return Posterior(chances, max(told + entropy, 0), max(voted / 2, 0))
