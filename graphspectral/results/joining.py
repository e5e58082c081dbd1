"""Which part of a partition each newcomer joins."""

from collections.abc import Hashable

import numpy as np
import scipy.sparse as sp

from graphspectral.attributed.profiles import Profiles
from graphspectral.blockmodel.rates import fit_rates
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import indicator
from graphspectral.multilevel.levels import Level
from graphspectral.multilevel.moves import improve
from graphspectral.multilevel.objectives import modularity_objective
from graphspectral.multilevel.placing import extend_labels
from graphspectral.results.newcomers import Arrival
from graphspectral.scores.totals import Totals, share


def joined_labels(
    graph: Graph,
    arrival: Arrival,
    labels: Array,
    totals: Totals,
    count: int,
    profiles: Profiles | None,
    feature_weight: float | None,
) -> tuple[Array, tuple[Hashable, ...]]:
    """Return labels for the grown graph, and the nodes that are still unplaced.

    The old parts have these totals, and the first `count` of them are communities.
    """
    waiting, anchors = arrival.waiting, arrival.anchors(graph.adjacency)
    labels = _placed_labels(graph, waiting, anchors, labels, totals)
    if profiles is not None and feature_weight:
        is_placed = _place_by_features(graph, waiting, labels, profiles.rows, count, feature_weight)
        anchors[is_placed], labels = 0, np.unique(labels, return_inverse=True)[1]
    return labels, arrival.unplaced(anchors)


def _placed_labels(
    graph: Graph, waiting: Array, anchors: Array, labels: Array, totals: Totals
) -> Array:
    """Each component that no old part reaches becomes a part of its own."""
    known = np.resize(labels, graph.n_nodes)
    known[waiting] = -1
    n_parts = int(known.max()) + 1
    known[waiting] = _votes(graph.adjacency[waiting], known)
    labels = extend_labels(graph.csr, known, graph.components.labels, n_parts)
    resolution = fit_rates(totals, graph.n_edges).resolution(totals) if totals.volumes.any() else 1
    objective = modularity_objective(resolution, graph.degrees.sum() or 1, keeps_parts=True)
    level = Level(graph.csr, graph.degrees, graph.degrees)
    improve(level, labels, objective, waiting[anchors >= 0].astype(np.int32))
    return labels.astype(np.int64)


def _place_by_features(
    graph: Graph, waiting: Array, labels: Array, rows: Array, count: int, weight: float
) -> Array:
    """Relabel the waiting nodes that have features, in place, and tell which those are.

    Their chances under a linear discriminant of the old nodes join their neighbours' votes.
    """
    from scipy.special import softmax

    from graphspectral.rounding.mixture import discriminant

    has_features, is_old = rows[waiting].any(axis=1), labels < count
    is_old[waiting], nodes = False, waiting[has_features]
    members = indicator(labels[is_old], count)
    old = rows[is_old]
    model = discriminant(old.T @ old, (members.T @ old).T, members.sum(axis=0))
    chances = softmax(model.scores(rows[nodes]), axis=0).T
    votes = (graph.adjacency[nodes][:, is_old] @ members).toarray()
    votes *= share(np.ones(len(nodes)), votes.sum(axis=1))[:, None]
    labels[nodes] = np.argmax(weight * chances + (1 - weight) * votes, axis=1)
    return has_features


def _votes(links: sp.csr_array, labels: Array) -> Array:
    """Return for each row the label that its links weigh most, or -1 if none has a label."""
    votes = (links @ indicator(labels + 1, labels.max() + 2))[:, 1:]
    return np.where(np.diff(votes.indptr) > 0, votes.argmax(axis=1) if votes.nnz else 0, -1)
