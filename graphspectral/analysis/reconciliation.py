"""Carrying a border from one snapshot to the next, where the edges there bear it out.

A search must pay to find a border, so one near its threshold comes and goes from sample to sample.
A border that is already known costs nothing to describe, and needs only a test.
"""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from graphspectral.blockmodel.placement import place_keeping
from graphspectral.core.arrays import Array
from graphspectral.core.numbering import indicator, renumber, rows_by_label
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
    before = _between(source.graph.adjacency, source.labels, len(source))
    members, is_free = rows_by_label(target.labels, len(target)), np.zeros(len(labels), bool)
    for union in np.flatnonzero(np.bincount(news) > 1).tolist():
        parts, rows = np.sort(olds[news == union]), members[union]
        seen = rows[np.isin(known[rows], parts)]
        own, adjacency = np.searchsorted(parts, known[seen]), graph.adjacency[seen][:, seen]
        count, pieces = _pieces(before[parts][:, parts].toarray(), adjacency, own)
        if count > 1:
            labels[rows], is_free[rows] = -1, True
            labels[seen] = np.where(pieces[own] > 0, n_labels + pieces[own] - 1, union)
            n_labels += count - 1
    if len(heirless := np.setdiff1d(source.community_labels, olds)):
        is_kept = np.isin(known, heirless[_are_cohesive(source, target, known)[heirless]])
        labels[is_kept], is_free[is_kept] = n_labels + known[is_kept], True
        n_labels += len(source)
    if not is_free.any():
        return target
    labels = renumber(extend_labels(graph.csr, labels, graph.components.labels, n_labels))[0]
    placed = place_keeping(graph, labels, is_free).labels
    return make_partition(graph, placed, target.is_stray, selection=target.selection)


def _pieces(before: Array, adjacency: sp.csr_array, own: Array) -> tuple[int, Array]:
    """Join the parts whose border is no better than chance, or has lost half of its contrast."""
    contrasts = _contrasts(_between(adjacency, own, len(before)).toarray())
    counts = _between(sp.csr_array(adjacency > 0, dtype=float), own, len(before)).toarray()
    n_edges = counts + (counts.diagonal() + counts.diagonal()[:, None]) / 2
    holds = contrasts * np.sqrt(n_edges) >= _LEAST_Z
    holds &= contrasts >= _LEAST_KEPT_CONTRAST * _contrasts(before)
    return connected_components(~holds, directed=False)


def _are_cohesive(source: Partition, target: Partition, known: Array) -> Array:
    """Mark the source's communities that are still there, with half of their lead over chance."""

    def leads(found: Partition, labels: Array) -> tuple[Array, Array]:
        sizes, volumes, cuts = part_totals(found.graph.csr, found.graph.degrees, labels, count + 1)
        return share(volumes - cuts, volumes) - volumes / (volumes.sum() or 1), sizes

    count = len(source)
    (before, sizes), (now, left) = leads(source, source.labels), leads(target, known % (count + 1))
    return (2 * left > sizes) & (now > _LEAST_KEPT_CONTRAST * abs(before))


def _between(adjacency: sp.csr_array, labels: Array, count: int) -> sp.csr_array:
    members = indicator(labels, count)
    return sp.csr_array(members.T @ (adjacency @ members))


def _contrasts(weights: Array) -> Array:
    """Return the assortativity of each pair of parts on its own: 0 if mixed, and 1 if apart."""
    volumes = weights + weights.diagonal()[:, None]
    shares = np.divide(weights, volumes, out=np.ones_like(weights), where=volumes > 0)
    return np.asarray(1 - shares - shares.T)
