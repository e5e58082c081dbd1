"""The graph on some of the nodes."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr, as_csr
from graphspectral.core.rows import close_gaps_between, edges_of, fetch_rows, rows_of_chunk
from graphspectral.runtime.kernels import kernel, subroutine
from graphspectral.runtime.team import Team, job, n_chunks_for, run_job, with_team


class _Selection(NamedTuple):
    members: Array
    position: Array
    constraints: Array
    room: Array
    """The entries in the rows of all earlier members."""


def restricted(graph: Csr, is_kept: Array) -> Csr:
    """Return the graph on the marked nodes, without a copy if that is all of them."""
    return graph if is_kept.all() else subgraph(graph, np.flatnonzero(is_kept))


def subgraph(
    graph: Csr, members: Array, position: Array | None = None, constraints: Array | None = None
) -> Csr:
    """Return the graph on `members`, in that order; rows are left unsorted.

    `position` maps each node to its new number, or to -1. Pass it to cut out many subgraphs
    without paying for the whole graph each time. With `constraints`, an edge stays only if both
    its ends have the same value there.
    """
    members = members.astype(np.int32)
    if position is None:
        position = np.full(graph.size, -1, np.int32)
        position[members] = np.arange(len(members))
    room, indptr = np.zeros((2, len(members) + 1), np.int64)
    np.cumsum(graph.indptr[1:].take(members) - graph.indptr.take(members), out=room[1:])
    constraints = np.empty(0, np.int32) if constraints is None else constraints.astype(np.int32)
    indices, weights = np.empty(room[-1], np.uint32), np.empty(0 if graph.is_even else room[-1])
    selection = _Selection(members, position, constraints, room)
    with_team(int(room[-1]), _copy, graph, selection, indptr, indices, weights)
    weights = graph.weights if graph.is_even else weights
    return as_csr(
        indptr, indices[: indptr[-1]].view(np.int32), weights[: indptr[-1]], graph.is_even
    )


@kernel
def _copy(
    team: Team, graph: Csr, selection: _Selection, indptr: Array, indices: Array, weights: Array
) -> None:
    n_chunks = n_chunks_for(team)
    run_job(team, job(_copy_rows, (graph, selection, indptr, indices, weights)), n_chunks)
    close_gaps_between(indptr, indices, weights, selection.room, selection.room, n_chunks)


@subroutine
def _copy_rows(
    graph: Csr,
    selection: _Selection,
    indptr: Array,
    indices: Array,
    weights: Array,
    chunk: int,
    n_chunks: int,
    member: int,
) -> None:
    members, position, constraints, room = selection
    first, stop = rows_of_chunk(room, chunk, n_chunks)
    count = np.uint64(room[first])
    for row in range(first, stop):
        fetch_rows(graph, members, row, stop)
        node = np.int64(members[row])
        for edge in edges_of(graph, node):
            other = graph.indices[edge]
            indices[count] = position[other]
            if not graph.is_even:
                weights[count] = graph.weights[edge]
            is_inner = len(constraints) == 0 or constraints[other] == constraints[node]
            count += np.uint64((position[other] >= 0) & is_inner)
        indptr[row + 1] = count
