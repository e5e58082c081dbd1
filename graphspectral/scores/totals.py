"""How good a labelling of a graph is."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr, frozen
from graphspectral.core.rows import edges_of, over_rows, rows_of_chunk, weight_of
from graphspectral.runtime.kernels import kernel, subroutine
from graphspectral.runtime.team import Team, job, n_chunks_for, run_job, with_team


class Totals(NamedTuple):
    """For each part: its nodes, its degrees added up, and the weight that leaves it."""

    sizes: Array
    volumes: Array
    cuts: Array

    def normalized_cut(self) -> float:
        """Return Σ cut(S) / vol(S)."""
        return float(share(self.cuts, self.volumes).sum())

    def ratio_cut(self) -> float:
        """Return Σ cut(S) / |S|."""
        return float(share(self.cuts, self.sizes).sum())

    def modularity(self, resolution: float = 1) -> float:
        """Return Σ (vol(S) − cut(S)) / vol(V) − resolution · (vol(S) / vol(V))²."""
        total = self.volumes.sum() or 1
        inside, expected = (self.volumes - self.cuts) / total, (self.volumes / total) ** 2
        return float((inside - resolution * expected).sum())

    def conductance(self) -> Array:
        """Return cut(S) / min(vol(S), vol(V ∖ S)) for each part."""
        smaller = self.volumes.copy()
        if len(smaller):  # only the largest can outweigh the rest; subtracting would lose digits
            largest = smaller.argmax()
            smaller[largest] = min(smaller[largest], np.delete(smaller, largest).sum())
        return share(self.cuts, smaller)


def share(amounts: Array, wholes: Array) -> Array:
    """Divide, with 0 where the whole is 0."""
    return np.divide(amounts, wholes, out=np.zeros(len(amounts)), where=wholes > 0)


def are_fragments(volumes: Array, k: int) -> Array:
    """Mark the parts with under a tenth of the average volume of k communities."""
    return volumes < 0.1 * volumes.sum() / k


def part_totals(graph: Csr, volumes: Array, labels: Array, n_parts: int = 0) -> Totals:
    """Add up the parts of a graph whose nodes have these volumes."""
    return _add_up(graph, volumes, labels, n_parts)[0]


def outward_weights(graph: Csr, labels: Array) -> Array:
    """Return the weight from each node to parts other than its own."""
    return _add_up(graph, np.zeros(graph.size), labels, 0)[1]


def _add_up(graph: Csr, volumes: Array, labels: Array, n_parts: int) -> tuple[Totals, Array]:
    labels, outward = labels.astype(np.int32), np.empty(graph.size)
    count = max(n_parts, int(labels.max(initial=-1)) + 1)
    totals = Totals(np.empty(count, np.int64), np.empty(count), np.empty(count))
    with_team(len(graph.indices), _write_totals, graph, frozen(volumes), labels, outward, totals)
    return totals, outward


@kernel
def _write_totals(
    team: Team, graph: Csr, volumes: Array, labels: Array, outward: Array, totals: Totals
) -> None:
    write_totals(team, graph, volumes, labels, outward, totals)


@subroutine
def write_totals(
    team: Team, graph: Csr, volumes: Array, labels: Array, outward: Array, totals: Totals
) -> None:
    """Fill in the totals, and each node's outward weight."""
    run_job(team, job(add_outward, (graph, labels, outward)), n_chunks_for(team))
    for part in range(len(totals.sizes)):
        totals.sizes[part], totals.volumes[part], totals.cuts[part] = 0, 0.0, 0.0
    for node in range(np.uint64(len(labels))):
        label = np.uint32(labels[node])
        totals.sizes[label] += 1
        totals.volumes[label] += volumes[node]
        totals.cuts[label] += outward[node]


@subroutine
def add_outward(
    graph: Csr, labels: Array, outward: Array, chunk: int, n_chunks: int, member: int
) -> None:
    """Write the weight from each node of a chunk to parts other than its own."""
    first, stop = rows_of_chunk(graph.indptr, chunk, n_chunks)
    for node in range(first, stop):
        total, label = 0.0, labels[node]
        for edge in edges_of(graph, node):
            total += weight_of(graph, edge) * (labels[graph.indices[edge]] != label)
        outward[node] = total


class Ties(NamedTuple):
    """How each node's weight is shared among the parts."""

    own: Array
    rival: Array
    """Its weight in the other part where it has most."""
    concentration: Array
    """The sum of the squares of its shares."""


def node_ties(graph: Csr, labels: Array) -> Ties:
    """Add up each node's weight to each part."""
    ties, labels = Ties(*np.zeros((3, graph.size))), labels.astype(np.int32)
    count = labels.max(initial=0) + 1
    over_rows(lambda _, *rows: _weigh_ties(graph, labels, np.zeros(count), ties, *rows), graph)
    return ties


@kernel
def _weigh_ties(graph: Csr, labels: Array, links: Array, ties: Ties, start: int, stop: int) -> None:
    for node in range(start, stop):
        own, degree, rival, squares = np.uint32(labels[node]), 0.0, 0.0, 0.0
        for edge in edges_of(graph, node):
            links[np.uint32(labels[graph.indices[edge]])] += weight_of(graph, edge)
            degree += abs(weight_of(graph, edge))
        ties.own[node] = links[own]
        for edge in edges_of(graph, node):
            label = np.uint32(labels[graph.indices[edge]])
            link, links[label] = links[label], 0.0
            rival, squares = max(rival, link * (label != own)), squares + (link / degree) ** 2
        ties.rival[node], ties.concentration[node] = rival, squares
