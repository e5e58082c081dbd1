"""Communities of a graph that has changed a little, starting from the earlier ones."""

import numpy as np

from graphspectral.community.fitting import fitting_objective
from graphspectral.core.graph import Graph
from graphspectral.core.names import rows_among
from graphspectral.core.numbering import renumber
from graphspectral.multilevel.coarsening import Level
from graphspectral.multilevel.grouping import visiting_order
from graphspectral.multilevel.moves import improve
from graphspectral.multilevel.placing import extend_labels
from graphspectral.results.partition import Partition, make_partition
from graphspectral.runtime.errors import InputError


def follow(
    graph: Graph,
    earlier: Partition,
    k: int | None,
    resolution: float | None,
    rng: np.random.Generator,
) -> Partition:
    """Carry the labels over by name, give new nodes their nearest neighbour's, and refine.

    Communities keep their numbers, unless one has lost all its nodes. A component that holds no
    node of theirs is a stray, or a new community where the number of communities was chosen.
    """
    if not isinstance(earlier, Partition) or k not in (None, earlier.n_communities):
        raise InputError("start must be a Partition, with k communities if k is given")
    resolution = earlier.resolution if resolution is None else resolution
    rows = rows_among(graph.nodes, earlier.nodes)
    is_member = (rows >= 0) & ~earlier.is_stray[rows] & (graph.degrees > 0)
    if not is_member.any():
        raise InputError("no node with an edge is in a community of `start`; do the names match?")
    known = np.full(graph.n_nodes, -1)
    known[is_member], k = renumber(earlier.labels[rows[is_member]])
    labels = extend_labels(graph.csr, known, graph.components.labels, k)
    reached = labels < k
    n_communities = k
    if not reached.all():
        is_stray = (graph.degrees == 0) | (earlier.selection is None)
        rest = make_partition(graph, np.where(reached, 0, labels), is_stray | reached)
        labels[~reached] = k + renumber(rest.labels[~reached])[0]
        n_communities += rest.n_communities
    level = Level(graph.csr, graph.degrees, graph.degrees)
    objective = fitting_objective(level, labels, 0 if graph.signed else resolution)
    improve(level, labels, objective, visiting_order(level.size, rng))
    selection = earlier.selection and "an earlier result"
    return Partition(labels.astype(np.int64), n_communities, graph, selection, resolution)
