"""The groups that a network is made of."""

from typing import Any, Literal

import numpy as np

from graphspectral.community.camps import find_camps
from graphspectral.community.fitting import Recipe, fit_communities
from graphspectral.community.modular import maximize_modularity
from graphspectral.community.scope import in_main_components, scope_of
from graphspectral.community.selection import choose_communities
from graphspectral.community.warm import follow
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.io.convert import as_graph
from graphspectral.linalg.operator import REGULARIZATION
from graphspectral.results.partition import Partition, make_partition
from graphspectral.runtime.dispatch import dispatched
from graphspectral.runtime.errors import InputError, Option, check_choice, check_count, check_number
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import using_threads


@dispatched
def communities(
    graph: Any,
    k: int | None = None,
    *,
    objective: Literal["likelihood", "modularity"] = "likelihood",
    resolution: float | None = None,
    assign: Literal["kmeans", "discretize", "qr"] | None = None,
    n_init: int = 4,
    n_vectors: int | None = None,
    regularization: float = REGULARIZATION,
    normalize_rows: bool = True,
    refine: bool = True,
    start: Partition | None = None,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Partition:
    """Find k communities, or choose their number by description length.

    By default the communities fit a degree-corrected planted partition. `objective="modularity"`
    maximizes modularity at `resolution` (1 by default) instead. Components too small to hold a
    community become strays. On a signed graph the communities are camps, with the least
    frustration. `start`, the result for an earlier state of the graph, is refined in place of a
    new search, and its communities keep their labels.

    The other options need k, and shape the spectral start:

    - n_vectors: the number of eigenvectors, k by default
    - regularization: what is added to each degree, as a share of the mean degree
    - assign: the rounding; k-means runs `n_init` times, on unit rows if `normalize_rows`
    - refine: False returns the rounding as it is

    >>> gs.communities(nx.ring_of_cliques(5, 6)).n_communities
    5
    >>> sorted(gs.communities(nx.barbell_graph(5, 0), 2)[0])
    [0, 1, 2, 3, 4]
    """
    graph, generator = as_graph(graph), generator_of(rng)
    resolution = _resolution_of(objective, resolution)
    recipe = Recipe(resolution, assign, n_init, n_vectors, regularization, normalize_rows, refine)
    if graph.signed and (resolution is not None or not recipe.is_default):
        raise InputError("a signed graph takes no objective, and no options for the spectral start")
    with using_threads(n_jobs):
        if start is not None:
            return follow(graph, start, k, resolution, generator)
        if k is None:
            return _with_any_k(graph, recipe, generator)
        return _with_k(graph, k, recipe, generator)


def _resolution_of(objective: str, resolution: float | None) -> float | None:
    check_choice("objective", objective, ("likelihood", "modularity"))
    if objective == "modularity":
        return check_number("resolution", 1 if resolution is None else resolution)
    if resolution is not None:
        raise InputError(
            "resolution belongs to ", Option("objective", "modularity"), "; pass that too"
        )
    return None


def _with_k(graph: Graph, k: int, recipe: Recipe, rng: np.random.Generator) -> Partition:
    """Divide the main components, unless there are k of them already."""
    k = check_count("k", k, graph.n_nodes, "each community needs a node")
    is_main, labels = in_main_components(graph, k), _labels_of_components(graph)
    members, level, components, n_components = scope_of(graph, is_main)
    check_count("k", k, level.size, "the main components have no more nodes")
    recipe.check_for(k, level.size)
    if k > n_components and graph.signed:
        labels[members] = find_camps(level, components, k, rng)
    elif k > n_components:
        labels[members] = fit_communities(level, components, k, recipe, rng)
    return make_partition(graph, labels, ~is_main, resolution=recipe.resolution)


def _with_any_k(graph: Graph, recipe: Recipe, rng: np.random.Generator) -> Partition:
    """Divide all nodes that have an edge."""
    if not recipe.is_default:
        raise InputError(
            "assign, n_vectors, regularization, normalize_rows and refine need a given k"
        )
    is_linked, labels = graph.degrees > 0, _labels_of_components(graph)
    details: dict[str, Any] = {"resolution": recipe.resolution}
    if graph.n_edges:
        members, level, components, _ = scope_of(graph, is_linked)
        if graph.signed:  # at resolution 0, modularity is minus the signed weight between parts
            labels[members] = maximize_modularity(level, 0, rng)
            details["selection"] = "least frustration"
        elif recipe.resolution is None:
            labels[members], evidence = choose_communities(level, components, rng)
            details |= {"selection": "description length", "evidence": evidence}
        else:
            labels[members] = maximize_modularity(level, recipe.resolution, rng)
            details["selection"] = f"modularity at resolution {recipe.resolution:g}"
    return make_partition(graph, labels, ~is_linked, **details)


def _labels_of_components(graph: Graph) -> Array:
    """Label each component, above any label that a search can give."""
    return graph.components.labels + np.int64(graph.n_nodes)
