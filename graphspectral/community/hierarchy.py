"""Groups within groups."""

from dataclasses import replace
from typing import Any

import numpy as np

from graphspectral.blockmodel.evidence import evidence
from graphspectral.blockmodel.placement import place_freely
from graphspectral.community.choosing import choose_communities
from graphspectral.community.scope import scope_of, sizeable_components
from graphspectral.community.search import propose
from graphspectral.community.subdivision import split_fully
from graphspectral.core.arrays import Array
from graphspectral.io.convert import as_unsigned
from graphspectral.multilevel.agglomeration import Merges, agglomerate
from graphspectral.results.hierarchy import Hierarchy
from graphspectral.results.partition import make_partition
from graphspectral.runtime.errors import InputError
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import using_threads

_LEAST_STEP = 1.5


def hierarchy(graph: Any, *, rng: Seed = 0, n_jobs: int | None = None) -> Hierarchy:
    """Find the finest communities that the edges support, and merge them pair by pair.

    The next pair is the one with the most weight between them for their volumes (Bonald et al.,
    2018). A level stands out where the next merge is at least 1.5 times weaker than the last,
    and its communities pay for their description.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Hierarchy

    Examples
    --------
    >>> caves = nx.disjoint_union(nx.ring_of_cliques(3, 6), nx.ring_of_cliques(3, 6))
    >>> gs.hierarchy(caves)
    <Hierarchy: 2 levels of 2, 6 communities on 36 nodes>
    """
    graph = as_unsigned(graph, "hierarchy")
    if not graph.n_edges:
        raise InputError("a hierarchy needs a graph with edges")
    generator = generator_of(rng)
    with using_threads(n_jobs, graph.n_edges):
        scope = scope_of(graph, sizeable_components(graph))
        chosen = choose_communities(scope, propose(scope.counts, generator), generator)
        labels = split_fully(scope.counts, chosen.labels[scope.members], generator)
        finest = replace(chosen, selection=None, evidence=None)
        if labels.max() + 1 > chosen.n_communities:
            placement = place_freely(graph, scope.on_graph(labels))
            finest = make_partition(graph, placement.labels, scope.is_stray, placement)
        groups = scope.counts.contracted(finest.labels[scope.members])
        merges, n_leaves = agglomerate(groups.level), finest.n_communities
        linkage = _linkage(merges, n_leaves)
        steps = np.flatnonzero(linkage[1:, 2] >= _LEAST_STEP * linkage[:-1, 2]) + 1
        counts = [
            n_leaves - step
            for step in steps[::-1].tolist()
            if evidence(groups.contracted(merges.labels(n_leaves, step))) > 0
        ]
    return Hierarchy(finest, linkage, (*counts, n_leaves))


def _linkage(merges: Merges, n_leaves: int) -> Array:
    """Return SciPy's form of the merges. Components join last, at twice the greatest height."""
    heights = np.maximum.accumulate(1 / merges.ratings).tolist()
    root, *others = np.setdiff1d(np.arange(n_leaves), merges.pairs[:, 1]).tolist()
    pairs = merges.pairs.tolist() + [[root, other] for other in others]
    heights += [2 * max(heights, default=1)] * len(others)
    clusters, sizes, rows = list(range(n_leaves)), [1] * n_leaves, []
    for merged, ((host, guest), height) in enumerate(zip(pairs, heights, strict=True), n_leaves):
        sizes[host] += sizes[guest]
        rows.append((clusters[host], clusters[guest], height, sizes[host]))
        clusters[host] = merged
    return np.array(rows, float).reshape(-1, 4)
