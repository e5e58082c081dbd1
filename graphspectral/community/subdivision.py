"""Communities within communities, which modularity merges only because they are small."""

from collections.abc import Callable
from functools import partial

import numpy as np

from graphspectral.blockmodel.borders import judge_borders
from graphspectral.blockmodel.counts import Counts
from graphspectral.core.arrays import Array, Csr
from graphspectral.core.components import find_components
from graphspectral.core.numbering import renumber
from graphspectral.linalg.lanczos import BlockLanczos
from graphspectral.linalg.operator import REGULARIZATION
from graphspectral.multilevel.coarsening import Level, level_totals
from graphspectral.multilevel.grouping import of_groups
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
    return refine(scaled, np.arange(level.size), modularity_objective(1, 1), rng)


def supported(counts: Counts, labels: Array) -> Array:
    """Return connected groups, without the borders that do not pay."""
    labels = find_components(counts.level.graph, labels).labels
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
    counts: Counts, labels: Array, graph: Csr, owners: Array, rng: np.random.Generator
) -> Array:
    """Split each community whose parts pay for their borders and have no structure left in them.

    That is an eigengap: the parts are better set apart than anything inside one of them is.
    `counts` and `labels` are those of groups of the graph's nodes, which `owners` gives.
    """

    def divide(inside: Counts, own: Array) -> Array:
        return supported(inside, modular_parts(inside, own, rng))

    return _descend(counts, labels, graph, owners, divide, _LEAST_GAP)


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
    while True:
        own, earlier = renumber(labels[members])[0], renumber(parts[members])[0]
        finer = divide(inside, earlier)
        parts[members] = parts.max() + 1 + finer
        has_changed = np.bincount(own, _has_sibling(earlier, finer)) > 0
        apart = _assortativity(whole.level, own, finer) * has_changed
        is_split, sizes = (apart > np.sin(least_gap))[own], np.bincount(finer, inside.sizes)
        by_size = np.argsort(sizes, kind="stable")
        largest = of_groups(by_size, of_groups(own, finer, len(sizes))[by_size], len(apart))
        # Most communities fail on their largest part alone, which spares solving for the others.
        for is_tried in (finer == largest[own], finer != largest[own]):
            if (is_tried := is_tried & is_split).any():
                blocks = np.full(len(labels), -1)
                blocks[members[is_tried]] = tried = renumber(finer[is_tried])[0]
                left = BlockLanczos(graph, blocks[owners], REGULARIZATION, _LANCZOS_STEPS).values()
                gaps = _angles(left)[tried] - _angles(apart)[own[is_tried]]
                is_split &= np.bincount(own[is_tried], gaps <= least_gap, len(apart))[own] == 0
        found[members[is_split]] = parts[members[is_split]]
        # Parts that are all but cut off may be many small groups each, so they are divided again.
        # The bottom of any nest is cliques, though, so from here on the gap must be wide.
        members, least_gap = members[~is_split & (apart > _WIDE_GAP)[own]], _WIDE_GAP
        if not len(members):
            return renumber(found)[0]
        inside, whole = counts.inside(members, parts), counts.inside(members, labels)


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
