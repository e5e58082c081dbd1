"""Are the communities real? Refitting on resampled and on rewired graphs."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from graphspectral.builders.rewiring import rewire
from graphspectral.community.attributed import shared_rows, with_features, with_shared
from graphspectral.community.communities import communities
from graphspectral.community.damping import telling_view
from graphspectral.community.validation import Significance
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import overlaps
from graphspectral.cuts.partition import partition
from graphspectral.io.assembly import Description, graph_from_edges
from graphspectral.io.convert import as_unsigned
from graphspectral.results.labels import labelled_graph
from graphspectral.results.partition import Partition
from graphspectral.runtime.errors import check_count, check_number
from graphspectral.runtime.progress import progress
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import in_parallel, n_threads, using_threads
from graphspectral.scores.totals import are_fragments, part_totals

if TYPE_CHECKING:
    import pandas as pd


def stability(
    graph: Any,
    found: Any,
    *,
    n_samples: int = 20,
    keep: float = 0.8,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> "pd.Series":
    """Score each community from 0 to 1 by how well it survives the loss of random edges.

    Each sample keeps an edge with probability `keep`, and is divided again into as many
    communities. The score is the mean, over the samples, of the community's highest Jaccard
    similarity `|A ∩ B| / |A ∪ B|` to a new one (Hennig, 2007).

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    found : partition-like
        The communities, in any form that the scores take.
    n_samples : int
        The number of samples.
    keep : float
        The chance that an edge is in a sample.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    pandas.Series

    Examples
    --------
    >>> graph = nx.ring_of_cliques(3, 8)
    >>> gs.stability(graph, gs.communities(graph)).tolist()
    [1.0, 1.0, 1.0]
    """
    import pandas as pd

    graph, keep = as_unsigned(graph, "stability"), check_number("keep", keep, 0, 1)
    graph, values = labelled_graph(graph, found)
    labels, n_parts = values.codes.astype(np.int64), len(values.categories)
    edges, k = sp.triu(graph.adjacency, format="coo"), _count_within_components(graph, labels)
    profiles = None
    if isinstance(found, Partition) and found.profiles:
        profiles = found.profiles.carried(graph.nodes, found.nodes)

    def similarities(rng: np.random.Generator) -> Array:
        kept = rng.random(edges.nnz) < keep
        sample = _graph(graph, edges.row[kept], edges.col[kept], edges.data[kept])
        sample = replace(sample, from_vectors=graph.from_vectors)
        if isinstance(found, Partition) and found.kind == "parts":
            again = partition(sample, found.n_communities, rng=rng).labels
        elif profiles:
            again = with_features(sample, profiles, found.n_communities, 1, rng).labels
        else:
            resolution = found.resolution if isinstance(found, Partition) else None
            again = _refit(sample, k, resolution, rng).labels
        linked = sample.degrees > 0  # a node that lost every edge says nothing
        return _best_jaccard(labels[linked], again[linked], n_parts)

    scores = _repeat(similarities, check_count("n_samples", n_samples), rng, n_jobs).mean(axis=0)
    table = pd.Series(scores, values.categories.rename("community"), name="stability")
    return table.iloc[: found.n_communities] if isinstance(found, Partition) else table


def significance(
    graph: Any, found: Any, *, n_samples: int = 24, rng: Seed = 0, n_jobs: int | None = None
) -> Significance:
    """Set a partition's modularity against the best with as many communities on rewired graphs.

    Rewiring keeps each node's number of edges, and each edge its weight. Even random graphs have
    partitions of high modularity, so only a lead over them shows structure. If features took part
    in finding the communities, each rewired graph is divided with the same ones. If a few heavy
    edges drown out the rest, and only damped weights support the partition, those are tested.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    found : partition-like
        The communities, in any form that the scores take.
    n_samples : int
        The number of rewired graphs. No p-value is below 1 / (1 + that).
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Significance

    Examples
    --------
    >>> graph = nx.les_miserables_graph()
    >>> gs.significance(graph, gs.communities(graph)).z_score > 1
    True
    """
    graph, values = labelled_graph(as_unsigned(graph, "significance"), found)
    graph = telling_view(graph, labels := values.codes)
    edges, k = sp.triu(graph.adjacency, format="coo"), _count_within_components(graph, labels)
    rows = None
    if isinstance(found, Partition) and found.profiles and found.feature_weight:
        profiles = found.profiles.carried(graph.nodes, found.nodes)
        with using_threads(n_jobs):
            rows = shared_rows(graph, profiles, generator_of(rng))

    def best_modularity(rng: np.random.Generator) -> float:
        rewired = _graph(graph, *rewire(edges.row, edges.col, rng), edges.data)
        if rows is not None and rows.shape[1]:
            return with_shared(rewired, rows, found.n_communities, 1, rng).modularity
        return _refit(rewired, k, 1.0, rng).modularity

    rewired = _repeat(best_modularity, check_count("n_samples", n_samples), rng, n_jobs)
    return Significance(part_totals(graph.csr, graph.degrees, labels).modularity(), rewired)


def _best_jaccard(old: Array, new: Array, n_parts: int) -> Array:
    """Return each old part's highest similarity to a new one."""
    (olds, news, shared), best = overlaps(old, new), np.zeros(n_parts)
    unions = np.bincount(old)[olds] + np.bincount(new)[news] - shared
    np.maximum.at(best, olds, shared / unions)
    return best


def _count_within_components(graph: Graph, labels: Array) -> int:
    """Count the parts, less those that are a whole component too small to hold a community."""
    totals = part_totals(graph.csr, graph.degrees, labels)
    is_fragment = (totals.cuts == 0) & are_fragments(totals.volumes, len(totals.volumes))
    return max(1, int(np.count_nonzero(~is_fragment)))


def _refit(graph: Graph, k: int, resolution: float | None, rng: np.random.Generator) -> Partition:
    heaviest = np.bincount(graph.components.labels, graph.degrees).argmax()
    objective: Any = "likelihood" if resolution is None else "modularity"
    k = min(k, int(graph.components.sizes[heaviest]))
    return communities(graph, k, objective=objective, resolution=resolution, rng=rng)


def _graph(like: Graph, sources: Array, targets: Array, weights: Array) -> Graph:
    return graph_from_edges(Description(like.nodes), sources, targets, weights, undirected=True)


def _repeat(
    trial: Callable[[np.random.Generator], Any], count: int, rng: Seed, n_jobs: int | None
) -> Array:
    generators, results = generator_of(rng).spawn(count), list[Any]()
    with using_threads(n_jobs), progress("refitting") as report:
        for first in range(0, count, n_threads()):
            results += in_parallel(trial, generators[first : first + n_threads()])
            report(len(results) / count)
    return np.array(results)
