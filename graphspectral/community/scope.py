"""The part of a graph that is searched for communities; the rest becomes strays."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import renumber
from graphspectral.core.rows import restricted, subgraph
from graphspectral.multilevel.coarsening import CACHED_NODES, Level, finest_level
from graphspectral.scores.totals import are_fragments


class Scope(NamedTuple):
    """Whole components of a graph, as a level of their own."""

    members: Array
    """The graph's row for each node of the level."""
    level: Level
    components: Array
    n_components: int


def scope_of(graph: Graph, is_kept: Array) -> Scope:
    """Cut out the marked nodes; on a large graph, in an order that keeps neighbours near."""
    if graph.n_nodes > CACHED_NODES and graph.components.have_locality:
        members = graph.components.order[is_kept[graph.components.order]]
        inner = subgraph(graph.csr, members)
    else:
        members, inner = np.flatnonzero(is_kept), restricted(graph.csr, is_kept)
    return Scope(members, finest_level(inner), *renumber(graph.components.labels[members]))


def in_main_components(graph: Graph, k: int) -> Array:
    """Mark the nodes of the main components."""
    labels = graph.components.labels
    return main_components(np.bincount(labels, graph.degrees), k)[labels]


def main_components(volumes: Array, k: int) -> Array:
    """Mark the largest component, and up to k − 1 more with a tenth of a community's volume."""
    ranking = np.argsort(-volumes, kind="stable")[:k]
    is_main = np.zeros(len(volumes), bool)
    is_main[ranking] = ~are_fragments(volumes, k)[ranking] & volumes.any()
    is_main[ranking[0]] = True
    return is_main
