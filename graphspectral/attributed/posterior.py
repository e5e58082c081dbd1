"""Each node's chances of each community, given its own features and its neighbours' labels."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from graphspectral.attributed.smoothing import Walk
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.linalg.tall import inner_products, row_chunks
from graphspectral.rounding.mixture import discriminant
from graphspectral.runtime.threads import in_parallel
from graphspectral.scores.totals import share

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


class Evidence:
    """What the edges and the features have to say of any beliefs."""

    def __init__(self, graph: Graph, rows: Array) -> None:
        self._walk, self._rows, self._has_features = Walk(graph, 0), rows, rows.any(axis=1)
        self._moments = inner_products(rows, rows)
        # Where one edge outweighs all the others, there is in effect one neighbour.
        owners = np.repeat(np.arange(graph.n_nodes), np.diff(graph.adjacency.indptr))
        shares = graph.adjacency.data / graph.degrees[owners]
        n_neighbours = share(np.ones(graph.n_nodes), np.bincount(owners, shares**2, graph.n_nodes))
        self._n_votes = np.minimum(n_neighbours, _MOST_VOTES).astype(np.float32)[:, None]

    def settle(self, chances: Array) -> Posterior:
        """Refit a block model and Gaussian features to the beliefs, and the beliefs to both."""
        least_sizes = _sizes(chances) / 2
        for _ in range(_N_ROUNDS):
            later = self._refitted(chances)
            if (_sizes(later.chances) < least_sizes).any():  # the large would swallow the small
                return self._refitted(chances, is_kept=True)
            chances = later.chances
        return later

    def _refitted(self, chances: Array, is_kept: bool = False) -> Posterior:
        """Take one round. If `is_kept`, only nodes without beliefs get new ones."""
        rows, known, sizes = self._rows, self._has_features, _sizes(chances) + 1e-6
        model = discriminant(self._moments, inner_products(rows, chances), _sizes(chances, known))
        prior = np.log(sizes / sizes.sum()).astype(np.float32)[:, None]
        votes = self._walk.step(chances)
        votes *= self._n_votes
        mixing = np.maximum(inner_products(chances, votes), 0) + 1
        odds = mixing * mixing.sum() / np.outer(mixing.sum(axis=1), mixing.sum(axis=0))
        log_odds, later = np.log(odds).astype(np.float32), np.empty_like(chances)

        def update(chunk: slice) -> tuple[float, float]:
            own = np.where(known[chunk], log_softmax(model.scores(rows[chunk]), axis=0), prior)
            heard = log_odds @ votes[chunk].T
            new = softmax(own + heard, axis=0)
            if is_kept:
                new = np.where(chances[chunk].any(axis=1), chances[chunk].T, new)
            later[chunk] = new.T
            return float(np.vdot(new, own)), float(np.vdot(new, heard))

        told, voted = np.sum(in_parallel(update, row_chunks(chances)), axis=0) / len(rows)
        shares = _sizes(later) / len(rows) + 1e-12
        return Posterior(
            later, max(float(told - shares @ np.log(shares)), 0), max(float(voted) / 2, 0)
        )


def _sizes(chances: Array, is_counted: Array | None = None) -> Array:
    weights = np.ones(len(chances), bool) if is_counted is None else is_counted
    return inner_products(weights.astype(np.float32)[:, None], chances)[0]
