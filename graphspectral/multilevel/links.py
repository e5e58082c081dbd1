"""Adding up a node's weight to each of its neighbours' labels."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.rows import CACHED_NODES, edges_of, row_length, weight_of
from graphspectral.runtime.kernels import fetch_early, subroutine

_LEAST_BITS, _MOST_BITS, _SLOTS_PER_EDGE = 12, 17, 16
_PADDING = 32  # so that no two threads write to one cache line
_EDGES_AHEAD = 24
_ROUNDING = 1.0001


class Tally(NamedTuple):
    """One thread's sums. They are all 0 between uses."""

    links: Array
    """By label."""
    touched: Array
    """The labels that have a sum."""
    shares: Array
    """Rough sums, by a label's last bits."""


def new_tallies(n_members: int, n_labels: int) -> Tally:
    """Return a row of each array for each member of a team. Unused pages take no memory."""
    shape = n_members, n_labels + _PADDING
    n_bits = min(max(_LEAST_BITS, n_labels.bit_length()), _MOST_BITS)
    shares = np.zeros((n_members, 1 << n_bits), np.float32)
    return Tally(np.zeros(shape), np.empty(shape, np.uint32), shares)


@subroutine
def tally_of(tallies: Tally, member: int) -> Tally:
    """Return one member's own."""
    return Tally(tallies.links[member], tallies.touched[member], tallies.shares[member])


@subroutine
def gather_links(graph: Csr, node: int, labels: Array, tally: Tally, n_touched: int) -> int:
    """Add the node's weight to each label into the tally; return how many that now lists."""
    (links, touched, _), count = tally, np.uint64(n_touched)
    for edge in edges_of(graph, node):
        label = np.uint32(labels[graph.indices[edge]])
        touched[count] = label
        count += np.uint64(links[label] == 0)
        total = links[label] + weight_of(graph, edge)
        links[label] = total if total else 1e-300  # signed weights may cancel, but 0 means unlisted
    return int(np.int64(count))


@subroutine
def strongest_label(
    graph: Csr, node: int, labels: Array, volumes: Array, degree: float, price: float, tally: Tally
) -> tuple[int, float, float]:
    """Return the label with most weight − price · volume, and the weights to the node's own label
    and to that one. Weights must be positive.

    The contest runs on 32-bit shares of the degree, in a table small enough for the fastest cache.
    The winner's weight is then added up exactly. If it had help from another label in its slot,
    the label returned is -1.
    """
    indices, shares, n_slots = graph.indices, tally.shares, 1 << _LEAST_BITS
    while n_slots < min(_SLOTS_PER_EDGE * row_length(graph, node), len(shares)):
        n_slots *= 2
    mask, near, far = np.uint64(n_slots - 1), np.uint64(_EDGES_AHEAD), np.uint64(2 * _EDGES_AHEAD)
    looks_ahead = len(labels) > CACHED_NODES and graph.indptr[node + 1] + far < len(indices)
    own = winner = np.uint32(labels[node])
    best, scale = -np.inf, 1 / degree
    for edge in edges_of(graph, node):
        if looks_ahead:
            fetch_early(labels, indices[edge + far])
            fetch_early(volumes, labels[indices[edge + near]])
        label = np.uint32(labels[indices[edge]])
        share = shares[label & mask] + np.float32(scale * weight_of(graph, edge))
        shares[label & mask], rating = share, degree * share - price * volumes[label]
        if rating > best:
            best, winner = rating, label
    own_link = link = 0.0
    rough = shares[winner & mask]
    for edge in edges_of(graph, node):
        label, weight = np.uint32(labels[indices[edge]]), weight_of(graph, edge)
        shares[label & mask] = 0
        own_link += weight if label == own else 0.0
        link += weight if label == winner else 0.0
    return int(np.int64(winner)) if rough <= _ROUNDING * scale * link else -1, own_link, link
