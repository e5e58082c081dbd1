"""The connected pieces of each part of a labelling, by a union-find that threads share.

Two edges a node join most of a part. Only nodes outside its largest tree then read their other
edges (Sutton, Ben-Nun and Barak, 2018).
"""

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.rows import edges_of
from graphspectral.runtime.kernels import kernel, replace_if, subroutine
from graphspectral.runtime.team import Team, job, n_chunks_for, run_job, span_of, with_team

_FIRST_EDGES = 2


def connected_pieces(graph: Csr, labels: Array) -> Array:
    """Return labels that also tell a part's pieces apart, numbered by their first node."""
    parents, roots = np.arange(graph.size, dtype=np.int32), np.empty(graph.size, np.int32)
    labels, leaders = labels.astype(np.int32), np.zeros((labels.max() + 1, 2), np.int32)
    with_team(len(graph.indices), _find_pieces, graph, labels, parents, roots, leaders)
    return roots


@kernel
def _find_pieces(
    team: Team, graph: Csr, labels: Array, parents: Array, roots: Array, leaders: Array
) -> None:
    for is_first in (True, False):
        linking = graph, labels, parents, roots, leaders, is_first
        run_job(team, job(_link, linking), n_chunks_for(team))
        count = 0
        for node in range(np.uint64(len(labels))):  # a parent always comes before its child
            parent, label = np.uint32(parents[node]), np.uint32(labels[node])
            roots[node], count = (
                count if parent == node else roots[parent],
                count + (parent == node),
            )
            if is_first:  # a majority vote (Boyer and Moore), whose winner need only be large
                parents[node] = parents[parent]
                leaders[label, 0] = leaders[label, 0] if leaders[label, 1] else roots[node]
                leaders[label, 1] += 1 if leaders[label, 0] == roots[node] else -1


@subroutine
def _link(
    graph: Csr,
    labels: Array,
    parents: Array,
    roots: Array,
    leaders: Array,
    is_first: bool,
    chunk: int,
    n_chunks: int,
    member: int,
) -> None:
    for node in span_of(len(labels), chunk, n_chunks):
        label, n_linked = labels[node], 0
        if not is_first and roots[node] == leaders[label, 0]:
            continue
        for edge in edges_of(graph, np.int64(node)):
            other = graph.indices[edge]
            if labels[other] == label and (is_first or roots[other] != roots[node]):
                _unite(parents, np.int64(node), np.int64(other))
                n_linked += is_first
                if n_linked == _FIRST_EDGES:
                    break


@subroutine
def _unite(parents: Array, one: int, two: int) -> None:
    while True:
        one, two = root_of(parents, one), root_of(parents, two)
        if one == two or replace_if(parents, max(one, two), max(one, two), min(one, two)):
            return


@subroutine
def root_of(parents: Array, node: int) -> int:
    """Follow the parents to one that is its own, and shorten the path on the way."""
    while True:
        parent = np.int64(parents[np.uint64(node)])
        above = np.int64(parents[np.uint64(parent)])
        if above == parent:
            return int(parent)
        parents[np.uint64(node)], node = above, int(above)
