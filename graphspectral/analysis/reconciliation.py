"""Carrying a border from one snapshot to the next, where the edges there bear it out.

A search must pay to find a border, so one near its threshold comes and goes from sample to sample.
A border that is already known costs nothing to describe, and needs only a test.
"""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from graphspectral.blockmodel.placement import place_keeping
from graphspectral.core.arrays import Array, unweighted
from graphspectral.core.numbering import indicator, renumber
from graphspectral.core.subgraphs import subgraph
from graphspectral.multilevel.coarsening import weights_between
from graphspectral.multilevel.placing import extend_labels
from graphspectral.results.lineage import carried_labels, flows_between
from graphspectral.results.partition import Partition, make_partition
from graphspectral.scores.totals import part_totals, share

_LEAST_Z = 2.5
_LEAST_KEPT_CONTRAST = 0.5


def with_borders_of(source: Partition, target: Partition) -> Partition:
    """Restore the source's communities that the target unites or scatters for no reason."""
    if any(own.graph.signed or not own.graph.n_edges for own in (source, target)):
        return target
    flows, known = flows_between(source, target), carried_labels(source, target)
    olds, news = flows.earlier[flows.is_descent], flows.later[flows.is_descent]
    graph, labels, n_labels = target.graph, target.labels.copy(), len(target)
    is_free = np.zeros(len(labels), bool)
    if (is_united := np.bincount(news)[news] > 1).any():
        pieces, is_free = _restored(source, target, known, olds[is_united], news[is_united])
        labels[is_free] = np.where(pieces >= 0, n_labels + pieces, -1)[is_free]
        n_labels += len(olds)
    if len(heirless := np.setdiff1d(source.community_labels, olds)):
        is_kept = np.isin(known, heirless[_are_cohesive(source, target, known)[heirless]])
        labels[is_kept], is_free[is_kept] = n_labels + known[is_kept], True
        n_labels += len(source)
    if not is_free.any():
        return target
    labels = renumber(extend_labels(graph.csr, labels, graph.components.labels, n_labels))[0]
    placed = place_keeping(graph, labels, is_free).labels
    return make_partition(graph, placed, target.is_stray, selection=target.selection)


def _restored(
    source: Partition, target: Partition, known: Array, olds: Array, news: Array
) -> tuple[Array, Array]:
    """Return each node's piece or -1, and mark those whose community falls into several pieces.

    A part is what an old community gave to a new one. Parts stay one piece if their border is no
    better than chance, or has lost half of its contrast.
    """
    numbers = sp.csr_array(
        (np.arange(len(olds)) + 1, (olds + 1, news)), (len(source) + 1, len(target))
    )
    parts, unions = numbers[known + 1, target.labels] - 1, indicator(news, len(target))
    seen, pairs = np.flatnonzero(parts >= 0), sp.triu(unions @ unions.T, 1)
    inside, (one, two) = subgraph(target.graph.csr, seen, constraints=target.labels), pairs.coords
    bare = unweighted(inside)
    weights, counts = (weights_between(view, parts[seen], len(olds)) for view in (inside, bare))
    before = weights_between(source.graph.csr, source.labels, len(source))

    contrasts, inner = _contrasts(weights, one, two), counts.diagonal()
    holds = contrasts * np.sqrt(counts[one, two] + (inner[one] + inner[two]) / 2) >= _LEAST_Z
    holds &= contrasts >= _LEAST_KEPT_CONTRAST * _contrasts(before, olds[one], olds[two])
    joined = sp.csr_array((pairs.data[~holds], (one[~holds], two[~holds])), pairs.shape)
    pieces = connected_components(joined, directed=False)[1]
    is_split = np.bincount(news[one], pieces[one] != pieces[two], len(target)) > 0
    return np.append(pieces, -1)[parts], is_split[target.labels]


def _are_cohesive(source: Partition, target: Partition, known: Array) -> Array:
    """Mark the source's communities that are still there, with half of their lead over chance."""

    def leads(found: Partition, labels: Array) -> tuple[Array, Array]:
        sizes, volumes, cuts = part_totals(found.graph.csr, found.graph.degrees, labels, count + 1)
        return share(volumes - cuts, volumes) - volumes / (volumes.sum() or 1), sizes

    count = len(source)
    (before, sizes), (now, left) = leads(source, source.labels), leads(target, known % (count + 1))
    return (2 * left > sizes) & (now > _LEAST_KEPT_CONTRAST * abs(before))


def _contrasts(weights: sp.csr_array, one: Array, two: Array) -> Array:
    """Return the assortativity of pairs of parts on their own: 0 if mixed, and 1 if apart."""
    between, inner = weights[one, two], weights.diagonal()
    return np.asarray(sum(share(inner[end], inner[end] + between) for end in (one, two))) - 1
