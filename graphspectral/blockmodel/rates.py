"""The model's rates, fitted to a labelling."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.multilevel.levels import Level, level_totals
from graphspectral.multilevel.objectives import Objective, likelihood_objective
from graphspectral.runtime.kernels import kernel, subroutine
from graphspectral.scores.totals import Totals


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
    inner = np.empty(len(totals.sizes))
    return Rates(inner, _write_rates(totals, n_edges, inner))


@kernel
def _write_rates(totals: Totals, n_edges: int, inner: Array) -> float:
    return write_rates(totals, n_edges, inner)


@subroutine
def write_rates(totals: Totals, n_edges: int, inner: Array) -> float:
    """Fill in the inner rates, and return the outer one."""
    (sizes, volumes, cuts), one_edge = totals, 1 / max(n_edges, 1)
    volume = cut = squares = 0.0
    for part in range(len(sizes)):
        volume, cut = volume + volumes[part], cut + cuts[part]
    for part in range(len(sizes)):
        squares += (volumes[part] / volume) ** 2
    outer = (cut / volume + one_edge) / max(1 - squares, one_edge)
    for part in range(len(sizes)):
        pairs = (volumes[part] / volume) ** 2 * (1 - 1 / max(sizes[part], 1))
        rate = (volumes[part] - cuts[part]) / volume / pairs if pairs > 1e-200 else 0.0
        inner[part] = max(rate, outer)
    return outer


def fitted_objective(level: Level, labels: Array, n_edges: int) -> Objective:
    """Return the likelihood, at the rate that these labels have between their groups."""
    outer = fit_rates(level_totals(level, labels), n_edges).outer
    return likelihood_objective(outer, level.volumes.sum())
