"""What refinement maximizes: a sum over parts of a value that follows from cut and volume."""

from typing import Any, NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.runtime.kernels import kernel, subroutine


class Objective(NamedTuple):
    """Make one with one of the three functions below."""

    is_cut: bool
    """Whether a part's value is not linear in its cut, which must then be tracked."""
    keeps_parts: bool
    """Whether the number of parts is fixed."""
    resolution: float = 0.0
    """For modularity: γ over the graph's volume."""
    outer_rate: float = 0.0
    """For the likelihood: the rate between groups, over the graph's volume."""
    least_volume: float = 0.0
    most_volume: float = np.inf
    strictness: float = 0.0
    """For a cut: the price of a part's squared relative distance from those limits."""


def modularity_objective(resolution: float, volume: float, keeps_parts: bool = False) -> Objective:
    """Modularity times the graph's volume, less a constant."""
    return Objective(False, keeps_parts, float(resolution / volume))


def likelihood_objective(outer_rate: float, volume: float) -> Objective:
    """Twice the log-likelihood of a planted partition in which each part has its best rate."""
    return Objective(True, True, 0.0, float(outer_rate / volume))


def cut_objective(least: float = 0, most: float = np.inf, strictness: float = 0) -> Objective:
    """Minus the normalized cut, and minus a price for volumes outside the limits."""
    return Objective(True, True, 0.0, 0.0, float(least), float(most), float(strictness))


@kernel
def objective_value(objective: Objective, cuts: Array, volumes: Array) -> float:
    """Return the value of parts with these cuts and volumes."""
    value = 0.0
    for part in range(len(cuts)):
        if objective.is_cut:
            value -= _cut_cost(objective, cuts[part], volumes[part])
        else:
            value -= cuts[part] + objective.resolution * volumes[part] * volumes[part]
    return value


@subroutine
def _cut_cost(objective: Objective, cut: float, volume: float) -> float:
    if objective.outer_rate:  # what the part gains by a rate of its own
        inner, expected = volume - cut, objective.outer_rate * volume * volume
        return inner - expected - inner * np.log(inner / expected) if inner > expected > 0 else 0.0
    cost = cut / volume if volume > 0 else 0.0
    if volume < objective.least_volume or volume > objective.most_volume:
        outside = max(objective.least_volume - volume, volume - objective.most_volume)
        cost += objective.strictness * (outside / objective.most_volume) ** 2
    return cost


@subroutine
def joining_gain(
    objective: Objective, link: float, degree: float, volume: float, part_cut: Any, part_volume: Any
) -> float:
    """Return the change in a part's value when a node with `link` weight to it joins.

    Terms that are the same for every part are left out.
    """
    if not objective.is_cut:
        return 2 * (link - objective.resolution * volume * part_volume)
    joined = _cut_cost(objective, part_cut + degree - 2 * link, part_volume + volume)
    return _cut_cost(objective, part_cut, part_volume) - joined
