"""Communities of a graph that has changed, starting from the earlier ones."""

from dataclasses import replace

import numpy as np

from graphspectral.blockmodel.placement import place_keeping
from graphspectral.blockmodel.rates import fitted_objective
from graphspectral.community.camps import choose_camps
from graphspectral.community.choosing import choose_communities
from graphspectral.community.fitting import polished
from graphspectral.community.modular import climb_modularity
from graphspectral.community.routes import with_any_k, with_k
from graphspectral.community.scope import Scope, scope_of, sizeable_components
from graphspectral.community.search import propose
from graphspectral.community.spectral_start import Recipe
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.names import rows_among
from graphspectral.core.numbering import overlaps, renumber
from graphspectral.core.pieces import connected_pieces
from graphspectral.multilevel.batches import visiting_order
from graphspectral.multilevel.coarsening import contract
from graphspectral.multilevel.grouping import of_groups, overlay
from graphspectral.multilevel.merging import exactly_k
from graphspectral.multilevel.moves import improve
from graphspectral.multilevel.objectives import Objective, modularity_objective
from graphspectral.multilevel.placing import extend_labels
from graphspectral.results.lineage import carried_labels
from graphspectral.results.partition import Partition, make_partition
from graphspectral.runtime.errors import InputError
from graphspectral.scores.totals import outward_weights

# A community is searched again, node by node, once for each such share of it that changes. Until
# then it moves as a whole, which is what makes a warm start quick.
_CHANGE_PER_SEARCH = 0.1


def follow(
    graph: Graph,
    earlier: Partition,
    k: int | None,
    resolution: float | None,
    rng: np.random.Generator,
) -> Partition:
    """Carry the labels over by name, search from there, and give the survivors their old numbers.

    The number of communities is chosen again if it was chosen before, and otherwise stays.
    """
    if not isinstance(earlier, Partition):
        raise InputError("start must be a Partition")
    resolution = earlier.resolution if resolution is None else resolution
    rows = rows_among(graph.nodes, earlier.nodes)
    is_member = (rows >= 0) & ~earlier.is_stray[rows] & (graph.degrees > 0)
    if not is_member.any():
        raise InputError("no node with an edge is in a community of `start`; do the names match?")
    known, components = np.where(is_member, earlier.labels[rows], -1), graph.components.labels
    if k is None and earlier.selection is None:
        k = earlier.n_communities
    scope = scope_of(graph, sizeable_components(graph) if k is None else _homes(known, components))
    if graph.from_vectors or (k is not None and not _can_keep_k(scope, earlier, k)):
        cold = (
            with_k(graph, k, Recipe(resolution), rng) if k else with_any_k(graph, resolution, rng)
        )
        return cold.renumbered(_inherited_numbers(cold, known))
    labels = extend_labels(graph.csr, known, components, known.max() + 1)
    # An edge that moves to another community can leave all degrees as they were.
    cuts = outward_weights(earlier.graph.csr, earlier.labels)
    changes = np.maximum(
        abs(graph.degrees - is_member * earlier.graph.degrees[rows]),
        abs(outward_weights(graph.csr, labels) - is_member * cuts[rows]),
    )
    labels = renumber(overlay([labels[scope.members], scope.components]))[0]
    owners = _movable_groups(scope, labels, changes[scope.members], rng)
    is_free = changes > 0
    is_free[scope.members] |= np.bincount(owners)[owners] == 1
    if k is None:
        found = _with_any_k(scope, labels, owners, is_free, resolution, rng)
        found = replace(found, selection=found.selection or earlier.selection)
    else:
        found = _with_k(scope, labels, owners, is_free, k, resolution, rng)
    return found.renumbered(_inherited_numbers(found, known))


def numbered_like(found: Partition, earlier: Partition) -> Partition:
    """Give communities that were found afresh the numbers of the earlier ones that they match."""
    if not isinstance(earlier, Partition):
        raise InputError("start must be a Partition")
    known = carried_labels(earlier, found)
    if known.max() < 0:
        raise InputError("no node is in a community of `start`; do the names match?")
    return found.renumbered(_inherited_numbers(found, known))


def _can_keep_k(scope: Scope, earlier: Partition, k: int) -> bool:
    """A stray that is larger than any before may deserve one of the k communities."""
    components = scope.graph.components
    is_sizeable = sizeable_components(scope.graph)[components.labels]
    largest = np.bincount(components.labels[scope.is_stray & is_sizeable]).max(initial=0)
    before = np.bincount(earlier.labels[earlier.is_stray]).max(initial=0)
    return k == earlier.n_communities and k <= scope.level.size and bool(largest <= before)


def _homes(known: Array, components: Array) -> Array:
    """Mark each component that holds the most nodes of some community."""
    labels, holders, _ = overlaps(known, components)
    homes = holders[np.unique(labels, return_index=True)[1]]
    return np.bincount(homes, minlength=components.max() + 1) > 0


def _movable_groups(scope: Scope, labels: Array, changes: Array, rng: np.random.Generator) -> Array:
    """Break some communities into their nodes, each with a chance that grows with its changes."""
    volumes = np.bincount(labels, scope.level.volumes)
    # The graph joins the seed, or a series of calls with one seed would never reach some of them.
    state = scope.level.graph.indptr.sum() + scope.level.graph.indices[::7].sum(dtype=np.int64)
    draws = np.random.default_rng([rng.integers(2**62), state]).random(len(volumes))
    is_broken = np.bincount(labels, changes) > _CHANGE_PER_SEARCH * volumes * draws
    return renumber(np.where(is_broken[labels], len(volumes) + np.arange(len(labels)), labels))[0]


def _with_any_k(
    scope: Scope,
    labels: Array,
    owners: Array,
    is_free: Array,
    resolution: float | None,
    rng: np.random.Generator,
) -> Partition:
    level = scope.level
    if scope.graph.signed:
        labels = choose_camps(level, rng, labels)
    elif resolution is None:
        return choose_communities(scope, propose(scope.counts, rng, labels, owners), rng, is_free)
    else:
        labels = connected_pieces(level.graph, climb_modularity(level, resolution, rng, labels))
    return make_partition(
        scope.graph, scope.on_graph(labels), scope.is_stray, resolution=resolution
    )


def _with_k(
    scope: Scope,
    labels: Array,
    owners: Array,
    is_free: Array,
    k: int,
    resolution: float | None,
    rng: np.random.Generator,
) -> Partition:
    graph, level, objective = scope.graph, scope.level, None
    if graph.signed or resolution is not None:
        objective = modularity_objective(resolution or 0, graph.degrees.sum(), keeps_parts=True)
    if labels.max() + 1 < k:
        owners = np.arange(level.size, dtype=np.int32)
    coarse = contract(level, owners, int(owners.max()) + 1)

    def goal(labels: Array) -> Objective:
        return objective or fitted_objective(coarse, labels, level.n_edges)

    labels = exactly_k(coarse, of_groups(labels, owners, coarse.size), None, k, objective)
    labels = polished(coarse, labels, goal, rng)[owners]
    if objective:
        improve(level, labels, objective, visiting_order(level.size, rng))
        return make_partition(graph, scope.on_graph(labels), scope.is_stray, resolution=resolution)
    placed = place_keeping(graph, scope.on_graph(labels), is_free).labels
    return make_partition(graph, placed, scope.is_stray)


def _inherited_numbers(found: Partition, known: Array) -> Array:
    """Give each community the number of the earlier one that it shares most nodes with, if that is
    still free and in range. The others take the numbers that are left, and strays keep theirs.
    """
    count, numbers = found.n_communities, np.arange(len(found))
    heirs: dict[int, int] = {}
    taken = set()
    for old, new in np.column_stack(overlaps(known, found.labels)[:2]).tolist():
        if new < count and new not in heirs and old not in taken:
            heirs[new] = old
            taken.add(old)
    free = (number for number in range(count) if number not in taken)
    numbers[:count] = [
        heirs[new] if heirs.get(new, count) < count else next(free) for new in range(count)
    ]
    return numbers
