"""The part of a graph that is searched for communities; the rest becomes strays."""

import math
from typing import NamedTuple

import numpy as np

from graphspectral.blockmodel.counts import Counts, counts_of
from graphspectral.core.arrays import Array
from graphspectral.core.components import Components
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import renumber
from graphspectral.core.subgraphs import restricted, subgraph
from graphspectral.multilevel.levels import Level, finest_level
from graphspectral.scores.totals import are_fragments

_REORDERED_NODES = 500_000  # with fewer, the labels fit the last cache in any order


class Scope(NamedTuple):
    """Whole components of a graph, as a level of their own."""

    graph: Graph
    is_stray: Array
    """Marks the graph's other nodes."""
    members: Array
    """The graph's row for each node of the level."""
    counts: Counts
    components: Array
    n_components: int

    @property
    def level(self) -> Level:
        """The weights."""
        return self.counts.level

    def on_graph(self, labels: Array) -> Array:
        """Return the level's labels for the whole graph, with one more for each stray."""
        whole = self.graph.components.labels + np.int32(labels.max() + 1)
        whole[self.members] = labels
        return whole


def scope_of(graph: Graph, is_main: Array) -> Scope:
    """Cut out the marked components; on a large graph, in an order that keeps neighbours near."""
    components, is_kept = graph.components, is_main.take(graph.components.labels)
    if graph.n_nodes > _REORDERED_NODES and _is_deep(components):
        members = components.order[is_kept[components.order]]
        inner = subgraph(graph.csr, members)
    else:
        members, inner = np.flatnonzero(is_kept), restricted(graph.csr, is_kept)
    counts = counts_of(finest_level(inner))
    return Scope(graph, ~is_kept, members, counts, *renumber(components.labels.take(members)))


def _is_deep(components: Components) -> bool:
    """A random graph is searched in a few steps, and then no order keeps neighbours near."""
    size = len(components.order)
    return bool(
        components.depths.max() > 0.6 * math.log2(size) or components.sizes.max() < size / 2
    )


def sizeable_components(graph: Graph) -> Array:
    """Mark the components that chance cannot explain."""
    return are_sizeable(graph.components.sizes)


def are_sizeable(sizes: Array) -> Array:
    """Do so by their numbers of nodes. Beside its giant one of n nodes, a random
    graph leaves some of up to about ln n (Erdős and Rényi, 1960).
    """
    return sizes > max(1, math.log(sizes.max(initial=1)))


def component_volumes(graph: Graph) -> Array:
    """Add up each component's degrees."""
    return np.bincount(graph.components.labels, graph.degrees)


def heaviest(volumes: Array, is_allowed: Array, k: int) -> Array:
    """Mark the heaviest k of the allowed components, or the heaviest of all if none is."""
    ranking = np.lexsort((-volumes, ~is_allowed))[:k]
    is_main = np.zeros(len(volumes), bool)
    is_main[ranking], is_main[ranking[0]] = is_allowed[ranking], True
    return is_main


def components_by_share(volumes: Array, k: int) -> Array:
    """Mark up to k components by volume alone, for searches that have no evidence to weigh."""
    return heaviest(volumes, ~are_fragments(volumes, k) & (volumes > 0), k)
