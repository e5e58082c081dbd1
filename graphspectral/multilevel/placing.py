"""Giving labels to the nodes that are new to a graph."""

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.components import nearest_marked
from graphspectral.core.numbering import renumber


def extend_labels(graph: Csr, labels: Array, components: Array, n_labels: int) -> Array:
    """Replace each -1 by the label that is fewest steps away.

    A component without any label becomes a part of its own, numbered from `n_labels`.
    """
    anchors = nearest_marked(graph, labels >= 0)
    extended = labels[anchors].astype(np.int32)
    if len(lost := np.flatnonzero(anchors < 0)):
        extended[lost] = n_labels + renumber(components[lost])[0]
    return extended
