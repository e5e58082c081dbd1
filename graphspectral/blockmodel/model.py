"""The fitted model, in the form that belief propagation reads."""

import math
from typing import NamedTuple

import numpy as np

from graphspectral.blockmodel.rates import write_rates
from graphspectral.core.arrays import Array
from graphspectral.runtime.kernels import subroutine
from graphspectral.scores.totals import Totals

N_LIKELY = 4
"""The labels that a node keeps. All others share one number."""
_MOST_RATIO = 1e30  # messages are float32


class Model(NamedTuple):
    """The first six have an entry for each label."""

    ratios: Array
    """How much likelier an edge is inside than between."""
    log_ratios: Array
    costs: Array
    """What the absent edges to a unit of the community's volume cost, for each edge of a node."""
    log_priors: Array
    priors: Array
    homes: Array
    """Each label's component."""
    largest: Array
    """Each component's largest communities, or -1. They are weighed even without an edge."""
    home_sizes: Array
    usual_costs: Array
    """For each component, that of the absent edges to any other community."""
    totals: Totals


def new_model(labels: Array, components: Array) -> Model:
    """Return room for a model in which no label spans two components."""
    n_labels, sizes = int(labels.max()) + 1, np.bincount(components)
    ratios, log_ratios, costs, log_priors, priors, *totals = np.empty((7, n_labels))
    homes = np.zeros(n_labels, np.int32)
    if len(sizes) > 1:
        homes[labels] = components
    by_home = np.empty((len(sizes), N_LIKELY), np.int32), sizes, np.empty(len(sizes))
    counted = Totals(np.empty(n_labels, np.int64), *totals)
    return Model(ratios, log_ratios, costs, log_priors, priors, homes, *by_home, counted)


@subroutine
def fit(model: Model, n_edges: int) -> float:
    """Fill in the model from its totals, and return the weight between communities."""
    (sizes, volumes, cuts), volume, cut = model.totals, 0.0, 0.0
    outer = write_rates(model.totals, n_edges, model.ratios)
    for home in range(len(model.largest)):
        model.usual_costs[home] = 0.0
        for slot in range(N_LIKELY):
            model.largest[home, slot] = -1
    for label in range(len(sizes)):
        volume, cut = volume + volumes[label], cut + cuts[label]
    for label in range(len(sizes)):
        home, inner = model.homes[label], model.ratios[label]
        model.ratios[label] = min(inner / outer, _MOST_RATIO)
        model.costs[label] = (inner - outer) / volume
        model.log_ratios[label] = math.log(inner / outer)
        model.priors[label] = prior = sizes[label] / model.home_sizes[home]
        model.log_priors[label] = math.log(prior + 1e-300)
        model.usual_costs[home] += prior * model.costs[label] * volumes[label]
        passed = label if sizes[label] else -1
        for slot in range(N_LIKELY):
            other = model.largest[home, slot]
            if passed >= 0 and (other < 0 or sizes[other] < sizes[passed]):
                model.largest[home, slot], passed = passed, other
    return cut
