"""The model's rates, fitted to a labelling."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.multilevel.coarsening import Level, level_totals
from graphspectral.multilevel.objectives import Objective, likelihood_objective
from graphspectral.scores.totals import Totals, share


class Rates(NamedTuple):
    """Weight over that which the configuration model expects: inside each group, and between."""

    inner: Array
    outer: float

    def resolution(self, totals: Totals) -> float:
        """Return the γ at which modularity is the likelihood, if all groups had the mean rate
        (Newman, 2016).
        """
        ratio = np.average(self.inner, weights=(totals.volumes / totals.volumes.sum()) ** 2)
        ratio /= self.outer
        return float(self.outer * (ratio - 1) / np.log(ratio)) if ratio > 1 + 1e-9 else 1.0


def fit_rates(totals: Totals, n_edges: int) -> Rates:
    """One more edge is counted between the groups, so that no cut is impossible."""
    sizes, volumes, cuts = totals
    shares, one_edge = volumes / volumes.sum(), 1 / max(n_edges, 1)
    outer = (cuts.sum() / volumes.sum() + one_edge) / max(1 - shares @ shares, one_edge)
    pairs = shares**2 * (1 - 1 / np.maximum(sizes, 1))
    inner = share((volumes - cuts) / volumes.sum(), np.where(pairs > 1e-200, pairs, 0))
    return Rates(np.maximum(inner, outer), float(outer))


def fitted_objective(level: Level, labels: Array, n_edges: int) -> Objective:
    """Return the likelihood, at the rate that these labels have between their groups."""
    outer = fit_rates(level_totals(level, labels), n_edges).outer
    return likelihood_objective(outer, level.volumes.sum())
