"""Clusters in a graph that was made from vectors.

Any patch of a cloud of points beats a random graph, so the model would find communities in all of
them. Here a cluster is what a bottleneck sets apart, and a given number is a low normalized cut.
"""

import heapq
import math

import numpy as np

from graphspectral.community.modular import search_modularity
from graphspectral.core.arrays import Array, Csr, csr_of, matrix_of, unweighted
from graphspectral.core.components import find_components
from graphspectral.core.numbering import renumber, rows_by_label
from graphspectral.core.pieces import connected_pieces
from graphspectral.core.subgraphs import subgraph
from graphspectral.linalg.eigensolver import lowest_eigenpairs
from graphspectral.linalg.lanczos import second_pairs
from graphspectral.linalg.operator import Laplacian
from graphspectral.multilevel.coarsening import contract
from graphspectral.multilevel.levels import Level, finest_level
from graphspectral.multilevel.objectives import cut_objective
from graphspectral.multilevel.refinement import refine
from graphspectral.rounding.rotation import pivoted_qr
from graphspectral.scores.totals import outward_weights

_N_NEIGHBORS = 10  # the two thresholds below hold for graphs with about this many
# That of the root of a cut's edges. It is far above a Poisson count's, as neighbours share theirs.
_NOISE = 2.8
# A ring's eigenvalues, which come in pairs, reach 1.8, and the thin spots of a line a little more.
_LEAST_GAP = 3
_N_EIGENVALUES = 10
_LANCZOS_STEPS = 30


def find_clusters(level: Level, rng: np.random.Generator) -> Array:
    """Part the graph at its bottlenecks, and each cluster again at its eigengaps."""
    graph = _strongest_edges(level.graph)
    labels = _between_bottlenecks(graph, rng)
    waiting, position = rows_by_label(labels, labels.max() + 1), np.full(level.size, -1, np.int32)
    while waiting:
        members = waiting.pop()
        position[members] = np.arange(len(members))
        parts = _at_eigengap(subgraph(graph, members, position), rng)
        position[members] = -1
        if parts.any():
            labels[members] = labels.max() + 1 + parts
            waiting += [members[rows] for rows in rows_by_label(parts, parts.max() + 1)]
    return renumber(labels)[0]


def _strongest_edges(graph: Csr) -> Csr:
    """Thin a dense graph to each node's nearest neighbours. Equal weights cannot be ranked."""
    indptr, indices, weights, _ = graph
    if len(indices) <= 2 * _N_NEIGHBORS * graph.size or weights.min() == weights.max():
        return graph
    least = [np.sort(row)[-_N_NEIGHBORS:][0] for row in np.split(weights, indptr[1:-1])]
    kept = matrix_of(graph).copy()
    kept.data[weights < np.repeat(least, np.diff(indptr))] = 0
    kept.eliminate_zeros()
    kept = kept.maximum(kept.T)
    return csr_of(kept)


def _between_bottlenecks(graph: Csr, rng: np.random.Generator) -> Array:
    """Merge patches, unless the edges between two are far fewer than those that cross the middle
    of each. Weights are left out: in a few dimensions they make thin spots everywhere.
    """
    bare = finest_level(unweighted(graph))
    patches = connected_pieces(bare.graph, search_modularity(bare, 1, rng))
    scale = max(1, len(graph.indices) / graph.size / (2 * _N_NEIGHBORS))
    widths = _widths(bare.graph, patches) / scale**2
    indptr, others, counts, _ = contract(bare, patches, len(widths)).graph
    rows = zip(*(np.split(x, indptr[1:-1]) for x in (others, counts / scale**2)), strict=True)
    links = [dict(zip(ends.tolist(), row.tolist(), strict=True)) for ends, row in rows]
    return _merged(links, widths.tolist())[patches]


def _widths(graph: Csr, patches: Array) -> Array:
    """Count the edges between the halves of each patch, along its Fiedler vector."""
    entries = second_pairs(graph, patches, 0, _LANCZOS_STEPS).entries
    sizes, ranks = np.bincount(patches), np.argsort(np.lexsort((entries, patches)))
    halves = 2 * patches + (ranks >= (np.cumsum(sizes) - sizes // 2)[patches])
    crossing = outward_weights(graph, halves) - outward_weights(graph, patches)
    return np.maximum(np.bincount(patches, crossing) / 2, 1)


def _merged(links: list[dict[int, float]], widths: list[float]) -> Array:
    """Take first the border that is widest for its narrower side."""

    def openness(one: int, two: int) -> float:
        return links[one][two] / min(widths[one], widths[two])

    labels = np.arange(len(widths), dtype=np.int32)
    noise = _NOISE * math.sqrt(math.log(len(widths)))  # the most among so many patches
    heap = sorted((-openness(a, b), a, b) for a, row in enumerate(links) for b in row if a < b)
    while heap:
        key, host, guest = heapq.heappop(heap)
        if guest not in links[host] or -key != openness(host, guest):
            continue
        link = links[host][guest]
        if min(widths[host], widths[guest]) ** 0.5 - link**0.5 > noise:
            continue
        for other, count in links[guest].items():
            del links[other][guest]
            if other != host:
                links[host][other] = links[other][host] = links[host].get(other, 0) + count
        links[guest], labels[labels == guest] = {}, host
        widths[host] = max(widths[host], widths[guest], link)
        for other in links[host]:
            heapq.heappush(heap, (-openness(host, other), host, other))
    return renumber(labels)[0]


def _at_eigengap(graph: Csr, rng: np.random.Generator) -> Array:
    """Cut a cluster where λⱼ₊₁ / λⱼ is far above the (j / (j − 1))² of a plain line."""
    count = min(_N_EIGENVALUES, graph.size // (_N_NEIGHBORS // 2))
    if count < 3:
        return np.zeros(graph.size, np.int32)
    pairs = lowest_eigenpairs(
        Laplacian(graph), count, 0.1, rng, depth=int(find_components(graph).depths[0])
    )
    values, ranks = abs(pairs.values[1:count]) + 1e-12, np.arange(2, count)
    gaps = values[1:] / values[:-1] * ((ranks - 1) / ranks) ** 2
    if gaps.max() < _LEAST_GAP:
        return np.zeros(graph.size, np.int32)
    k = int(ranks[gaps.argmax()])
    labels = refine(finest_level(graph), pivoted_qr(pairs.vectors[:, :k], k), cut_objective(), rng)
    return connected_pieces(graph, labels)
