"""What one node believes, from what its neighbours tell it.

A node keeps only its few likeliest labels. One that is sure of its label tells every neighbour the
same. A doubtful one tells each what it would believe without that one, and keeps those messages to
itself: a neighbour works out the message by taking its own last one out of the node's belief.

Weights count as shares of a node's degree, times the number of edges that they are worth to it.
"""

import math
from typing import NamedTuple

import numpy as np

from graphspectral.blockmodel.counts import dispersion
from graphspectral.blockmodel.model import N_LIKELY, Model
from graphspectral.core.arrays import Array, Csr
from graphspectral.core.rows import edges_of, weight_of
from graphspectral.multilevel.links import Tally
from graphspectral.runtime.kernels import fetch_early, subroutine

NEGLIGIBLE = 0.01
"""A chance, or a change in one, that is not passed on."""
_EDGES_AHEAD = 32


class Beliefs(NamedTuple):
    """What some nodes believe."""

    labels: Array
    """A row of each one's likeliest labels, in order, filled up with -1."""
    chances: Array
    sure: Array
    """Its label, or -1 if it has doubts."""
    units: Array
    """The weight that is worth one edge to it."""
    slack: Array
    """How far its neighbours may change, in weight times nats, before it is visited again."""


class Network(NamedTuple):
    """All that a visit to a node reads."""

    graph: Csr
    degrees: Array
    model: Model
    beliefs: Beliefs
    starts: Array
    """Where each node's messages are, or -1."""
    messages: Array
    """For each edge of a doubtful node, the chances of its labels if that edge were not there."""


def new_beliefs(size: int) -> Beliefs:
    """Return room for so many nodes."""
    rows = np.empty((size, N_LIKELY), np.int32), np.empty((size, N_LIKELY), np.float32)
    return Beliefs(*rows, np.empty(size, np.int32), np.empty(size), np.empty(size))


@subroutine
def weigh(network: Network, node: int, tally: Tally) -> tuple[int, float, float]:
    """List labels in the tally, with their log-odds. Return their count, the number of edges that
    the node's weights are worth, and the log-odds of all other labels together.
    """
    graph, degrees, model, beliefs, starts, messages = network
    count, squares, degree, fields = 0, 0.0, degrees[node], tally.links
    ahead = np.uint64(_EDGES_AHEAD * (graph.indptr[node + 1] + _EDGES_AHEAD < len(graph.indices)))
    for edge in edges_of(graph, node):
        fetch_early(beliefs.sure, graph.indices[edge + ahead])
        other, share = np.int64(graph.indices[edge]), weight_of(graph, edge) / degree
        label, squares = beliefs.sure[np.uint64(other)], squares + share * share
        if label >= 0:
            count = _add(tally, count, label, share * model.log_ratios[np.uint32(label)])
            continue
        message = messages[starts[node] + np.int64(edge) - graph.indptr[node]]
        _hear(network, node, other, weight_of(graph, edge), message)
        for slot in range(N_LIKELY):
            label = beliefs.labels[other, slot]
            if label >= 0:
                count = _add(tally, count, label, share * math.log(message[slot]))
    home = model.homes[beliefs.labels[node, 0]]
    for slot in range(N_LIKELY):
        label, own_volume = beliefs.labels[node, slot], degree * beliefs.chances[node, slot]
        if label >= 0:  # no edge to itself is absent
            count = _add(tally, count, label, model.costs[label] * own_volume)
        if model.largest[home, slot] >= 0:
            count = _add(tally, count, model.largest[home, slot], 0.0)
    n_edges, unlisted = 1 / dispersion(1.0, squares, len(degrees) - 1), 1.0
    for position in range(np.uint64(count)):
        listed = tally.touched[position]
        absent = model.costs[listed] * model.totals.volumes[listed]
        fields[listed] = model.log_priors[listed] + n_edges * (fields[listed] - absent)
        unlisted -= model.priors[listed]
    rest = math.log(unlisted) - n_edges * model.usual_costs[home] if unlisted > 1e-9 else -np.inf
    return count, n_edges, rest


@subroutine
def _add(tally: Tally, count: int, label: int, nats: float) -> int:
    place = tally.touched[np.uint64(count)] = np.uint32(label)
    is_new = tally.links[place] == 0
    tally.links[place] += nats + 1e-300  # 0 means unlisted
    return count + is_new


@subroutine
def _hear(network: Network, node: int, other: int, weight: float, message: Array) -> None:
    """Replace the node's message to a doubtful neighbour by the factors that the neighbour's own
    message gives to each of the neighbour's labels.
    """
    (labels, chances, sure, units, _), ratios = network.beliefs, network.model.ratios
    told, total = (message[0], message[1], message[2], message[3]), 0.0
    for slot in range(N_LIKELY):
        label, chance = labels[other, slot], chances[other, slot]
        echo = np.float32(sure[node] == label)
        for own in range(N_LIKELY if sure[node] < 0 else 0):
            echo = told[own] if labels[node, own] == label else echo
        factor = 1 + (ratios[np.uint32(max(label, 0))] - 1) * echo
        message[slot] = cavity = chance / _raised(network.graph, factor, weight, units[other])
        total += cavity
    rest = 1 - chances[other, 0] - chances[other, 1] - chances[other, 2] - chances[other, 3]
    scale = 1 / (total + max(rest, 1e-30))
    for slot in range(N_LIKELY):
        boost = ratios[np.uint32(max(labels[other, slot], 0))] - 1
        message[slot] = 1 + boost * scale * message[slot]


@subroutine
def _raised(graph: Csr, factor: float, weight: float, unit: float) -> float:
    """Return a factor for one edge as that for an edge of this weight."""
    return factor if graph.is_even or factor == 1 else factor ** (weight / unit)


@subroutine
def likeliest(model: Model, tally: Tally, count: int, own: int, rest: float) -> tuple[int, float]:
    """Return the best label, and the nats by which it is surer than it must be to stay sure
    without any one edge.
    """
    best, peak = np.uint32(own), tally.links[own]
    for position in range(np.uint64(count)):
        label = tally.touched[position]
        field = tally.links[label] if label != own else -np.inf
        rest = max(rest, min(field, peak))
        if field > peak:
            best, peak = label, field
    return int(np.int64(best)), peak - rest - model.log_ratios[best] + math.log(NEGLIGIBLE)


@subroutine
def keep_likeliest(
    tally: Tally, count: int, best: int, rest: float, is_certain: bool, beliefs: Beliefs, row: int
) -> float:
    """Turn the tally into a row of beliefs and clear it; return the chance of all other labels."""
    labels, chances, fields = beliefs.labels[row], beliefs.chances[row], tally.links
    for slot in range(N_LIKELY):
        labels[slot], chances[slot] = -1, 0
    labels[0], chances[0], peak = best, 1, fields[best]
    rest = 0.0 if is_certain else math.exp(min(rest - peak, 0.0))
    total = 1 + rest
    for position in range(np.uint64(count)):
        label = tally.touched[position]
        lag, fields[label] = peak - fields[label], 0.0
        if is_certain or label == best:
            continue
        odds, slot = math.exp(-lag), N_LIKELY - 1
        total += odds
        if odds <= max(chances[slot], NEGLIGIBLE**2):
            rest += odds
            continue
        rest += chances[slot]
        while slot > 1 and chances[slot - 1] < odds:
            labels[slot], chances[slot] = labels[slot - 1], chances[slot - 1]
            slot -= 1
        labels[slot], chances[slot] = label, odds
    for slot in range(N_LIKELY):
        chances[slot] /= total
    return rest / total


@subroutine
def tell(network: Network, node: int, fresh: Beliefs, row: int, rest: float) -> None:
    """Store for each neighbour what the node would believe, had it not heard from that one."""
    graph, _, model, beliefs, starts, messages = network
    for edge in edges_of(graph, node):
        other, weight = np.int64(graph.indices[edge]), weight_of(graph, edge)
        message = messages[starts[node] + np.int64(edge) - graph.indptr[node]]
        heard, theirs = (message[0], message[1], message[2], message[3]), beliefs.sure[other]
        total = rest + 1e-30
        for slot in range(N_LIKELY):
            label = fresh.labels[row, slot]
            factor = model.ratios[np.uint32(max(theirs, 0))] if label == theirs else 1.0
            for place in range(N_LIKELY if theirs < 0 else 0):
                factor = heard[place] if beliefs.labels[other, place] == label else factor
            cavity = fresh.chances[row, slot] / _raised(graph, factor, weight, fresh.units[row])
            message[slot], total = cavity, total + cavity
        for slot in range(N_LIKELY):
            message[slot] *= 1 / total
