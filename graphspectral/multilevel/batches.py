"""Visiting nodes in parallel, with a result that ignores the number of threads.

The nodes of a batch all propose their moves against the same labels, and the moves are then made
in order. Batches are cut by the graph alone. On a small graph each node moves at once.
"""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.runtime.kernels import kernel, scramble, subroutine

_LEAST_ENTRIES, _LEAST_NODES = 60_000, 2000
_BATCHES_PER_SWEEP = 32  # so about one neighbour in 32 moves unseen
_MOST_NODES = 8192
_MOST_RUNS = 4096


class Batch(NamedTuple):
    """Some nodes, and what each proposes."""

    nodes: Array
    targets: Array
    """The label that it would take, or -1."""
    own_links: Array
    links: Array
    """Its weight to that label."""


def new_batch(n_nodes: int) -> Batch:
    """Return room for any batch on a graph of up to so many nodes."""
    size = min(n_nodes, _MOST_NODES) + 1
    return Batch(np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size), np.empty(size))


@subroutine
def batch_size(graph: Csr) -> int:
    """Return the number of nodes in a batch, or 0 if each node should move at once."""
    n_nodes = len(graph.indptr) - 1
    if len(graph.indices) < _LEAST_ENTRIES or n_nodes < _LEAST_NODES:
        return 0
    return min(n_nodes // _BATCHES_PER_SWEEP, _MOST_NODES)


@subroutine
def fill_batch(
    batch: Batch, size: int, order: Array, position: int, is_wanted: Array
) -> tuple[Array, int]:
    """Return the wanted nodes among the next `size` of the order, and the position after those.

    If the size is 0, return the whole order.
    """
    if not size:
        return order, len(order)
    count, end = 0, min(position + size, len(order))
    for node in order[position:end]:
        batch.nodes[np.uint64(count)] = node
        count += is_wanted[np.uint32(node)]
    return batch.nodes[:count], end


def visiting_order(size: int, rng: np.random.Generator) -> Array:
    """Return a random order that keeps runs of neighbours in memory together on large graphs."""
    order = np.empty(size, np.int32)
    _shuffle(order, seed_from(rng))
    return order


def seed_from(rng: np.random.Generator) -> int:
    """Return a seed for a kernel."""
    return int(rng.bit_generator.random_raw()) >> 2


@kernel
def _shuffle(order: Array, seed: int) -> None:
    shuffle_runs(order, seed)


@subroutine
def shuffle_runs(order: Array, seed: int) -> None:
    """Fill in such an order."""
    length = 1 + len(order) // _MOST_RUNS
    n_runs = len(order) // length
    for run in range(n_runs):
        other = np.int64(scramble(seed + run) % np.uint64(run + 1))
        order[run * length] = order[other * length]
        order[other * length] = run * length
    for run in range(n_runs):
        for step in range(1, length):
            order[run * length + step] = order[run * length] + step
    for node in range(n_runs * length, len(order)):
        order[node] = node
