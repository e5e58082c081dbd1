"""The groups that a network is made of."""

from typing import Any, Literal

from graphspectral.attributed.profiles import profiles_of
from graphspectral.community.attributed import with_features
from graphspectral.community.damping import heeding_light_edges
from graphspectral.community.routes import with_any_k, with_k
from graphspectral.community.spectral_start import Recipe
from graphspectral.community.warm import follow, numbered_like
from graphspectral.core.graph import Graph
from graphspectral.io.convert import as_graph, as_unsigned
from graphspectral.linalg.operator import REGULARIZATION
from graphspectral.results.partition import Partition
from graphspectral.runtime.dispatch import dispatched
from graphspectral.runtime.errors import (
    InputError,
    Option,
    check_choice,
    check_count,
    check_number,
    named,
)
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import using_threads


@dispatched
def communities(
    graph: Any,
    k: int | None = None,
    *,
    features: Any = None,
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
    """Find the groups that a network is made of: k of them, or as many as its edges support.

    The communities fit a degree-corrected planted partition, and each node comes with the
    probability of its label. On a graph from vectors they are the clusters between bottlenecks,
    and on a signed graph the camps with the least frustration. Tiny components become strays.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    k : int, optional
        The number of communities. It is chosen if left out.
    features : matrix, DataFrame, path or list of str, optional
        What else is known of the nodes: a dense or sparse matrix in their order, a table joined by
        node, or names of attributes. It counts as far as neighbours share it.
    objective : {"likelihood", "modularity"}
        "modularity" maximizes that, in place of fitting the model.
    resolution : float, optional
        That of the modularity, 1 by default. Higher gives smaller communities.
    assign : {"kmeans", "discretize", "qr"}, optional
        How the spectral start rounds eigenvectors; k-means by default. This and the next five
        options need k.
    n_init : int
        The number of k-means runs.
    n_vectors : int, optional
        The number of eigenvectors, k by default.
    regularization : float
        What is added to each degree for those, as a share of the mean degree.
    normalize_rows : bool
        Whether k-means sees rows of length 1.
    refine : bool
        False returns the spectral start as it is.
    start : Partition, optional
        The result for an earlier state of the graph. The search starts from it, and the
        communities that survive keep their labels. One found by modularity keeps that objective,
        and one found with features keeps those unless new ones are given.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Partition

    Examples
    --------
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
    if k is not None:
        k = check_count("k", k, graph.n_nodes, "each community needs a node")
    elif not recipe.is_default:
        raise InputError(
            "assign, n_vectors, regularization, normalize_rows and refine need a given k"
        )
    with using_threads(n_jobs, graph.n_edges):
        if profiles := profiles_of(graph, features, start, generator):
            if resolution is not None or not recipe.is_default:
                raise InputError(
                    "features take no objective, and no options for the spectral start"
                )
            graph = as_unsigned(graph, "a division by features")
            if start is None:
                return with_features(graph, profiles, k, n_init, generator)
            if k is None and isinstance(start, Partition) and start.selection is None:
                k = start.n_communities
            return numbered_like(with_features(graph, profiles, k, n_init, generator), start)
        if start is not None:
            return follow(graph, start, k, resolution, generator)

        def search(graph: Graph) -> Partition:
            if k is None:
                return with_any_k(graph, resolution, generator)
            return with_k(graph, k, recipe, generator)

        return heeding_light_edges(graph, search) if recipe.fits_model else search(graph)


def _resolution_of(objective: str, resolution: float | None) -> float | None:
    check_choice("objective", objective, ("likelihood", "modularity"))
    if objective == "modularity":
        return check_number("resolution", 1 if resolution is None else resolution)
    if resolution is not None:
        raise InputError(
            named("resolution"),
            " belongs to ",
            Option("objective", "modularity"),
            "; pass that too",
        )
    return None
