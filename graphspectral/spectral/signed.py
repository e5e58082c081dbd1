"""The spectrum of a signed Laplacian, D̄ − A, where D̄ adds up absolute weights."""

import numpy as np

from graphspectral.core.components import two_colouring
from graphspectral.core.graph import Graph
from graphspectral.core.subgraphs import subgraph
from graphspectral.spectral.components import (
    Solutions,
    Solved,
    lowest_solutions,
    merge_lowest,
    solve_connected,
)


def signed_solutions(
    graph: Graph, k: int, normalized: bool, tol: float, rng: np.random.Generator
) -> Solutions:
    """Solve as `lowest_solutions` does. Only a balanced component, one that splits into two camps
    with no edge against them, has a zero; flipping one camp's signs makes it an ordinary graph.
    """
    components, (sources, targets) = graph.components, graph.adjacency.nonzero()
    camps = two_colouring(graph.csr, components, graph.adjacency.data < 0)
    against = camps[sources] * camps[targets] * graph.adjacency.data < 0
    frustrated = np.unique(components.labels[sources[against]])
    solved = []
    for component in frustrated.tolist():
        members, depth = components.members(component), components.depths[component]
        part = subgraph(graph.csr, members)
        solved.append(solve_connected(part, members, k, normalized, tol, rng, depth))
    members = np.flatnonzero(~np.isin(components.labels, frustrated))
    if len(members):
        plain = Graph(abs(graph.adjacency[members][:, members]), range(len(members)))
        found = lowest_solutions(plain, min(k, len(members)), normalized, tol, rng)
        flipped = found.vectors * camps[members, None]
        arrays = members[None], found.values[None], flipped[None], found.residuals[None]
        solved.append(Solved(*arrays, found.solver, found.n_iterations))
    return merge_lowest(solved, graph.n_nodes, k)
