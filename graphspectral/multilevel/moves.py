"""Moving single nodes between parts, on one level."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.rows import edges_of
from graphspectral.multilevel.batches import Batch, batch_size, fill_batch, new_batch
from graphspectral.multilevel.levels import Level
from graphspectral.multilevel.links import (
    Tally,
    gather_links,
    new_tallies,
    strongest_label,
    tally_of,
)
from graphspectral.multilevel.objectives import Objective, joining_gain
from graphspectral.runtime.kernels import kernel, subroutine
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
from graphspectral.scores.totals import add_outward

TOLERANCE = 0.03
"""The `tolerance` for labels that will be refined again."""
_MOST_SWEEPS, _MOST_SHARED_SWEEPS = 100, 20
_NOISE = 1e-12
_SPARE_PARTS = 1024
_CALM = 0.01  # the share of the nodes that move in a sweep, below which batches end


class Parts(NamedTuple):
    """A labelling with its running totals."""

    labels: Array
    counts: Array
    volumes: Array
    cuts: Array
    """Kept only if the objective is a cut."""
    awake: Array
    """Marks the nodes that may have a better part."""
    unused: Array
    """The first label that no node has had yet, as one number."""


class Scratch(NamedTuple):
    """Room for the work on any one level."""

    counts: Array
    volumes: Array
    cuts: Array
    outward: Array
    marks: Array
    unused: Array
    tallies: Tally
    batch: Batch


def new_scratch(level: Level, n_labels: int) -> Scratch:
    """Return room for this level and any smaller one."""
    size = max(level.size, n_labels) + _SPARE_PARTS
    return Scratch(
        np.empty(size, np.int32),
        np.empty(size),
        np.empty(size),
        np.empty(size),
        np.empty(size, bool),
        np.empty(1, np.int64),
        new_tallies(team_size(level.n_entries), size),
        new_batch(level.size),
    )


def improve(
    level: Level, labels: Array, objective: Objective, order: Array, tolerance: float = 0
) -> None:
    """Move the int32 nodes in `order` while that gains, changing the int32 labels in place.

    With `tolerance`, the work ends once a sweep moves no more than that share of them.
    """
    scratch = new_scratch(level, int(labels.max()) + 1)
    with_team(level.n_entries, _improve, level, labels, objective, order, float(tolerance), scratch)


@kernel
def _improve(
    team: Team,
    level: Level,
    labels: Array,
    objective: Objective,
    order: Array,
    tolerance: float,
    scratch: Scratch,
) -> None:
    parts = track_parts(team, level, labels, objective, scratch)
    settle(team, level, parts, objective, order, tolerance, scratch)


@subroutine
def track_parts(
    team: Team, level: Level, labels: Array, objective: Objective, scratch: Scratch
) -> Parts:
    """Add up the parts, with room for new ones if the objective allows them."""
    n_used = 0
    for label in labels:
        n_used = max(n_used, label + 1)
    n_parts = n_used if objective.keeps_parts else min(n_used + _SPARE_PARTS, len(scratch.counts))
    counts, volumes, cuts, outward, awake, unused = scratch[:6]
    for part in range(n_parts):
        counts[part], volumes[part], cuts[part] = 0, 0.0, 0.0
    if objective.is_cut:
        run_job(team, job(add_outward, (level.graph, labels, outward)), n_chunks_for(team))
    for node in range(np.uint64(len(labels))):
        own = np.uint32(labels[node])
        counts[own] += 1
        volumes[own] += level.volumes[node]
        awake[node] = not objective.is_cut or outward[node] > 0
        if objective.is_cut:
            cuts[own] += outward[node]
    unused[0] = n_used
    return Parts(labels, counts[:n_parts], volumes, cuts, awake, unused)


@subroutine
def settle(
    team: Team,
    level: Level,
    parts: Parts,
    objective: Objective,
    order: Array,
    tolerance: float,
    scratch: Scratch,
) -> None:
    """Sweep over the nodes that are awake, until no more than `tolerance` of them move.

    A queue would skip the sleepers, but it reads memory in no order, which costs far more.
    """
    n_moved, batch = parts.unused[0], scratch.batch  # single nodes will all move
    # Cuts must be tracked exactly, which moves that have not seen each other cannot do.
    size = 0 if objective.is_cut else batch_size(level.graph)
    for sweep in range(_MOST_SWEEPS):
        # Neighbours in one batch can swap parts for ever, so the last moves are made at once.
        size *= sweep == 0 or (sweep < _MOST_SHARED_SWEEPS and n_moved > _CALM * len(order))
        may_sleep, n_moved, position = sweep > 0 or n_moved < len(order), 0, 0
        while position < len(order) and not is_dismissed(team):
            nodes, position = fill_batch(batch, size, order, position, parts.awake)
            for place in range(len(nodes) if size else 0):
                parts.awake[np.uint32(nodes[place])] = not may_sleep
            visit = level, parts, objective, nodes, size == 0, may_sleep, scratch.tallies, batch
            run_job(team, job(_visit, visit), n_chunks_for(team) if size else 1)
            n_moved += _commit(level, parts, objective, nodes, batch) if size else batch.targets[0]
        if n_moved <= tolerance * len(order):
            break


@subroutine
def _visit(
    level: Level,
    parts: Parts,
    objective: Objective,
    nodes: Array,
    moves_at_once: bool,
    may_sleep: bool,
    tallies: Tally,
    batch: Batch,
    chunk: int,
    n_chunks: int,
    member: int,
) -> None:
    """Write each node's best move into the batch; or make the moves, and write their number."""
    tally, n_moved = tally_of(tallies, member), 0
    for position in span_of(len(nodes), chunk, n_chunks):
        node = np.int64(nodes[position])
        if moves_at_once and not parts.awake[node]:
            continue
        gain, target, own_link, link = best_move(level, parts, objective, node, tally)
        if gain > 0 and may_sleep:
            wake_neighbours(level, parts, node, target)
        if not moves_at_once:
            batch.targets[position] = target if gain > 0 else -1
            batch.own_links[position], batch.links[position] = own_link, link
            continue
        parts.awake[node] = not may_sleep
        if gain > 0:
            move(level, parts, objective, node, target, own_link, link)
            n_moved += 1
    if moves_at_once:
        batch.targets[0] = n_moved


@subroutine
def _commit(level: Level, parts: Parts, objective: Objective, nodes: Array, batch: Batch) -> int:
    """Make the moves that still gain, and that follow no neighbour who has left."""
    counts, volumes, n_moved = parts.counts, parts.volumes, 0
    for position in range(np.uint64(len(nodes))):
        target = np.int64(batch.targets[position])
        if target < 0:
            continue
        node = np.uint32(nodes[position])
        own, new, volume = np.uint32(parts.labels[node]), np.uint32(target), level.volumes[node]
        own_link, link = batch.own_links[position], batch.links[position]
        gain = joining_gain(objective, link, 0.0, volume, 0.0, volumes[new])
        gain -= joining_gain(objective, own_link, 0.0, volume, 0.0, volumes[own] - volume)
        if gain > 0 and (counts[new] or not link) and counts[own] > objective.keeps_parts:
            move(level, parts, objective, np.int64(node), target, own_link, link)
            n_moved += 1
    return n_moved


@subroutine
def best_move(
    level: Level, parts: Parts, objective: Objective, node: int, tally: Tally
) -> tuple[float, int, float, float]:
    """Return the best move's gain and target (or -1), and the weights to the old and new part."""
    labels, counts, volumes, cuts, _, unused = parts
    own, degree, volume = np.uint32(labels[node]), level.degrees[node], level.volumes[node]
    if objective.keeps_parts and counts[own] == 1:
        return -np.inf, -1, 0.0, 0.0
    target, own_link, link = -1, 0.0, 0.0
    if objective.resolution and not objective.keeps_parts:
        price = objective.resolution * volume
        target, own_link, link = strongest_label(
            level.graph, node, labels, volumes, degree, price, tally
        )
    if target >= 0:
        best = joining_gain(objective, link, degree, volume, 0.0, volumes[np.uint32(target)])
        best = best if target != own else -np.inf
    else:
        best, target, own_link, link = _best_of_all(level, parts, objective, node, tally)
    if best < 0 and unused[0] < len(counts) and counts[own] > 1:
        best, target, link = 0.0, unused[0], 0.0
    rest_cut = cuts[own] - degree + 2 * own_link if objective.is_cut else 0.0
    staying = joining_gain(objective, own_link, degree, volume, rest_cut, volumes[own] - volume)
    return best - staying - _NOISE * abs(staying), target, own_link, link


@subroutine
def _best_of_all(
    level: Level, parts: Parts, objective: Objective, node: int, tally: Tally
) -> tuple[float, int, float, float]:
    n_touched, links = gather_links(level.graph, node, parts.labels, tally, 0), tally.links
    own, degree, volume = np.uint32(parts.labels[node]), level.degrees[node], level.volumes[node]
    best, target, own_link, target_link = -np.inf, -1, links[own], 0.0
    if own_link < 0 and objective.keeps_parts:  # among enemies, even a part of strangers is better
        for part in range(len(parts.counts)):
            if links[part] == 0:
                best, target = 0.0, part
                break
    for position in range(np.uint64(n_touched)):
        part = tally.touched[position]
        link, links[part] = links[part], 0.0
        if part != own:
            gain = joining_gain(
                objective, link, degree, volume, parts.cuts[part], parts.volumes[part]
            )
            if gain > best:
                best, target, target_link = gain, int(np.int64(part)), link
    return best, target, own_link, target_link


@subroutine
def move(
    level: Level,
    parts: Parts,
    objective: Objective,
    node: int,
    target: int,
    own_link: float,
    link: float,
) -> None:
    """Move a node that has these weights to its own part and to the target."""
    old, new = np.uint32(parts.labels[node]), np.uint32(target)
    parts.labels[node] = new
    parts.unused[0] += new == parts.unused[0]
    parts.counts[old] -= 1
    parts.counts[new] += 1
    parts.volumes[old] -= level.volumes[node]
    parts.volumes[new] += level.volumes[node]
    if objective.is_cut:
        parts.cuts[old] += 2 * own_link - level.degrees[node]
        parts.cuts[new] += level.degrees[node] - 2 * link


@subroutine
def wake_neighbours(level: Level, parts: Parts, node: int, label: int) -> None:
    """Wake the node, and its neighbours that lack its new label. Threads may do so at once."""
    for edge in edges_of(level.graph, node):
        other = level.graph.indices[edge]
        parts.awake[other if parts.labels[other] != label else np.uint32(node)] = True
