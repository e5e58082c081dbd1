"""Communities within communities, which modularity merges only because they are small."""

from collections.abc import Callable
from functools import partial

import numpy as np

from graphspectral.blockmodel.borders import judge_borders
from graphspectral.blockmodel.counts import Counts
from graphspectral.core.arrays import Array, Csr
from graphspectral.core.numbering import renumber
from graphspectral.core.pieces import connected_pieces
from graphspectral.core.subgraphs import subgraph
from graphspectral.linalg.lanczos import second_pairs
from graphspectral.linalg.operator import REGULARIZATION
from graphspectral.multilevel.grouping import of_groups
from graphspectral.multilevel.levels import Level, level_totals
from graphspectral.multilevel.objectives import modularity_objective
from graphspectral.multilevel.refinement import refine
from graphspectral.scores.totals import share

# In radians. Where groups nest without end, as in citation graphs, the steps are smaller.
_LEAST_GAP = 0.2
_WIDE_GAP = 1 - _LEAST_GAP
_LANCZOS_STEPS = 8  # enough to place an eigenvalue well within that gap


def modular_parts(inside: Counts, labels: Array, rng: np.random.Generator) -> Array:
    """Maximize each community's own modularity, in one search. No edge may join two of them."""
    level = inside.level
    # Volumes over the root of their community's make every null model a local one.
    roots = np.sqrt(np.bincount(labels, level.volumes))[labels]
    scaled = level._replace(volumes=share(level.volumes, roots))
    return refine(scaled, np.arange(level.size), modularity_objective(1, 1), rng, is_rough=True)


def supported(counts: Counts, labels: Array) -> Array:
    """Return connected groups, without the borders that do not pay."""
    labels = connected_pieces(counts.level.graph, labels)
    return judge_borders(counts.contracted(labels)).owners[labels]


def split_fully(
    counts: Counts, labels: Array, rng: np.random.Generator, enough: float = np.inf
) -> Array:
    """Split communities, and their parts again, while a border pays and there are not `enough`."""
    labels, members = labels.copy(), np.arange(len(labels))
    while len(members) and labels.max() + 1 < enough:
        inside, own = counts.inside(members, labels), renumber(labels[members])[0]
        parts = supported(inside, modular_parts(inside, own, rng))
        labels[members] = labels.max() + 1 + parts
        labels, members = renumber(labels)[0], members[_has_sibling(own, parts)]
    return labels


def split_at_gaps(
    counts: Counts,
    labels: Array,
    graph: Csr,
    owners: Array,
    rng: np.random.Generator,
    least_gap: float = _LEAST_GAP,
) -> Array:
    """Split each community whose parts pay for their borders and have no structure left in them.

    That is an eigengap: the parts are better set apart than anything inside one of them is.
    `counts` and `labels` are those of groups of the graph's nodes, which `owners` gives.
    """

    def divide(inside: Counts, own: Array) -> Array:
        return supported(inside, modular_parts(inside, own, rng))

    return _descend(counts, labels, graph, owners, divide, least_gap)


def split_at_wide_gaps(counts: Counts, labels: Array, rng: np.random.Generator) -> Array:
    """Split where the parts are all but cut off and cannot be divided, whether they pay or not."""
    divide, nodes = partial(modular_parts, rng=rng), np.arange(len(labels))
    return _descend(counts, labels, counts.level.graph, nodes, divide, _WIDE_GAP)


def _descend(
    counts: Counts,
    labels: Array,
    graph: Csr,
    owners: Array,
    divide: Callable[[Counts, Array], Array],
    least_gap: float,
) -> Array:
    found, parts, members = labels.copy(), labels.copy(), np.arange(len(labels))
    inside = whole = counts.inside(members, labels)

    def on_nodes(is_marked: Array, values: Array) -> Array:
        spread = np.full(len(labels), -1, np.int32)
        spread[members[is_marked]] = values
        return spread.take(owners)

    def lack_gaps(is_tried: Array) -> Array:
        """Mark the communities in which one of these parts has structure left."""
        if not is_tried.any():
            return is_tried
        tried = renumber(finer[is_tried])[0]
        left = second_pairs(graph, on_nodes(is_tried, tried), REGULARIZATION, _LANCZOS_STEPS).values
        gaps = _angles(left)[tried] - _angles(apart)[own[is_tried]]
        return np.bincount(own[is_tried], gaps <= least_gap, len(apart))[own] > 0

    def reach_bottom(is_sent: Array) -> Array:
        """Mark the communities in which one of these parts splits at a wide gap."""
        if not is_sent.any():
            return is_sent
        sent, starts = np.flatnonzero(is_sent), renumber(finer[is_sent])[0]
        rows = on_nodes(is_sent, np.arange(len(sent)))
        nodes = np.flatnonzero(rows >= 0)
        below = inside.inside(sent, finer), starts, subgraph(graph, nodes), rows[nodes]
        ends = _descend(*below, divide, _WIDE_GAP)
        return np.bincount(own[sent], _has_sibling(starts, ends), len(apart))[own] > 0

    while True:
        own, earlier = renumber(labels[members])[0], renumber(parts[members])[0]
        finer = divide(inside, earlier)
        parts[members] = parts.max() + 1 + finer
        has_changed = np.bincount(own, _has_sibling(earlier, finer)) > 0
        apart = _assortativity(whole.level, own, finer) * has_changed
        # Most communities fail on their largest part alone, which spares the work on the others.
        is_largest = _in_largest_part(own, finer, inside.sizes)
        is_promising = (apart > np.sin(least_gap))[own]
        is_promising &= ~lack_gaps(is_promising & is_largest)
        is_split = is_promising & ~lack_gaps(is_promising & ~is_largest)
        found[members[is_split]] = parts[members[is_split]]
        # Parts that are all but cut off may be many small groups each, so they are divided again.
        # The bottom of any nest is cliques, though, so from here on the gap must be wide.
        is_open, least_gap = ~is_split & (apart > _WIDE_GAP)[own], _WIDE_GAP
        is_promising |= reach_bottom(is_open & is_largest & ~is_promising)
        members = members[is_open & is_promising]
        if not len(members):
            return renumber(found)[0]
        inside, whole = counts.inside(members, parts), counts.inside(members, labels)


def _in_largest_part(labels: Array, parts: Array, sizes: Array) -> Array:
    by_size = np.argsort(np.bincount(parts, sizes), kind="stable")
    wholes = of_groups(labels, parts, len(by_size))
    return of_groups(by_size, wholes[by_size], len(by_size)).take(labels) == parts


def _angles(eigenvalues: Array) -> Array:
    """On this scale the eigenvalues of a chain of groups are evenly spaced."""
    return np.arccos(eigenvalues.clip(0, 1))


def _has_sibling(labels: Array, parts: Array) -> Array:
    return np.bincount(of_groups(labels, parts, parts.max() + 1))[labels] > 1


def _assortativity(level: Level, labels: Array, parts: Array) -> Array:
    """Return each community's modularity over the most that parts of those volumes could have.

    It is a mean of the eigenvalues that set the parts apart.
    """
    _, volumes, cuts = level_totals(level, parts)
    owners = of_groups(labels, parts, len(volumes))
    totals = np.bincount(owners, volumes)
    expected = totals * (1 - np.bincount(owners, share(volumes, totals[owners]) ** 2))
    return np.where(expected > 0, 1 - share(np.bincount(owners, cuts), expected), 0)
