"""The search for communities, on a graph whose nodes are groups of a far larger one's."""

import numpy as np

from graphspectral.blockmodel.counts import Counts
from graphspectral.community.fitting import explaining_components, fit_communities
from graphspectral.community.scope import Scope, are_sizeable, heaviest
from graphspectral.community.search import propose
from graphspectral.community.spectral_start import Recipe
from graphspectral.community.subdivision import split_at_gaps
from graphspectral.core.arrays import Array, matrix_of
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import renumber
from graphspectral.runtime.errors import check_count

# Contraction hides the structure that is left in a part, so an eigengap must be wider to count.
_LEAST_GAP = 1.1


def divide_groups(
    counts: Counts, k: int | None, rng: np.random.Generator
) -> tuple[Array, Array, int]:
    """Return each group's label, each label's component, and the number of communities, whose
    labels come before the strays'.
    """
    graph = Graph(matrix_of(counts.level.graph), range(counts.level.size))
    components = graph.components.labels
    is_main = are_sizeable(np.bincount(components, counts.sizes))
    if not is_main.any() or k == 1:
        is_main = heaviest(np.bincount(components, counts.level.volumes), is_main, 1)
    scope = _scope(graph, counts, is_main)
    proposal = propose(scope.counts, rng)
    if k is None:
        # Groups blur the borders, so those are judged only once the nodes have been placed.
        coarse, owners, labels = proposal.counts, proposal.owners, proposal.unjudged
        labels = split_at_gaps(coarse, labels, scope.level.graph, owners, rng, _LEAST_GAP)[owners]
    else:
        if scope.n_components > 1 and not (kept := explaining_components(scope, proposal, k)).all():
            is_main[is_main] = kept
            scope = _scope(graph, counts, is_main)
            proposal = propose(scope.counts, rng)
        check_count("k", k, scope.level.size, "on a cluster, the graph falls into no more groups")
        labels = scope.components
        if k > scope.n_components:
            labels = fit_communities(scope, proposal, k, Recipe(), rng)
    whole, n_labels = renumber(scope.on_graph(labels))
    homes = np.empty(n_labels, np.int32)
    homes[whole] = components
    return whole, homes, int(labels.max()) + 1


def _scope(graph: Graph, counts: Counts, is_main: Array) -> Scope:
    components = graph.components.labels
    members = np.flatnonzero(is_kept := is_main[components])
    inside = counts.inside(members, components)
    return Scope(graph, ~is_kept, members, inside, *renumber(components[members]))
