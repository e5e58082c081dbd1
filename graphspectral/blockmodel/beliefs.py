"""Belief propagation (Decelle, Krzakala, Moore and Zdeborová, 2011), kept sparse.

A node keeps only its few likeliest labels. One that is sure of its label tells every neighbour the
same, and stores no messages; it sleeps until they have changed enough to put that in doubt. So time
and memory go with the edges of the doubtful nodes, whatever the number of communities.

Weights count as shares of a node's degree, times the number of edges that they are worth to it.
"""

import math
from typing import NamedTuple

import numpy as np

from graphspectral.blockmodel.counts import dispersion
from graphspectral.blockmodel.rates import fit_rates
from graphspectral.core.arrays import Array, Csr
from graphspectral.core.rows import edges_of, over_rows, row_ranges
from graphspectral.runtime.kernels import fetch_early, kernel, subroutine
from graphspectral.scores.totals import part_totals

_N_LIKELY = 6  # labels that a node keeps; the others share one number
_NEGLIGIBLE = 0.01  # a chance, or a change in one, that is not passed on
_N_SWEEPS = 4  # with more, neither accuracy nor calibration gains
_EDGES_AHEAD = 32


class _Model(NamedTuple):
    """The fitted model. The first six have an entry for each label."""

    boosts: Array
    """How much likelier an edge is inside than between, less 1."""
    log_ratios: Array
    costs: Array
    """What the absent edges to a unit of the community's volume cost, for each edge of a node."""
    volumes: Array
    log_priors: Array
    priors: Array
    homes: Array
    """Each label's component."""
    largest: Array
    """Each component's largest communities, or -1. They are weighed even without an edge."""
    usual_costs: Array
    """For each component, that of the absent edges to any other community."""


class _Beliefs(NamedTuple):
    """What each node believes and tells."""

    labels: Array
    """A row of its likeliest labels, in order, filled up with -1."""
    chances: Array
    sure: Array
    """Its label, or -1 if it has doubts."""
    slack: Array
    """How far its neighbours may change, in weight times nats, before it is visited again."""
    starts: Array
    """Where its messages are, or -1."""
    messages: Array
    """For each edge of a doubtful node, the chances of its labels if that edge were not there."""
    n_messages: Array


def propagate(
    graph: Csr, degrees: Array, labels: Array, components: Array, is_free: Array | None = None
) -> tuple[Array, Array]:
    """Return each node's likeliest labels, and their chances. The graph's rows must be sorted.

    Nodes keep to labels from their own component, so none may span two. With `is_free`, all other
    nodes count as sure of their labels.
    """
    size, labels = graph.size, labels.astype(np.int32)
    homes = np.zeros(labels.max() + 1, np.int32)
    homes[labels] = components
    is_open = np.bincount(homes[np.bincount(labels) > 0], minlength=components.max() + 1) > 1
    is_open = is_open[components] & (degrees > 0) & (True if is_free is None else is_free)
    beliefs = _Beliefs(
        np.full((size, _N_LIKELY), -1, np.int32),
        np.zeros((size, _N_LIKELY), np.float32),
        labels.copy(),
        np.where(is_open, -1.0, np.inf),
        np.full(size, -1, np.int64),
        np.empty((len(graph.indices), _N_LIKELY), np.float32),  # pages are taken only when used
        np.zeros(1, np.int64),
    )
    beliefs.labels[:, 0], beliefs.chances[:, 0] = labels, 1

    def screen(graph: Csr, start: int, stop: int) -> None:
        _screen(graph, degrees, model, beliefs, *_scratch(len(homes)), start, stop)

    for sweep in range(_N_SWEEPS if is_open.any() else 0):
        if sweep % 2 == 0:
            model = _fitted(graph, degrees, beliefs.labels[:, 0], homes)
            beliefs.slack[beliefs.sure < 0] = -1
        if sweep == 0:
            over_rows(screen, graph)
        for rows in row_ranges(graph):  # so that Ctrl-C is heard
            _sweep(graph, degrees, model, beliefs, *_scratch(len(homes)), *rows)
    return beliefs.labels, beliefs.chances


def _scratch(n_labels: int) -> tuple[Array, Array]:
    return np.zeros(n_labels), np.empty(n_labels + 1, np.int32)


def _fitted(graph: Csr, degrees: Array, labels: Array, homes: Array) -> _Model:
    totals = sizes, volumes, _ = part_totals(graph, degrees, labels, len(homes))
    inner, outer = fit_rates(totals, len(graph.indices) // 2)
    priors = sizes / np.bincount(homes, sizes)[homes]
    ranking = np.lexsort((-sizes, homes))
    ranks = np.arange(len(homes)) - np.searchsorted(homes[ranking], homes[ranking])
    is_listed = (ranks < _N_LIKELY) & (sizes[ranking] > 0)
    largest = np.full((homes.max() + 1, _N_LIKELY), -1, np.int32)
    largest[homes[ranking[is_listed]], ranks[is_listed]] = ranking[is_listed]
    ratios, costs = inner / outer, (inner - outer) / volumes.sum()
    usual = np.bincount(homes, priors * costs * volumes)
    log_priors = np.log(priors + 1e-300)
    return _Model(
        ratios - 1, np.log(ratios), costs, volumes, log_priors, priors, homes, largest, usual
    )


@kernel
def _screen(
    graph: Csr,
    degrees: Array,
    model: _Model,
    beliefs: _Beliefs,
    fields: Array,
    touched: Array,
    start: int,
    stop: int,
) -> None:
    """Put to sleep the nodes that are sure of the label they have. Nothing else is changed."""
    for node in range(start, stop):
        if beliefs.slack[node] < 0:
            count, n_edges, rest = _weigh(graph, degrees, model, beliefs, fields, touched, node)
            lead = _lead(model, fields, touched[:count], beliefs.sure[node], rest)
            beliefs.slack[node] = lead * degrees[node] / n_edges
            for label in touched[:count]:
                fields[label] = 0.0


@kernel
def _sweep(
    graph: Csr,
    degrees: Array,
    model: _Model,
    beliefs: _Beliefs,
    fields: Array,
    touched: Array,
    start: int,
    stop: int,
) -> None:
    for node in range(start, stop):
        if not beliefs.slack[node] < 0:
            continue
        labels, chances = beliefs.labels[node], beliefs.chances[node]
        own, own_chance, was_sure = labels[0], chances[0], beliefs.sure[node] >= 0
        count, n_edges, rest = _weigh(graph, degrees, model, beliefs, fields, touched, node)
        best = own
        for label in touched[:count]:
            best = label if fields[label] > fields[best] else best
        lead = _lead(model, fields, touched[:count], best, rest)
        _add_volume(model, labels, chances, -degrees[node])
        rest = _keep_likeliest(fields, touched[:count], best, rest, lead > 0, labels, chances)
        _add_volume(model, labels, chances, degrees[node])
        beliefs.sure[node] = best if lead > 0 else -1
        beliefs.slack[node] = max(lead, _NEGLIGIBLE) * degrees[node] / n_edges
        if not lead > 0:
            _tell(graph, model, beliefs, fields, node, rest, n_edges / degrees[node])
        is_news = best != own or (was_sure and not lead > 0)
        change = 1.0 if is_news else abs(chances[0] - own_chance)
        if change > _NEGLIGIBLE:
            nats = change * (model.log_ratios[own] + model.log_ratios[best])
            for edge in edges_of(graph, node):
                beliefs.slack[graph.indices[edge]] -= nats * graph.weights[edge]


@subroutine
def _weigh(
    graph: Csr,
    degrees: Array,
    model: _Model,
    beliefs: _Beliefs,
    fields: Array,
    touched: Array,
    node: int,
) -> tuple[int, float, float]:
    """List labels in `touched`, with their log-odds in `fields`. Return their count, the number of
    edges that the node's weights are worth, and the log-odds of all other labels together.
    """
    count, squares, degree = 0, 0.0, degrees[node]
    ahead = _EDGES_AHEAD * (graph.indptr[node + 1] + _EDGES_AHEAD < len(graph.indices))
    for edge in edges_of(graph, node):
        fetch_early(beliefs.sure, graph.indices[edge + np.uint64(ahead)])
        other, share = np.int64(graph.indices[edge]), graph.weights[edge] / degree
        squares += share * share
        label = beliefs.sure[other]
        if label >= 0:
            count = _add(fields, touched, count, label, share * model.log_ratios[label])
            continue
        message = beliefs.starts[other] + _position(graph, other, node)
        for slot in range(_N_LIKELY):
            label = beliefs.labels[other, slot]
            if label >= 0:
                nats = math.log(1 + model.boosts[label] * beliefs.messages[message, slot])
                count = _add(fields, touched, count, label, share * nats)
    for slot, label in enumerate(beliefs.labels[node]):
        if label >= 0:  # no edge to itself is absent
            own_volume = degree * beliefs.chances[node, slot]
            count = _add(fields, touched, count, label, model.costs[label] * own_volume)
    home = model.homes[beliefs.labels[node, 0]]
    for label in model.largest[home]:
        if label >= 0:
            count = _add(fields, touched, count, label, 0.0)
    n_edges, unlisted = 1 / dispersion(1.0, squares, len(degrees) - 1), 1.0
    for label in touched[:count]:
        absent = model.costs[label] * model.volumes[label]
        fields[label] = model.log_priors[label] + n_edges * (fields[label] - absent)
        unlisted -= model.priors[label]
    rest = math.log(unlisted) - n_edges * model.usual_costs[home] if unlisted > 1e-9 else -np.inf
    return count, n_edges, rest


@subroutine
def _add(fields: Array, touched: Array, count: int, label: int, nats: float) -> int:
    touched[count], is_new = label, fields[label] == 0
    fields[label] += nats + 1e-300  # 0 means unlisted
    return count + is_new


@subroutine
def _position(graph: Csr, row: int, node: int) -> int:
    """Find a node among a row's neighbours."""
    low, high = graph.indptr[row], graph.indptr[row + 1]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if graph.indices[middle] <= node else (low, middle)
    return low - graph.indptr[row]


@subroutine
def _lead(model: _Model, fields: Array, listed: Array, own: int, rest: float) -> float:
    """Return the nats by which a label is surer than it must be to stay sure without any edge."""
    for label in listed:
        rest = rest if label == own else max(rest, fields[label])
    return fields[own] - rest - model.log_ratios[own] + math.log(_NEGLIGIBLE)


@subroutine
def _add_volume(model: _Model, labels: Array, chances: Array, degree: float) -> None:
    for slot, label in enumerate(labels):
        if label >= 0:
            model.volumes[label] += degree * chances[slot]


@subroutine
def _keep_likeliest(
    fields: Array,
    listed: Array,
    best: int,
    rest: float,
    is_sure: bool,
    labels: Array,
    chances: Array,
) -> float:
    """Turn the fields into a node's row and clear them; return the chance of all other labels."""
    for slot in range(_N_LIKELY):
        labels[slot], chances[slot] = -1, 0
    labels[0], chances[0], peak = best, 1, fields[best]
    rest = math.exp(min(rest - peak, 0.0))
    total = 1 + rest
    for label in listed:
        lag, fields[label] = peak - fields[label], 0.0
        if is_sure or label == best:
            continue
        odds, slot = math.exp(-lag), _N_LIKELY - 1
        total += odds
        if odds <= max(chances[slot], _NEGLIGIBLE**2):
            rest += odds
            continue
        rest += chances[slot]
        while slot > 1 and chances[slot - 1] < odds:
            labels[slot], chances[slot] = labels[slot - 1], chances[slot - 1]
            slot -= 1
        labels[slot], chances[slot] = label, odds
    for slot in range(_N_LIKELY):
        chances[slot] /= total
    return rest / total


@subroutine
def _tell(
    graph: Csr, model: _Model, beliefs: _Beliefs, odds: Array, node: int, rest: float, scale: float
) -> None:
    """Store for each neighbour what the node would believe, had it not heard from that one."""
    first, end = graph.indptr[node], graph.indptr[node + 1]
    if beliefs.starts[node] < 0:
        beliefs.starts[node] = beliefs.n_messages[0]
        beliefs.n_messages[0] += end - first
    labels, chances = beliefs.labels[node], beliefs.chances[node]
    for edge in range(first, end):
        other, power = np.int64(graph.indices[edge]), scale * graph.weights[edge]
        label = beliefs.sure[other]
        if label >= 0:
            odds[label], theirs = model.boosts[label], beliefs.labels[other, :1]
        else:
            heard = beliefs.messages[beliefs.starts[other] + _position(graph, other, node)]
            theirs = beliefs.labels[other]
            for slot, label in enumerate(theirs):
                if label >= 0:
                    odds[label] = model.boosts[label] * heard[slot]
        is_uneven = abs(power - 1) > _NEGLIGIBLE
        told, total = beliefs.messages[beliefs.starts[node] + edge - first], rest + 1e-30
        for slot, label in enumerate(labels):
            if label >= 0:
                factor = 1 + odds[label]
                told[slot] = chances[slot] / (
                    factor**power if is_uneven and odds[label] else factor
                )
                total += told[slot]
        for slot, label in enumerate(labels):
            told[slot] = told[slot] / total if label >= 0 else 0
        for label in theirs:
            if label >= 0:
                odds[label] = 0.0
