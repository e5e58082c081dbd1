"""Belief propagation (Decelle, Krzakala, Moore and Zdeborová, 2011), kept sparse.

A node that is sure of its label sleeps until its neighbours have changed enough to put that in
doubt. So time and memory go with the edges of the doubtful nodes, whatever the number of
communities. Nodes are visited in scattered batches, each of which hears only the earlier ones.
"""

from typing import NamedTuple

import numpy as np

from graphspectral.blockmodel.beliefs import (
    NEGLIGIBLE,
    Beliefs,
    Network,
    keep_likeliest,
    likeliest,
    new_beliefs,
    tell,
    weigh,
)
from graphspectral.blockmodel.model import N_LIKELY, fit, new_model
from graphspectral.core.arrays import Array, Csr
from graphspectral.core.rows import edges_of, fetch_rows, row_length, weight_of
from graphspectral.multilevel.links import Tally, new_tallies, tally_of
from graphspectral.runtime.kernels import kernel, scramble, subroutine
from graphspectral.runtime.team import (
    Team,
    is_dismissed,
    job,
    n_chunks_for,
    run_job,
    span_of,
    team_size,
    with_team,
)
from graphspectral.scores.totals import write_totals

_N_SWEEPS = 4  # with more, neither accuracy nor calibration gains
_N_BATCHES = 32
_REFITTED_SHARE = 0.05  # until this share of the cut's weight has moved, the rates hardly change


class _Queues(NamedTuple):
    """The nodes of each batch that are awake."""

    nodes: Array
    lengths: Array


class Elsewhere(NamedTuple):
    """What the model needs to know of a graph of which only some rows are at hand."""

    cuts: Array
    """For each label, the weight that leaves it in the other rows."""
    n_edges: int
    """Those of the whole graph."""


def propagate(
    graph: Csr,
    degrees: Array,
    labels: Array,
    components: Array,
    is_free: Array | None = None,
    elsewhere: Elsewhere | None = None,
) -> tuple[Array, Array]:
    """Return each node's likeliest labels, and their chances.

    Nodes keep to labels from their own component, so none may span two. With `is_free`, all other
    nodes count as sure of their labels.
    """
    size, work, beliefs = graph.size, len(graph.indices), new_beliefs(graph.size)
    beliefs.sure[:], beliefs.slack[:] = labels, -1
    if is_free is not None:
        beliefs.slack[~is_free] = np.inf
    model = new_model(beliefs.sure, components)
    messages = np.empty((work, N_LIKELY), np.float32)  # pages are taken only when used
    network = Network(graph, degrees, model, beliefs, np.empty(size, np.int64), messages)
    room = size // _N_BATCHES + 1
    queues = _Queues(np.empty((_N_BATCHES, room), np.int32), np.zeros(_N_BATCHES, np.int64))
    scratch = np.empty(size, np.int32), np.empty(size), new_beliefs(room)
    tallies = new_tallies(team_size(work), len(model.homes))
    elsewhere = elsewhere or Elsewhere(np.empty(0), work // 2)
    with_team(work, _propagate, network, elsewhere, queues, *scratch, tallies)
    return beliefs.labels, beliefs.chances


@kernel
def _propagate(
    team: Team,
    network: Network,
    elsewhere: Elsewhere,
    queues: _Queues,
    nodes: Array,
    outward: Array,
    fresh: Beliefs,
    tallies: Tally,
) -> None:
    graph, degrees, model, beliefs, starts, _ = network
    n_messages, moved, cut = 0, 0.0, -1.0
    for node in range(np.uint64(len(degrees))):
        for slot in range(N_LIKELY):
            beliefs.labels[node, slot], beliefs.chances[node, slot] = -1, 0
        beliefs.labels[node, 0], beliefs.chances[node, 0], starts[node] = beliefs.sure[node], 1, -1
    for sweep in range(_N_SWEEPS):
        refits = sweep % 2 == 0 and moved > _REFITTED_SHARE * cut
        if refits:
            for node in range(np.uint64(len(degrees))):
                nodes[node] = beliefs.labels[node, 0]
            write_totals(team, graph, degrees, nodes, outward, model.totals)
            for label, weight in enumerate(elsewhere.cuts):
                model.totals.cuts[label] += weight
            cut = fit(model, elsewhere.n_edges)
        for batch in range(-1 if refits else 0, _N_BATCHES):
            count = 0 if batch < 0 else queues.lengths[batch]
            for row in range(count):
                nodes[row] = node = queues.nodes[batch, row]
                if starts[node] < 0:
                    starts[node], n_messages = n_messages, n_messages + row_length(graph, node)
            if (count or (batch < 0 and sweep == 0)) and not is_dismissed(team):
                visit = network, nodes[:count], outward, fresh if count else beliefs, tallies
                run_job(team, job(_visit, visit), n_chunks_for(team))
            if is_dismissed(team):
                return
            if batch < 0:
                _wake_doubtful(beliefs, queues)
            else:
                moved += _commit(network, nodes[:count], fresh, queues, batch)


@subroutine
def _wake_doubtful(beliefs: Beliefs, queues: _Queues) -> None:
    for batch in range(_N_BATCHES):
        queues.lengths[batch] = 0
    for node in range(len(beliefs.sure)):
        if (beliefs.sure[node] < 0) | (beliefs.slack[node] < 0):
            beliefs.slack[node] = -1
            _enqueue(queues, node)


@subroutine
def _enqueue(queues: _Queues, node: int) -> None:
    """Of each run of nodes, every batch has one."""
    batch = (node + np.int64(scramble(node // _N_BATCHES) >> np.uint64(1))) % _N_BATCHES
    queues.nodes[batch, queues.lengths[batch]] = node
    queues.lengths[batch] += 1


@subroutine
def _visit(
    network: Network,
    nodes: Array,
    outward: Array,
    fresh: Beliefs,
    tallies: Tally,
    chunk: int,
    n_chunks: int,
    member: int,
) -> None:
    """Write the nodes' new beliefs. Without nodes, screen all: put to sleep those that are sure of
    the label that they have, and change nothing that another node reads.
    """
    graph, degrees, model, beliefs, _, _ = network
    tally, screens = tally_of(tallies, member), len(nodes) == 0
    for place in span_of(len(nodes) or len(degrees), chunk, n_chunks):
        row = np.int64(place)
        node = row if screens else np.int64(nodes[place])
        own = np.int64(beliefs.labels[node, 0])
        if not screens:
            fetch_rows(graph, nodes, row, len(nodes))
        elif (
            beliefs.slack[node] >= 0 or not degrees[node] or model.largest[model.homes[own], 1] < 0
        ):
            beliefs.slack[node] = np.inf
            continue
        count, n_edges, rest = weigh(network, node, tally)
        best, lead = likeliest(model, tally, count, own, rest)
        is_sure = lead > 0 or (screens and _is_deep_inside(graph, outward, node))
        if screens and not (is_sure and best == own):
            keep_likeliest(tally, count, own, rest, True, fresh, row)
            continue
        rest = keep_likeliest(tally, count, best, rest, lead > 0, fresh, row)
        fresh.units[row] = degrees[node] / n_edges
        fresh.slack[row] = max(lead, NEGLIGIBLE) * fresh.units[row]
        if not screens:
            fresh.sure[row] = best if is_sure else -1
        if not is_sure:
            tell(network, node, fresh, row, rest)


@subroutine
def _is_deep_inside(graph: Csr, outward: Array, node: int) -> bool:
    """Tell whether no border is within two steps. A doubt there could change no label."""
    total = outward[node]
    for edge in edges_of(graph, node):
        total += outward[graph.indices[edge]]
    return bool(total == 0)


@subroutine
def _commit(network: Network, nodes: Array, fresh: Beliefs, queues: _Queues, batch: int) -> float:
    """Make a batch's beliefs known, and wake those to whom they matter; return the volume moved."""
    graph, degrees, model, beliefs, _, _ = network
    queues.lengths[batch], moved = 0, 0.0
    for row, node in enumerate(nodes):
        beliefs.slack[node] = fresh.slack[row]
    for row, node in enumerate(nodes):
        fetch_rows(graph, nodes, row, len(nodes))
        own, best = beliefs.labels[node, 0], fresh.labels[row, 0]
        is_news = best != own or (beliefs.sure[node] >= 0 and fresh.sure[row] < 0)
        change = 1.0 if is_news else abs(fresh.chances[row, 0] - beliefs.chances[node, 0])
        for slot in range(N_LIKELY):  # the chance beside a label of -1 is 0
            old, new = beliefs.labels[node, slot], fresh.labels[row, slot]
            model.totals.volumes[old] -= degrees[node] * beliefs.chances[node, slot]
            model.totals.volumes[new] += degrees[node] * fresh.chances[row, slot]
            beliefs.labels[node, slot], beliefs.chances[node, slot] = new, fresh.chances[row, slot]
        beliefs.sure[node], beliefs.units[node] = fresh.sure[row], fresh.units[row]
        moved += degrees[node] * (best != own)
        if change > NEGLIGIBLE:
            nats = change * (model.log_ratios[own] + model.log_ratios[best])
            for edge in edges_of(graph, np.int64(node)):
                other = graph.indices[edge]
                was_asleep = beliefs.slack[other] >= 0
                beliefs.slack[other] -= nats * weight_of(graph, edge)
                if was_asleep & (beliefs.slack[other] < 0):
                    _enqueue(queues, np.int64(other))
    return moved
