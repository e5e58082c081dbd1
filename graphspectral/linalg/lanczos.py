"""The second eigenpair of each of many subgraphs at once, to a digit or two."""

import math
from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.numbering import members_by_label
from graphspectral.core.rows import edges_of, fetch_rows, rows_of_chunk
from graphspectral.runtime.kernels import kernel, scramble, subroutine
from graphspectral.runtime.team import Team, job, n_chunks_for, run_job, team_size, with_team

_N_BISECTIONS = 24


class SecondPairs(NamedTuple):
    """What `second_pairs` finds."""

    values: Array
    """For each subgraph: near 1 if it falls apart, 0 for a clique."""
    entries: Array
    """Each node's entry in its subgraph's eigenvector."""


class _Blocks(NamedTuple):
    """The nodes of each subgraph."""

    labels: Array
    members: Array
    bounds: Array
    work: Array
    """The entries in the rows of all earlier subgraphs' nodes."""
    positions: Array
    """Each node's number within its subgraph."""


class _Scratch(NamedTuple):
    """Room for one subgraph, or with one more axis for each member of a team."""

    indptr: Array
    indices: Array
    shares: Array
    """The weights, over the largest."""
    vectors: Array
    """Lanczos' vectors, after a row each for the degrees and the masses."""
    matrix: Array
    """The tridiagonal matrix's two diagonals, and its eigenvector."""


def second_pairs(graph: Csr, labels: Array, regularization: float, n_steps: int) -> SecondPairs:
    """Run Lanczos' method on the modularity matrix of each label's subgraph, normalized by degrees
    that are raised by a share of their mean. Nodes labelled -1 are left out.
    """
    labels = labels.astype(np.int32)
    members, bounds = members_by_label(labels + 1, int(labels.max()) + 2)
    work = np.bincount(labels + 1, graph.indptr[1:] - graph.indptr[:-1]).astype(np.int64)
    work[0], size = 0, int((bounds[2:] - bounds[1:-1]).max()) + 1
    blocks = _Blocks(labels, members, bounds[1:], work.cumsum(), np.empty(graph.size, np.int32))
    n_members, room = team_size(blocks.work[-1]), int(work.max()) + 1
    scratch = _Scratch(
        np.empty((n_members, size), np.int64),
        np.empty((n_members, room), np.uint32),
        np.empty((n_members, 1 if graph.is_even else room), np.float32),
        np.empty((n_members, n_steps + 3, size), np.float32),
        np.empty((n_members, 3, n_steps + 16)),  # padded, so that no two share a cache line
    )
    found = SecondPairs(np.zeros(len(work) - 1), np.zeros(graph.size, np.float32))
    with_team(blocks.work[-1], _solve_all, graph, blocks, float(regularization), scratch, found)
    return found


@kernel
def _solve_all(
    team: Team,
    graph: Csr,
    blocks: _Blocks,
    regularization: float,
    scratch: _Scratch,
    found: SecondPairs,
) -> None:
    run_job(team, job(_solve, (graph, blocks, regularization, scratch, found)), n_chunks_for(team))


@subroutine
def _solve(
    graph: Csr,
    blocks: _Blocks,
    regularization: float,
    scratches: _Scratch,
    found: SecondPairs,
    chunk: int,
    n_chunks: int,
    member: int,
) -> None:
    vectors, matrix = scratches.vectors[member], scratches.matrix[member]
    rows = scratches.indptr[member], scratches.indices[member], scratches.shares[member]
    scratch = _Scratch(rows[0], rows[1], rows[2], vectors, matrix)
    first, stop = rows_of_chunk(blocks.work, chunk, n_chunks)
    for block in range(first, stop):
        members = blocks.members[blocks.bounds[block] : blocks.bounds[block + 1]]
        volume = _cut_out(graph, blocks, members, scratch)
        if not volume:
            continue
        n_steps = _lanczos(scratch, len(members), volume, regularization, graph.is_even)
        found.values[block] = _largest_pair(matrix, n_steps) * (1 + regularization)
        for step in range(n_steps):
            for row in range(np.uint64(len(members))):
                found.entries[np.uint32(members[row])] += matrix[2, step] * vectors[step + 2, row]


@subroutine
def _cut_out(graph: Csr, blocks: _Blocks, members: Array, scratch: _Scratch) -> float:
    """Copy a subgraph and its degrees, and return its volume."""
    (indptr, indices, shares, vectors, _), count = scratch, np.uint64(0)
    largest = volume = 0.0
    for row in range(len(members)):
        blocks.positions[members[row]] = row
        if not graph.is_even:
            for edge in edges_of(graph, members[row]):
                largest = max(largest, graph.weights[edge])
    for row in range(len(members)):
        fetch_rows(graph, members, row, len(members))
        label, degree, indptr[row] = blocks.labels[members[row]], 0.0, count
        for edge in edges_of(graph, members[row]):
            indices[count], share = graph.indices[edge], 1.0
            is_inner = blocks.labels[graph.indices[edge]] == label
            if not graph.is_even:
                shares[count] = share = graph.weights[edge] / largest
            count, degree = count + np.uint64(is_inner), degree + share * is_inner
        vectors[0, row], volume = degree, volume + degree
    indptr[len(members)] = count
    for entry in range(count):
        indices[entry] = blocks.positions[indices[entry]]
    return volume


@subroutine
def _lanczos(
    scratch: _Scratch, size: int, volume: float, regularization: float, is_even: bool
) -> int:
    """Fill in the vectors and the tridiagonal matrix, and return the number of steps."""
    indptr, indices, shares, vectors, matrix = scratch
    rows, degrees, masses, squares = range(np.uint64(size)), vectors[0], vectors[1], 0.0
    for row in rows:
        masses[row] = degrees[row] + regularization * volume / size + 1e-30
        vectors[2, row] = np.int32(scramble(row + np.uint64(1))) / 2**31
        squares += masses[row] * vectors[2, row] * vectors[2, row] * size / volume
    for step in range(len(vectors) - 3):
        length = math.sqrt(squares * (volume / size if step == 0 else 1))
        if length < 1e-4:  # the space is exhausted
            return step
        earlier, vector, image = vectors[step + 1], vectors[step + 2], vectors[step + 3]
        mean = value = squares = 0.0
        for row in rows:
            vector[row] *= 1 / length
            mean += degrees[row] * vector[row]
        for row in rows:
            total = np.float32(0)
            for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + np.uint64(1)])):
                total += vector[indices[entry]] * (np.float32(1) if is_even else shares[entry])
            image[row] = (total - degrees[row] * mean / volume) / masses[row]
            value += masses[row] * image[row] * vector[row]
        matrix[0, step], matrix[1, step] = value, length if step else 0.0
        for row in rows:
            image[row] -= value * vector[row] + matrix[1, step] * earlier[row]
            squares += masses[row] * image[row] * image[row]
    return len(vectors) - 3


@subroutine
def _largest_pair(matrix: Array, size: int) -> float:
    """Return the largest eigenvalue, or 0, by bisection. Above it all the pivots are positive, and
    those just above give its eigenvector.
    """
    low, high = 0.0, 1.01
    for turn in range(_N_BISECTIONS + 1):
        middle, pivot = (low + high) / 2 if turn < _N_BISECTIONS else high, 1.0
        for row in range(size - 1, -1, -1):
            below = matrix[1, row + 1] if row + 1 < size else 0.0
            matrix[2, row] = pivot = middle - matrix[0, row] - below * below / pivot
            if pivot <= 0:
                break
        low, high = (low, middle) if pivot > 0 else (middle, high)
    matrix[2, 0] = 1.0
    for row in range(1, size):
        matrix[2, row] = matrix[2, row - 1] * matrix[1, row] / matrix[2, row]
    return low
