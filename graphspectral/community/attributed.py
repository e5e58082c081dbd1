"""Communities of a graph whose nodes have features: clusters of the smoothed features."""

from copy import deepcopy
from dataclasses import replace

import numpy as np

from graphspectral.attributed.posterior import Evidence
from graphspectral.attributed.profiles import Profiles
from graphspectral.attributed.smoothing import Walk, principal_components, shared_directions
from graphspectral.blockmodel.placement import Placement
from graphspectral.community.routes import with_any_k, with_k
from graphspectral.community.spectral_start import Recipe
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.linalg.tall import times
from graphspectral.multilevel.merging import fill_up
from graphspectral.results.partition import Partition, make_partition
from graphspectral.rounding.kmeans import find_centres, nearest_centres
from graphspectral.rounding.mixture import mixture_labels
from graphspectral.rounding.rotation import row_scales, unit_rows
from graphspectral.runtime.errors import check_count
from graphspectral.runtime.memory import check_fits
from graphspectral.scores.totals import part_totals

_LEAST_DIMENSIONS = 32
_COUNTS = 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 27, 36, 48, 64
# With fewer directions than this, features may be too coarse to tell the communities apart.
_ENOUGH_DIRECTIONS = 5
_MOST_COMMUNITIES = 256  # beliefs are dense, and features have too few directions for more
_N_LIKELY = 4
_MOST_JUDGED = 20_000


def with_features(
    graph: Graph, profiles: Profiles, k: int | None, n_init: int, rng: np.random.Generator
) -> Partition:
    """Divide a graph by its edges, and by as much of the features as neighbours share."""
    found = with_shared(graph, shared_rows(graph, profiles, deepcopy(rng)), k, n_init, rng)
    return replace(found, profiles=profiles)


def shared_rows(graph: Graph, profiles: Profiles, rng: np.random.Generator) -> Array:
    """Return that part of the features."""
    return times(profiles.rows, shared_directions(graph, profiles.rows, rng))


def with_shared(
    graph: Graph, rows: Array, k: int | None, n_init: int, rng: np.random.Generator
) -> Partition:
    """Start from the features, from the edges and from both, and keep what explains most."""
    alone = None
    n_directions, can_hold_k = rows.shape[1], (k or 0) <= graph.components.sizes.max()
    if not n_directions or (
        graph.n_edges and can_hold_k and (k or n_directions < _ENOUGH_DIRECTIONS)
    ):
        alone = with_k(graph, k, Recipe(None), rng) if k else with_any_k(graph, None, rng)
        if not n_directions or alone.n_communities > _MOST_COMMUNITIES:
            return replace(alone, feature_weight=0.0)
    walk, is_known, selection = Walk(graph, 1), _reaches_features(graph, rows), None
    points = _points([walk.smoothed(rows)], k or 0)
    if k is None:
        k, selection = _chosen_count(graph, points, is_known, rng), "silhouette and modularity"
        # Few directions can hide communities, and can vouch for only one more than their number.
        if (
            alone is not None
            and alone.n_communities > 1
            and not alone.n_communities < k <= n_directions + 1
        ):
            k, selection = alone.n_communities, alone.selection
        else:
            alone = None
    check_fits(40 * k * graph.n_nodes, f"{k:,} communities by features", "ask for fewer")
    starts = []
    if alone is not None:
        members = np.eye(k + 1, k, dtype=np.float32)[np.minimum(alone.labels, k)]
        is_known |= ~alone.is_stray
        both = _points([points, walk.smoothed(members)], k)
        starts = [members, _clustered(both, is_known, k, n_init, rng)]
    starts.append(_clustered(points, is_known, k, n_init, rng))
    best = max(map(Evidence(graph, rows).settle, starts), key=lambda found: found.merit)
    found = _partition(graph, best.chances, is_known, k)
    return replace(found, selection=selection, feature_weight=best.feature_weight)


def _points(blocks: list[Array], k: int) -> Array:
    scaled = [(block, row_scales(block)) for block in blocks]
    return unit_rows(principal_components(scaled, max(_LEAST_DIMENSIONS, 2 * k)))


def _reaches_features(graph: Graph, rows: Array) -> Array:
    """Mark the nodes of the components in which any node has features."""
    components = graph.components.labels
    return np.bincount(components, rows.any(axis=1))[components] > 0


def _clustered(
    points: Array, is_known: Array, k: int, n_init: int, rng: np.random.Generator
) -> Array:
    """Return a column of zeros and ones for each cluster of the known points."""
    check_count("k", k, int(is_known.sum()), "no more nodes have features, or reach one that does")
    labels = np.full(len(points), k)
    labels[is_known] = mixture_labels(
        points if is_known.all() else points[is_known], k, n_init, rng
    )
    return np.eye(k + 1, k, dtype=np.float32)[labels]


def _partition(graph: Graph, chances: Array, is_known: Array, k: int) -> Partition:
    """Give the known nodes their likeliest of k labels; the other components are strays."""
    labels, chances = k + graph.components.labels.astype(np.int64), chances[is_known]
    used, labels[is_known] = np.unique(chances.argmax(axis=1), return_inverse=True)
    if len(used) < k:  # the data support fewer, so the most doubtful nodes stand alone
        labels[is_known] = fill_up(labels[is_known], k, -chances.max(axis=1))
        return make_partition(graph, labels, ~is_known)
    top = np.argpartition(-chances, min(k, _N_LIKELY) - 1, axis=1)[:, :_N_LIKELY]
    likely = np.full((len(labels), top.shape[1]), -1, np.int32)
    shares = np.zeros(likely.shape, np.float32)
    likely[:, 0], shares[:, 0] = labels, 1
    likely[is_known], shares[is_known] = top, np.take_along_axis(chances, top, 1)
    return make_partition(graph, labels, ~is_known, Placement(labels, likely, shares))


def _chosen_count(graph: Graph, points: Array, is_known: Array, rng: np.random.Generator) -> int:
    """Return the number of clusters that stand apart best, both as points and in the graph."""
    known = points[is_known]
    sample, merits = known[:: 1 + len(known) // _MOST_JUDGED], {1: 0.0}
    for count in (count for count in _COUNTS if 3 * count <= len(known)):
        centres = find_centres(known, count, 2, rng)
        squares = 1 - 2 * sample @ centres.T + np.sum(centres * centres, axis=1)
        own, next_best = np.sqrt(np.maximum(np.partition(squares, 1, axis=1)[:, :2], 1e-12)).T
        totals = part_totals(graph.csr, graph.degrees, nearest_centres(points, centres))
        merits[count] = float(np.mean(1 - own / next_best)) + totals.modularity()
    return max(merits, key=merits.__getitem__)
