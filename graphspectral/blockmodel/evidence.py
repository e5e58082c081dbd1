"""The model, and the evidence that it gives for groups.

In the degree-corrected planted partition, two nodes are joined at a rate of their degrees' product
times a factor: one of its own inside each group, and a common one between groups. The evidence is
the log-likelihood that groups gain over no groups, less the nats that it takes to describe their
labels and rates. It follows from a few sums over the groups, which a search can keep up to date.
"""

import math

import numpy as np

from graphspectral.blockmodel.counts import Counts
from graphspectral.core.arrays import Array
from graphspectral.runtime.kernels import kernel, subroutine

N_SUMS = 7
NODES, VOLUME, INNER, PAIRS, OWN_PAIRS, FIT, SAVED = range(N_SUMS)


@subroutine
def add_group(sums: Array, sign: int, inner: float, volume: float, size: float) -> None:
    """Add a group to the sums, or take it out. Weights are in edges, with both ends counted."""
    own_pairs = volume * volume / size  # of a node with itself, which no edge joins
    pairs = volume * volume - own_pairs
    sums[NODES] += sign * size
    sums[VOLUME] += sign * volume
    sums[PAIRS] += sign * pairs
    sums[OWN_PAIRS] += sign * own_pairs
    sums[SAVED] += sign * (math.lgamma(size + 1) - _rate_cost(inner))
    if inner > 0 and pairs > 0:
        sums[INNER] += sign * inner
        sums[FIT] += sign * inner * math.log(inner / pairs)


@subroutine
def evidence_of(sums: Array) -> float:
    """Return the evidence. Groups that are no denser inside than between gain nothing."""
    volume, inner = sums[VOLUME], sums[INNER]
    all_pairs, gain = volume * volume - sums[OWN_PAIRS], 0.0
    if inner * all_pairs > volume * sums[PAIRS] and all_pairs > sums[PAIRS]:
        gain = sums[FIT] - volume * math.log(volume / all_pairs)
        if volume > inner:
            gain += (volume - inner) * math.log((volume - inner) / (all_pairs - sums[PAIRS]))
    return gain / 2 - (math.lgamma(sums[NODES] + 1) - _rate_cost(volume) - sums[SAVED])


@subroutine
def _rate_cost(inner: float) -> float:
    """A rate that is measured on m edges takes ½ ln m nats to state."""
    return math.log(max(inner / 2, 1.0)) / 2


def evidence(groups: Counts) -> float:
    """Return the evidence for a graph's nodes as its groups, judged over the whole graph."""
    return max(
        _evidence(view.inner_weights / unit, view.volumes / unit, groups.sizes, np.zeros(N_SUMS))
        for view, unit in zip(groups.views, groups.units, strict=True)
    )


@kernel
def _evidence(inner: Array, volumes: Array, sizes: Array, sums: Array) -> float:
    for group in range(len(sizes)):
        add_group(sums, 1, inner[group], volumes[group], sizes[group])
    return evidence_of(sums)


def component_evidence(components: Counts) -> Array:
    """Return the evidence for each of two or more components as a group, against all the rest."""
    found = np.full(components.level.size, -np.inf)
    for view, unit in zip(components.views, components.units, strict=True):
        _each_against_rest(view.volumes / unit, components.sizes, np.zeros(N_SUMS), found)
    return found


@kernel
def _each_against_rest(volumes: Array, sizes: Array, sums: Array, found: Array) -> None:
    all_volume = n_nodes = 0.0
    for group, volume in enumerate(volumes):
        all_volume, n_nodes = all_volume + volume, n_nodes + sizes[group]
    for group, volume in enumerate(volumes):
        nats = against_rest(sums, volume, volume, sizes[group], all_volume, n_nodes)
        found[group] = max(found[group], nats)


@subroutine
def against_rest(
    sums: Array, inner: float, volume: float, size: float, all_volume: float, n_nodes: float
) -> float:
    """Return the evidence for parting one group from the rest of a graph. `sums` is scratch."""
    for column in range(N_SUMS):
        sums[column] = 0
    add_group(sums, 1, inner, volume, size)
    add_group(sums, 1, all_volume - 2 * volume + inner, all_volume - volume, n_nodes - size)
    return evidence_of(sums)
