"""Which search a graph gets: by its kind, the objective, and whether k is given."""

import numpy as np

from graphspectral.blockmodel.placement import place_keeping
from graphspectral.community.camps import choose_camps, find_camps
from graphspectral.community.choosing import choose_communities
from graphspectral.community.clusters import find_clusters
from graphspectral.community.fitting import explaining_components, fit_communities
from graphspectral.community.modular import maximize_modularity
from graphspectral.community.scope import (
    Scope,
    component_volumes,
    components_by_share,
    heaviest,
    scope_of,
    sizeable_components,
)
from graphspectral.community.search import Proposal, propose
from graphspectral.community.spectral_start import Recipe, spectral_start
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.multilevel.batches import visiting_order
from graphspectral.multilevel.merging import exactly_k
from graphspectral.multilevel.moves import improve
from graphspectral.multilevel.objectives import cut_objective, modularity_objective
from graphspectral.results.partition import Partition, make_partition
from graphspectral.runtime.errors import check_count
from graphspectral.runtime.progress import progress


def with_any_k(graph: Graph, resolution: float | None, rng: np.random.Generator) -> Partition:
    """Divide the sizeable components."""
    if not graph.n_edges:
        is_stray = np.ones(graph.n_nodes, bool)
        return make_partition(graph, np.arange(graph.n_nodes), is_stray, resolution=resolution)
    scope = scope_of(graph, sizeable_components(graph))
    if graph.signed:
        labels, selection = choose_camps(scope.level, rng), "least frustration"
    elif resolution is not None:
        # Strays count in the graph's volume, and so in the null model.
        share = scope.level.volumes.sum() / graph.degrees.sum()
        labels = maximize_modularity(scope.level, resolution * share, rng)
        selection = f"modularity at resolution {resolution:g}"
    elif graph.from_vectors:
        labels, selection = find_clusters(scope.level, rng), "bottlenecks and eigengaps"
        selection += ": there is none; to divide the points anyway, give k" * (not labels.any())
    else:
        with progress("communities") as report:
            proposal = propose(scope.counts, rng)
            report(0.6)
            return choose_communities(scope, proposal, rng)
    whole = scope.on_graph(labels)
    return make_partition(graph, whole, scope.is_stray, selection=selection, resolution=resolution)


def with_k(graph: Graph, k: int, recipe: Recipe, rng: np.random.Generator) -> Partition:
    """Divide the main components, unless there are k of them already."""
    with progress("communities") as report:
        scope, proposal = _main_scope(graph, k, rng)
        check_count("k", k, scope.level.size, "the main components have no more nodes")
        recipe.check_for(k, scope.level.size)
        report(0.3)
        labels, placement = scope.components, None
        if k > scope.n_components:
            labels = _divided(scope, proposal, k, recipe, rng)
        report(0.7)
        whole = scope.on_graph(labels)
        if recipe.fits_model and not (graph.signed or graph.from_vectors):
            placement = place_keeping(graph, whole)
            whole = placement.labels
    return make_partition(graph, whole, scope.is_stray, placement, resolution=recipe.resolution)


def _main_scope(graph: Graph, k: int, rng: np.random.Generator) -> tuple[Scope, Proposal | None]:
    """Return the components that hold the k communities, with a search of them if one was made."""
    volumes, is_main = component_volumes(graph), sizeable_components(graph)
    if graph.signed:
        return scope_of(graph, components_by_share(volumes, k)), None
    if graph.from_vectors or k == 1 or is_main.sum() < 2:
        return scope_of(graph, heaviest(volumes, is_main, k)), None
    scope = scope_of(graph, is_main)
    proposal = propose(scope.counts, rng)
    is_main[is_main] = is_kept = explaining_components(scope, proposal, k)
    return (scope, proposal) if is_kept.all() else (scope_of(graph, is_main), None)


def _divided(
    scope: Scope, proposal: Proposal | None, k: int, recipe: Recipe, rng: np.random.Generator
) -> Array:
    level = scope.level
    if scope.graph.signed:
        return find_camps(level, scope.components, k, rng)
    if not recipe.refine:
        return exactly_k(
            level, spectral_start(scope.counts, k, recipe, rng), scope.components, k, None
        )
    if scope.graph.from_vectors and recipe.resolution is None:
        return _clusters(scope, k, recipe, rng)
    proposal = proposal or propose(scope.counts, rng)
    if recipe.resolution is None:
        return fit_communities(scope, proposal, k, recipe, rng)
    objective = modularity_objective(recipe.resolution, scope.graph.degrees.sum(), keeps_parts=True)
    labels = fit_communities(scope, proposal, k, recipe, rng, objective)
    improve(level, labels, objective, visiting_order(level.size, rng))
    return labels


def _clusters(scope: Scope, k: int, recipe: Recipe, rng: np.random.Generator) -> Array:
    """Merge the clusters that bottlenecks set apart, or cut them further, for a low cut."""
    level, objective = scope.level, cut_objective()
    labels = find_clusters(level, rng)
    if (count := int(labels.max()) + 1) == k:
        return labels
    if count < k:
        apart = scope.counts.inside(np.arange(level.size), labels)
        scope = scope._replace(counts=apart, components=labels, n_components=count)
        labels = fit_communities(scope, propose(apart, rng), k, recipe, rng, objective)
    labels = exactly_k(level, labels, None, k, objective)
    improve(level, labels, objective, visiting_order(level.size, rng))
    return labels
