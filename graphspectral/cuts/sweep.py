"""The best cut along an ordering of the nodes."""

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.components import row_sums
from graphspectral.core.kernels import kernel


def sweep_profile(graph: Csr, ranking: Array) -> tuple[Array, Array, Array]:
    """Return the cut after each but the last node, and the volumes before and after it."""
    ranks = np.empty(graph.size, np.int32)
    ranks[ranking] = np.arange(graph.size)
    changes = np.empty(graph.size)
    _cut_changes(graph, ranks, changes)
    degrees = row_sums(graph)[ranking]
    heads, tails = np.cumsum(degrees)[:-1], np.cumsum(degrees[::-1])[-2::-1]
    # Summing from the lighter end keeps rounding small beside the volume that divides the cut.
    cuts = np.where(heads <= tails, np.cumsum(changes)[:-1], -np.cumsum(changes[::-1])[-2::-1])
    return np.maximum(cuts, 0), heads, tails


def sweep_cut(graph: Csr, ranking: Array) -> Array:
    """Label the head of the ranking 0 and its tail 1, split where the conductance is least."""
    cuts, heads, tails = sweep_profile(graph, ranking)
    labels = np.ones(graph.size, np.int32)
    labels[ranking[: np.argmin(cuts / np.minimum(heads, tails)) + 1]] = 0
    return labels


@kernel
def _cut_changes(graph: Csr, ranks: Array, changes: Array) -> None:
    for node in range(len(ranks)):
        change = 0.0
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            later = ranks[graph.indices[edge]] > ranks[node]
            change += graph.weights[edge] * (2 * later - 1)
        changes[ranks[node]] = change
