"""Groups within groups."""

from typing import Any

import numpy as np

from graphspectral.community.scope import scope_of
from graphspectral.community.selection import finest_communities
from graphspectral.core.arrays import Array
from graphspectral.io.convert import as_unsigned
from graphspectral.multilevel.agglomeration import Merges, agglomerate
from graphspectral.multilevel.coarsening import contract
from graphspectral.results.hierarchy import Hierarchy
from graphspectral.results.partition import make_partition
from graphspectral.runtime.errors import InputError
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import using_threads

_LEAST_STEP = 1.5


def hierarchy(graph: Any, *, rng: Seed = 0, n_jobs: int | None = None) -> Hierarchy:
    """Find the finest communities that the edges support, and merge them pair by pair.

    The next pair is the one with the most weight between them for their volumes (Bonald et al.,
    2018). A level stands out where the next merge is at least 1.5 times weaker than the last.

    >>> caves = nx.disjoint_union(nx.ring_of_cliques(3, 6), nx.ring_of_cliques(3, 6))
    >>> gs.hierarchy(caves)
    <Hierarchy: 2 levels of 2, 6 communities on 36 nodes>
    """
    graph = as_unsigned(graph, "hierarchy")
    if not graph.n_edges:
        raise InputError("a hierarchy needs a graph with edges")
    labels = graph.n_nodes + np.arange(graph.n_nodes)
    with using_threads(n_jobs):
        members, level, components, _ = scope_of(graph, graph.degrees > 0)
        labels[members] = finest_communities(level, components, generator_of(rng))
        finest = make_partition(graph, labels, graph.degrees == 0)
        groups = contract(level, finest.labels[members].astype(np.int32), finest.n_communities)
    linkage = _linkage(agglomerate(groups), groups.size)
    heights = linkage[:, 2]
    steps = np.flatnonzero(heights[1:] >= _LEAST_STEP * heights[:-1])
    counts = [*(len(heights) - steps[::-1]).tolist(), finest.n_communities]
    return Hierarchy(finest, linkage, tuple(counts))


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
