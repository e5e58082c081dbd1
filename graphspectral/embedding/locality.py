"""An order of the nodes in which most neighbours are near each other in memory."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import members_by_label, number_keys
from graphspectral.core.rows import CACHED_NODES
from graphspectral.linalg.rough import MESH_DEPTH
from graphspectral.multilevel.levels import Level
from graphspectral.multilevel.moves import improve
from graphspectral.multilevel.objectives import modularity_objective

_TOLERANCE = 0.3  # a few sweeps give nearly all of the gain


def local_order(graph: Graph) -> Array:
    """Return the nodes breadth first. That does little for a shallow network, so there the nodes
    of each dense group come together. Each component keeps its place.
    """
    order, labels = graph.components.order, np.arange(graph.n_nodes, dtype=np.int32)
    if graph.n_nodes <= CACHED_NODES or graph.signed or not graph.n_edges:
        return order
    if graph.components.depths.max() >= MESH_DEPTH:
        return order
    level = Level(graph.csr, graph.degrees, graph.degrees)
    objective = modularity_objective(1, graph.degrees.sum())
    improve(level, labels, objective, np.flatnonzero(graph.degrees).astype(np.int32), _TOLERANCE)
    groups, firsts = number_keys(labels[order].astype(np.uint64) + 1)
    return order[members_by_label(groups, len(firsts))[0]]
