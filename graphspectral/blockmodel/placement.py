"""From beliefs to labels, and to a sparse matrix of probabilities."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from graphspectral.blockmodel.beliefs import propagate
from graphspectral.core.arrays import Array, as_csr
from graphspectral.core.components import find_components, nearest_marked
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import indicator, renumber
from graphspectral.multilevel.grouping import of_groups


class Placement(NamedTuple):
    """A label for each node, and a row of its likely labels with their chances."""

    labels: Array
    likely: Array
    """Filled up with -1."""
    chances: Array

    def probabilities(self, numbers: Array) -> sp.csr_array:
        """Return the matrix for new labels that merge or rename these; the rest are left out."""
        renamed = np.full(max(self.labels.max(), self.likely.max()) + 2, -1, np.int32)
        renamed[self.labels] = numbers
        doubtful = np.flatnonzero(self.likely[:, 1] >= 0)
        rows, slots = np.nonzero(renamed[self.likely[doubtful, 1:]] >= 0)
        entries, shape = (doubtful[rows], slots + 1), (len(numbers), int(numbers.max()) + 1)
        columns = renamed[self.likely[entries]]
        others = sp.csr_array((self.chances[entries], (entries[0], columns)), shape)
        firsts, steps = renamed[self.likely[:, 0]], np.arange(len(numbers) + 1)
        chances = self.chances[:, 0] * (firsts >= 0)
        return sp.csr_array((chances, np.maximum(firsts, 0), steps), shape) + others


def believe(graph: Graph, labels: Array, is_free: Array | None = None) -> Placement:
    """Return the labels as they are, with the beliefs that they lead to."""
    matrix = (
        graph.adjacency if graph.adjacency.has_sorted_indices else graph.adjacency.sorted_indices()
    )
    csr, components = as_csr(matrix.indptr, matrix.indices, matrix.data), graph.components.labels
    if not np.array_equal(of_groups(components, labels, labels.max() + 1)[labels], components):
        components = _joined_by_labels(components, labels)
    return Placement(labels, *propagate(csr, graph.degrees, labels, components, is_free))


def _joined_by_labels(components: Array, labels: Array) -> Array:
    """Count components that share a label, as the parts of a cut may, as one."""
    shared = indicator(components, components.max() + 1).T @ indicator(labels, labels.max() + 1)
    both = sp.block_array([[None, shared], [shared.T, None]], format="csr")
    return find_components(as_csr(both.indptr, both.indices, both.data)).labels[components]


def place_keeping(graph: Graph, labels: Array, is_free: Array | None = None) -> Placement:
    """Move nodes to their likeliest communities, but let none lose most of its members.

    Beliefs drain a community that the graph does not support, which a caller may still ask for.
    """
    found = believe(graph, renumber(labels)[0], is_free)
    labels, sizes = found.likely[:, 0].copy(), np.bincount(found.labels)
    while (is_drained := 2 * np.bincount(labels, minlength=len(sizes)) < sizes).any():
        labels = np.where(is_drained[found.labels], found.labels, labels)
    return found._replace(labels=labels)


def place_freely(graph: Graph, labels: Array, is_free: Array | None = None) -> Placement:
    """Move nodes to their likeliest communities, which may empty some. Each stays connected: a
    piece that is cut off from its community joins the nearest one, and takes its chances along.
    """
    _, likely, chances = believe(graph, renumber(labels)[0], is_free)
    labels, pieces = likely[:, 0], find_components(graph.csr, likely[:, 0])
    owners = labels[pieces.order[pieces.bounds[:-1]]]
    by_size = np.argsort(pieces.sizes, kind="stable")
    main_pieces = of_groups(by_size, owners[by_size], labels.max() + 1)
    likely[:, 0] = labels[nearest_marked(graph.csr, main_pieces[labels] == pieces.labels)]
    return Placement(likely[:, 0].copy(), likely, chances)
