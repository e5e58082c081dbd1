"""The best cut along an ordering of the nodes."""

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.rows import edges_of, row_sums
from graphspectral.runtime.kernels import kernel


def sweep_profile(
    graph: Csr, ranking: Array, degrees: Array | None = None, volume: float = 0
) -> tuple[Array, Array, Array]:
    """Return the cut after each node but the last, and the volumes up to it and beyond.

    For a piece of a larger graph, pass its nodes' `degrees` there and that graph's `volume`; then
    the last node has a cut too.
    """
    ranks = np.empty(graph.size, np.int32)
    ranks[ranking] = np.arange(graph.size)
    changes, inner = np.empty(graph.size), row_sums(graph)[ranking]
    _cut_changes(graph, ranks, changes)
    if degrees is not None:
        heads = np.cumsum(degrees[ranking])
        return np.maximum(np.cumsum(changes + degrees[ranking] - inner), 0), heads, volume - heads
    heads, tails = np.cumsum(inner)[:-1], np.cumsum(inner[::-1])[-2::-1]
    # Summing from the lighter end keeps rounding small beside the volume that divides the cut.
    cuts = np.where(heads <= tails, np.cumsum(changes)[:-1], -np.cumsum(changes[::-1])[-2::-1])
    return np.maximum(cuts, 0), heads, tails


def split_at(ranking: Array, scores: Array) -> Array:
    """Label the head of the ranking 0 and its tail 1, split where the score is least."""
    labels = np.ones(len(ranking), np.int32)
    labels[ranking[: np.argmin(scores) + 1]] = 0
    return labels


@kernel
def _cut_changes(graph: Csr, ranks: Array, changes: Array) -> None:
    for node in range(len(ranks)):
        change = 0.0
        for edge in edges_of(graph, node):
            later = ranks[graph.indices[edge]] > ranks[node]
            change += graph.weights[edge] * (2 * later - 1)
        changes[ranks[node]] = change
