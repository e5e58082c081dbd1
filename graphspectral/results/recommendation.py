"""The nodes that are most like a node, or most likely to become its neighbours."""

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array, Csr, csr_of
from graphspectral.core.rows import edges_of, row_sums
from graphspectral.linalg.blocks import new_block
from graphspectral.linalg.simd import CACHE_LINE, load, store, zeros
from graphspectral.runtime.kernels import kernel
from graphspectral.runtime.threads import in_parallel, using_threads
from graphspectral.scores.totals import share

_THIRD_STEP = 0.3
_UNREACHED = 1e-9  # leaves the nodes beyond three steps in the order of their cosines
_BATCH = 16


def best_others(
    vectors: Array, rows: Array, count: int, edges: sp.csr_array | None, sides: Array | None
) -> list[tuple[Array, Array]]:
    """Return for each row the best other rows and their scores: cosines, or with `edges` the
    chances of a new link. Where nodes have `sides`, a link goes to the other one.
    """
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    is_blank = lengths == 0
    lengths[is_blank] = 1
    if edges is not None:
        graph = csr_of(edges)
        inverse_degrees = share(np.ones(graph.size), row_sums(graph))

    def best(batch: Array) -> list[tuple[Array, Array]]:
        scores = (vectors[batch] / lengths[batch, None]) @ vectors.T / lengths
        if edges is not None:
            scores = _link_scores(graph, inverse_degrees, batch, scores)
            scores[is_blank[batch]] = -np.inf  # nothing is known of these
            if sides is not None:
                scores[sides[batch, None] == sides] = -np.inf
        scores[np.arange(len(batch)), batch] = -np.inf
        return [_highest(own, count) for own in scores]

    with using_threads(None):
        found = in_parallel(best, np.split(rows, range(_BATCH, len(rows), _BATCH)))
    return [answer for answers in found for answer in answers]


def _link_scores(graph: Csr, inverse_degrees: Array, rows: Array, cosines: Array) -> Array:
    """Return resource allocation (Zhou, Lü and Zhang, 2009), plus a share of one more step, times
    ((1 + cosine) / 2)³. Neighbours get −∞.
    """
    walks = [new_block(graph.size, len(rows), float) for _ in range(4)]
    is_reached, scores = np.zeros((4, graph.size), bool), np.empty(cosines.shape)
    walks[0][rows, np.arange(len(rows))] = is_reached[0, rows] = 1
    for step, scales in enumerate([np.ones(graph.size), inverse_degrees, inverse_degrees]):
        _push(graph, scales, *walks[step : step + 2], *is_reached[step : step + 2])
    _combine(walks[1], walks[2], walks[3], cosines, scores)
    return scores


@kernel
def _push(
    graph: Csr, scales: Array, block: Array, out: Array, is_filled: Array, is_reached: Array
) -> None:
    """Take a step for all columns at once, from only those rows that hold anything."""
    line = zeros(block, 1)
    for node in range(len(scales)):
        for column in range(0, block.shape[1] * is_filled[node], CACHE_LINE // block.itemsize):
            flow = scales[node] * load(block, node, column, line)
            for edge in edges_of(graph, node):
                other = graph.indices[edge]
                store(
                    out, other, column, graph.weights[edge] * flow + load(out, other, column, line)
                )
                is_reached[other] = True


@kernel
def _combine(first: Array, second: Array, third: Array, cosines: Array, scores: Array) -> None:
    for node in range(scores.shape[1]):
        for row in range(len(scores)):
            paths = max(second[node, row] + _THIRD_STEP * third[node, row], 0) + _UNREACHED
            nearness = (1 + cosines[row, node]) / 2
            scores[row, node] = -np.inf if first[node, row] else paths * nearness**3


def _highest(scores: Array, count: int) -> tuple[Array, Array]:
    least = np.partition(scores, -min(count, len(scores)))[-min(count, len(scores))]
    candidates = np.flatnonzero((scores >= least) & (scores > -np.inf))
    best = candidates[np.argsort(-scores[candidates], kind="stable")[:count]]
    return best, scores[best]
