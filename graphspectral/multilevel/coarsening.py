"""Contracting groups of nodes into a smaller graph."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array, Csr, as_csr, matrix_of
from graphspectral.core.numbering import sort_by_label
from graphspectral.core.rows import close_gaps_between, fetch_rows, row_length, rows_of_chunk
from graphspectral.multilevel.levels import Level, finest_level
from graphspectral.multilevel.links import Tally, gather_links, new_tallies, tally_of
from graphspectral.runtime.kernels import kernel, subroutine
from graphspectral.runtime.team import Team, job, n_chunks_for, run_job, team_size, with_team
from graphspectral.scores.totals import node_ties


class Draft(NamedTuple):
    """A level that is being written."""

    indptr: Array
    indices: Array
    weights: Array
    volumes: Array
    degrees: Array


class Members(NamedTuple):
    """The nodes of each group."""

    nodes: Array
    bounds: Array
    work: Array
    """The entries in the rows of all earlier groups' nodes."""
    room: Array
    """The most entries that all earlier groups can have once they are contracted."""


def new_members(n_nodes: int, n_groups: int) -> Members:
    """Return room for so many."""
    return Members(np.empty(n_nodes, np.int32), *np.empty((3, n_groups + 2), np.int64))


def new_draft(n_nodes: int, n_entries: int) -> Draft:
    """Return room for so many. Pages of memory are taken only when they are used."""
    rows = np.empty(n_nodes + 1, np.int64), np.empty(n_entries, np.uint32), np.empty(n_entries)
    return Draft(*rows, np.empty(n_nodes), np.empty(n_nodes))


def contract(level: Level, groups: Array, n_groups: int) -> Level:
    """Return the level with one node a group. `groups` is int32, without gaps."""
    work = level.n_entries
    draft = new_draft(n_groups, min(work, n_groups**2))
    scratch = new_members(level.size, n_groups), new_tallies(team_size(work), n_groups)
    end = with_team(work, _contract, level, groups, draft, *scratch)
    graph = as_csr(draft.indptr, draft.indices[:end].view(np.int32), draft.weights[:end])
    return Level(graph, draft.volumes, draft.degrees)


def weights_between(graph: Csr, labels: Array, n_labels: int) -> sp.csr_array:
    """Return the weight between each two labels; on the diagonal, both ends of an edge count."""
    between = contract(finest_level(graph), labels.astype(np.int32), n_labels).graph
    inner = np.bincount(labels, node_ties(graph, labels).own, n_labels)
    return sp.csr_array(matrix_of(between) + sp.diags_array(inner))


@kernel
def _contract(
    team: Team, level: Level, groups: Array, draft: Draft, members: Members, tallies: Tally
) -> int:
    return write_contraction(team, level, groups, draft, members, tallies)


@subroutine
def write_contraction(
    team: Team, level: Level, groups: Array, draft: Draft, members: Members, tallies: Tally
) -> int:
    """Fill a draft that has a volume for each group, and return its number of entries."""
    n_groups, n_chunks = len(draft.volumes), n_chunks_for(team)
    work, room, indptr = members.work[: n_groups + 1], members.room, draft.indptr
    sort_by_label(groups, members.nodes, members.bounds[: n_groups + 2])
    for group in range(n_groups + 1):
        work[group] = 0
    for node in range(len(groups)):
        work[np.uint32(groups[node] + 1)] += row_length(level.graph, node)
    room[0] = indptr[0] = 0
    for group in range(n_groups):
        room[group + 1] = room[group] + min(work[group + 1], n_groups)
        work[group + 1] += work[group]
    run_job(team, job(_merge_rows, (level, groups, draft, members, tallies)), n_chunks)
    close_gaps_between(indptr, draft.indices, draft.weights, work, room, n_chunks)
    return int(indptr[n_groups])


@subroutine
def _merge_rows(
    level: Level,
    groups: Array,
    draft: Draft,
    members: Members,
    tallies: Tally,
    chunk: int,
    n_chunks: int,
    member: int,
) -> None:
    graph: Csr = level.graph
    nodes, bounds, work, room = members
    first, stop = rows_of_chunk(work[: len(draft.volumes) + 1], chunk, n_chunks)
    tally, end = tally_of(tallies, member), np.uint64(room[first])
    for group in range(first, stop):
        n_linked, volume, degree = 0, 0.0, 0.0
        for position in range(bounds[group], bounds[group + 1]):
            fetch_rows(graph, nodes, position, len(groups))
            node = np.int64(nodes[position])
            n_linked = gather_links(graph, node, groups, tally, n_linked)
            volume += level.volumes[node]
        for position in range(np.uint64(n_linked)):
            other = tally.touched[position]
            link, tally.links[other] = tally.links[other], 0.0
            draft.indices[end], draft.weights[end] = other, link
            end, degree = end + np.uint64(other != group), degree + link * (other != group)
        draft.indptr[group + 1], draft.volumes[group], draft.degrees[group] = end, volume, degree
