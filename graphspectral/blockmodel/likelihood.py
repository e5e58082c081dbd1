"""How well a labelling fits the degree-corrected planted partition model.

In that model two nodes are joined at a rate of their degrees' product times one number inside
groups and another between them. With those two fixed, the likelihood is modularity at one
resolution (Newman, 2016), so fitting is refinement with a resolution that follows the labels.
"""

from math import lgamma, log
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, rel_entr

from graphspectral.core.arrays import Array, Csr
from graphspectral.multilevel.coarsening import Level
from graphspectral.scores.totals import Totals


class Fit(NamedTuple):
    """The model at its best rates for one labelling."""

    resolution: float
    gain: float
    """The log-likelihood per edge, over that of the model without groups."""


def fit_rates(totals: Totals) -> Fit:
    """Fit the two rates. Groups that are no denser inside than between gain nothing."""
    volume = totals.volumes.sum()
    between = max(totals.cuts.sum() / volume, 1e-9)
    expected = ((totals.volumes / volume) ** 2).sum()
    if not 1 - between > expected * (1 + 1e-9):
        return Fit(1.0, 0.0)
    inner_rate, outer_rate = (1 - between) / expected, between / (1 - expected)
    return Fit(
        (inner_rate - outer_rate) / log(inner_rate / outer_rate),
        (1 - between) * log(inner_rate) + between * log(outer_rate),
    )


def effective_edges(graph: Csr) -> float:
    """Return how many Poisson edges would carry as much information.

    That is the total weight times mean / variance of the weights over all pairs of nodes: about the
    number of edges on a sparse unweighted graph, fewer if weights are uneven, and more if most
    pairs are joined.
    """
    weights = graph.weights / graph.weights.max()
    total, squares = weights.sum(), weights @ weights
    spread = max(squares - total**2 / (graph.size * (graph.size - 1)), 1e-3 * squares)
    return float(total**2 / spread / 2)


def evidence(totals: Totals, n_edges: float) -> float:
    """Return the nats that the groups save in describing the graph, net of describing them."""
    return n_edges * fit_rates(totals).gain - _labels_cost(totals.sizes)


def block_evidence(groups: Level, sizes: Array, n_edges: float) -> float:
    """Return the same for a model with a rate for each pair of groups, which nested groups need."""
    indptr, indices, weights = groups.graph
    fractions = groups.volumes / groups.volumes.sum()
    inner = np.maximum(groups.volumes - groups.degrees, 0)
    shares = np.append(weights, inner) / groups.volumes.sum()
    expected = np.append(np.repeat(fractions, np.diff(indptr)) * fractions[indices], fractions**2)
    n_rates = groups.size * (groups.size + 1) / 2
    rates_cost = lgamma(n_rates + n_edges) - lgamma(n_rates) - lgamma(n_edges + 1)
    return float(n_edges * rel_entr(shares, expected).sum() - rates_cost - _labels_cost(sizes))


def _labels_cost(sizes: Array) -> float:
    n, k = int(sizes.sum()), int(np.count_nonzero(sizes))
    sizes_cost = lgamma(n) - lgamma(k) - lgamma(n - k + 1)
    return sizes_cost + lgamma(n + 1) - float(gammaln(sizes + 1).sum()) - lgamma(k + 1)
