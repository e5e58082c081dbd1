"""From beliefs to labels, and to a sparse matrix of probabilities."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from graphspectral.blockmodel.propagation import propagate
from graphspectral.core.arrays import Array, csr_of
from graphspectral.core.components import find_components, nearest_marked
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import indicator, renumber
from graphspectral.core.pieces import connected_pieces
from graphspectral.multilevel.grouping import of_groups
from graphspectral.runtime.kernels import kernel


class Placement(NamedTuple):
    """A label for each node, and a row of its likely labels with their chances."""

    labels: Array
    likely: Array
    """Filled up with -1."""
    chances: Array

    def probabilities(self, numbers: Array) -> sp.csr_array:
        """Return the matrix for new labels that merge or rename these; the rest are left out.

        Each row has the same number of entries, among which may be zeros and repeats.
        """
        renamed = np.full(max(self.labels.max(), self.likely.max()) + 2, -1, np.int32)
        columns, chances = np.empty(self.likely.size, np.int32), self.chances.flatten()
        _rename(
            self.labels.astype(np.int32), numbers, renamed, self.likely.ravel(), columns, chances
        )
        steps = np.arange(
            0,
            len(columns) + 1,
            self.likely.shape[1],
            dtype=np.int32 if len(columns) < 2**31 else int,
        )
        return sp.csr_array((chances, columns, steps), (len(numbers), int(renamed.max()) + 1))


@kernel
def _rename(
    labels: Array, numbers: Array, renamed: Array, likely: Array, columns: Array, chances: Array
) -> None:
    for node, label in enumerate(labels):
        renamed[label] = numbers[node]
    for entry, label in enumerate(likely):
        columns[entry], chances[entry] = (
            max(renamed[label], 0),
            chances[entry] * (renamed[label] >= 0),
        )


def believe(graph: Graph, labels: Array, is_free: Array | None = None) -> Placement:
    """Return the labels as they are, with the beliefs that they lead to."""
    components = graph.components.labels
    if components.any() and not np.array_equal(
        of_groups(components, labels, labels.max() + 1)[labels], components
    ):
        components = _joined_by_labels(components, labels)
    return Placement(labels, *propagate(graph.csr, graph.degrees, labels, components, is_free))


def _joined_by_labels(components: Array, labels: Array) -> Array:
    """Count components that share a label, as the parts of a cut may, as one."""
    shared = indicator(components, components.max() + 1).T @ indicator(labels, labels.max() + 1)
    both = sp.block_array([[None, shared], [shared.T, None]], format="csr")
    return find_components(csr_of(both)).labels[components]


def place_keeping(graph: Graph, labels: Array, is_free: Array | None = None) -> Placement:
    """Move nodes to their likeliest communities, but let none lose most of its members.

    Beliefs drain a community that the graph does not support, which a caller may still ask for.
    """
    found = believe(graph, renumber(labels)[0], is_free)
    return found._replace(labels=undrained(found.labels, found.likely[:, 0].copy()))


def undrained(earlier: Array, labels: Array) -> Array:
    """Give each community that would lose most of its members all of them back."""
    sizes = np.bincount(earlier)
    while (is_drained := 2 * np.bincount(labels, minlength=len(sizes)) < sizes).any():
        labels = np.where(is_drained[earlier], earlier, labels)
    return labels


def place_freely(graph: Graph, labels: Array, is_free: Array | None = None) -> Placement:
    """Move nodes to their likeliest communities, which may empty some. Each stays connected: a
    piece that is cut off from its community joins the nearest one, and takes its chances along.
    """
    _, likely, chances = believe(graph, renumber(labels)[0], is_free)
    labels = likely[:, 0].copy()
    pieces = connected_pieces(graph.csr, labels)
    sizes = np.bincount(pieces)
    owners, by_size = of_groups(labels, pieces, len(sizes)), np.argsort(sizes, kind="stable")
    is_main = of_groups(by_size, owners[by_size], owners.max() + 1)[owners] == np.arange(len(sizes))
    if not is_main.all():
        likely[:, 0] = labels = labels.take(nearest_marked(graph.csr, is_main.take(pieces)))
    return Placement(labels, likely, chances)
