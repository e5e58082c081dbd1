"""networkx's spectral functions on our engine, with networkx's conventions.

Weights count by absolute value, self-loops are ignored, opposite arcs add up, and the Laplacian is
the combinatorial one unless `normalized`.
"""

import sys
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import networkx as nx

if TYPE_CHECKING:
    from graphspectral.core.arrays import Array
    from graphspectral.core.graph import Graph

_METHODS = ("tracemin", "tracemin_pcg", "tracemin_lu", "lanczos", "lobpcg")
# Below these sizes networkx is done before we have converted the graph, or loaded our kernels.
_LEAST_NODES, _LEAST_NODES_WHEN_COLD = 16, 1000


@dataclass
class LiveGraph:
    """Points at the networkx graph itself, so networkx's cache can never hold stale weights."""

    source: Any
    __networkx_backend__ = "graphspectral"

    def is_directed(self) -> bool:
        return bool(self.source.is_directed())

    def is_multigraph(self) -> bool:
        return bool(self.source.is_multigraph())


def convert_from_nx(graph: Any, **_what_to_keep: Any) -> LiveGraph:
    """Wrap a networkx graph."""
    return LiveGraph(graph)


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    """Unwrap a graph; our results are already networkx's types."""
    return result.source if isinstance(result, LiveGraph) else result


def should_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    """Decline graphs on which networkx is faster."""
    graph = convert_to_nx(args[0] if args else kwargs["G"])
    method = args[4] if len(args) > 4 else kwargs.get("method", "tracemin_pcg")
    is_warm = "graphspectral.linalg.eigensolver" in sys.modules
    least = _LEAST_NODES if is_warm else _LEAST_NODES_WHEN_COLD
    if method not in _METHODS[:2]:  # those are networkx's faster methods
        least *= 5
    return len(graph) >= least or "the graph is too small to gain"


def algebraic_connectivity(
    G: LiveGraph,
    weight: Any = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Any = None,
) -> float:
    """Return λ₂, which is 0 for a disconnected graph."""
    graph = _converted(G, weight, least_nodes=2)
    if len(graph.components.sizes) > 1:
        return 0.0
    return _second_pair(graph, normalized, tol, method, seed)[0]


def fiedler_vector(
    G: LiveGraph,
    weight: Any = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Any = None,
) -> "Array":
    """Return the eigenvector of λ₂."""
    import numpy as np

    graph = _converted(G, weight, least_nodes=2)
    if len(graph.components.sizes) > 1:
        raise nx.NetworkXError("graph is not connected.")
    if graph.n_nodes == 2:
        return np.array([1.0, -1.0])
    return _second_pair(graph, normalized, tol**1.5, method, seed)[1]


def spectral_ordering(
    G: LiveGraph,
    weight: Any = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Any = None,
) -> list[Hashable]:
    """Return the nodes component by component, each along its Fiedler vector."""
    import numpy as np

    from graphspectral.runtime.threads import using_threads
    from graphspectral.spectral.components import solve_components
    from graphspectral.spectral.orientation import fix_signs

    graph = _converted(G, weight, least_nodes=1)
    _check_method(method)
    entries = np.zeros(graph.n_nodes)
    with using_threads(None):
        for batch in solve_components(graph, 2, normalized, _tolerance(tol**1.5), _generator(seed)):
            masses = graph.degrees[batch.members] if normalized else 1
            vectors = batch.vectors[:, :, 1] * np.sqrt(masses)
            by_node = np.argsort(batch.members, axis=1)
            vectors = np.take_along_axis(vectors, by_node, 1)
            fix_signs(vectors.T)
            entries[np.take_along_axis(batch.members, by_node, 1)] = vectors
    return [graph.nodes[row] for row in np.lexsort((entries, graph.components.labels)).tolist()]


def spectral_bisection(
    G: LiveGraph,
    weight: Any = "weight",
    normalized: bool = False,
    tol: float = 1e-8,
    method: str = "tracemin_pcg",
    seed: Any = None,
) -> tuple[set[Hashable], set[Hashable]]:
    """Return the nodes with negative entries in the Fiedler vector, and the others."""
    if G.is_directed():
        raise nx.NetworkXNotImplemented("not implemented for directed type")
    vector = fiedler_vector(G, weight, normalized, tol, method, seed)
    negative = {node for node, entry in zip(G.source, vector.tolist(), strict=True) if entry < 0}
    return negative, set(G.source) - negative


def _converted(wrapped: LiveGraph, weight: Any, least_nodes: int) -> "Graph":
    import numpy as np

    from graphspectral.io.assembly import Description, graph_from_edges
    from graphspectral.io.objects import networkx_edges

    if len(wrapped.source) < least_nodes:
        raise nx.NetworkXError(
            "graph has less than two nodes." if least_nodes > 1 else "graph is empty."
        )
    nodes, sources, targets, records = networkx_edges(wrapped.source)
    weights = np.fromiter((abs(record.get(weight, 1.0)) for record in records), float, len(sources))
    return graph_from_edges(Description(nodes), sources, targets, weights, undirected=True)


def _second_pair(
    graph: "Graph", normalized: bool, tol: float, method: str, seed: Any
) -> tuple[float, "Array"]:
    from graphspectral.spectral.spectrum import fiedler

    _check_method(method)
    kind: Any = "symmetric" if normalized else "combinatorial"
    found = fiedler(graph, kind, tol=_tolerance(tol), rng=_generator(seed))
    return found.value, found.vector.copy()


def _check_method(method: str) -> None:
    if method not in _METHODS:
        raise nx.NetworkXError(f"unknown method {method!r}.")


def _tolerance(tol: float) -> float:
    """A vector converges half as fast as its value, so callers that return one pass tol ** 1.5."""
    return min(max(tol, 1e-13), 1e-6)


def _generator(seed: Any) -> Any:
    import numpy as np

    return np.random.default_rng(list(nx.utils.create_random_state(seed).bytes(8)))
