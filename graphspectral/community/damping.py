"""Damping the weights, where a few heavy edges would drown out all the others.

Every search follows the weights. If those are worth only a few edges a node, it sees little more
than a forest of heavy edges, whatever groups the rest of them show.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from graphspectral.blockmodel.evidence import evidence
from graphspectral.community.scope import scope_of, sizeable_components
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import renumber
from graphspectral.results.partition import Partition

_FEW_EDGES_A_NODE = 4  # even perfect groups need one a node to pay for their labels
_FEW_OF_ALL = 0.25


def heeding_light_edges(graph: Graph, search: Callable[[Graph], Partition]) -> Partition:
    """Search the graph. If its weights prove nothing, let damped ones do better if they can."""
    found = search(graph)
    views = _damped_views(graph, found.labels)
    most = max([0, *(_evidence(view, found.labels) for view in views.values())])
    for how, view in views.items():
        other = search(view)
        if (nats := _evidence(view, other.labels)) > most:
            selection = other.selection and f"{other.selection}, {how}"
            found, most = replace(other, graph=graph, selection=selection), nats
    return found


def telling_view(graph: Graph, labels: Array) -> Graph:
    """Return the graph, or if only damped weights support the labels, those that do so best."""
    views = {_evidence(view, labels): view for view in _damped_views(graph, labels).values()}
    return views[most] if (most := max(views, default=0)) > 0 else graph


def _damped_views(graph: Graph, labels: Array) -> dict[str, Graph]:
    """Return none unless a few edges hold most weight, and are no evidence for the labels."""
    if graph.csr.is_even or graph.signed or graph.from_vectors:
        return {}
    shares = graph.adjacency.data / graph.degrees.sum()
    n_effective = 1 / (2 * shares @ shares)
    few = min(_FEW_EDGES_A_NODE * (graph.degrees > 0).sum(), _FEW_OF_ALL * graph.n_edges)
    if n_effective > few or _evidence(graph, labels) > 0:
        return {}
    damped, logs = graph.adjacency.copy(), np.log(graph.adjacency.data)
    damped.data = np.logaddexp(0, np.maximum(logs - np.median(logs), -30))  # ln(1 + w / median)
    return {
        "on the logarithms of the weights": Graph(damped, graph.nodes),
        "without the weights": Graph(graph.adjacency.sign(), graph.nodes),
    }


def _evidence(graph: Graph, labels: Array) -> float:
    """Return that of the weights alone."""
    scope = scope_of(graph, sizeable_components(graph))
    counts = scope.counts._replace(views=scope.counts.views[:1], units=scope.counts.units[:1])
    return evidence(counts.contracted(renumber(labels[scope.members])[0]))
