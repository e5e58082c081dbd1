"""Searching the bare edges, where a few heavy weights would drown out all the others.

Every search follows the weights. If those are worth fewer edges than there are nodes, it sees
little more than a forest of heavy edges, whatever groups the rest of them show.
"""

from collections.abc import Callable
from dataclasses import replace

from graphspectral.blockmodel.counts import Counts
from graphspectral.blockmodel.evidence import evidence
from graphspectral.community.scope import scope_of, sizeable_components
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import renumber
from graphspectral.results.partition import Partition


def heeding_bare_edges(graph: Graph, search: Callable[[Graph], Partition]) -> Partition:
    """Search the graph. If its weights prove nothing, let its bare edges do better if they can."""
    found = search(graph)
    if not _has_few_heavy_edges(graph):
        return found
    by_weights, by_edges = _evidence(graph, found.labels)
    if by_weights > 0:
        return found
    other = search(_bare(graph))
    if _evidence(graph, other.labels)[1] <= max(by_edges, 0):
        return found
    selection = other.selection and f"{other.selection}, without the weights"
    return replace(other, graph=graph, selection=selection)


def telling_view(graph: Graph, labels: Array) -> Graph:
    """Return the graph, or its bare edges if only those are evidence for the labels."""
    if not _has_few_heavy_edges(graph):
        return graph
    by_weights, by_edges = _evidence(graph, labels)
    return _bare(graph) if by_weights <= 0 < by_edges else graph


def _has_few_heavy_edges(graph: Graph) -> bool:
    """Tell whether (Σw)² / Σw², the effective number of edges, is under that of the nodes."""
    if graph.csr.is_even or graph.signed or graph.from_vectors:
        return False
    shares = graph.adjacency.data / graph.degrees.sum()
    return bool(2 * (shares @ shares) * (graph.degrees > 0).sum() > 1)


def _evidence(graph: Graph, labels: Array) -> tuple[float, float]:
    scope = scope_of(graph, sizeable_components(graph))
    views, units, sizes = scope.counts.contracted(renumber(labels[scope.members])[0])
    by_weights, by_edges = (evidence(Counts((views[i],), (units[i],), sizes)) for i in (0, -1))
    return by_weights, by_edges


def _bare(graph: Graph) -> Graph:
    return Graph(graph.adjacency.sign(), graph.nodes)
