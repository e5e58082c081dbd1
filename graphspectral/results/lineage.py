"""Which communities of one snapshot descend from which of the one before."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.names import rows_among
from graphspectral.core.numbering import overlaps
from graphspectral.results.partition import Partition

_LEAST_SHARE = 1 / 3  # of all a community's members, beside a majority of those seen both times
_LEAST_MUTUAL_SHARE, _LEAST_MUTUAL_REMNANT = 0.3, 0.15


class Flows(NamedTuple):
    """The pairs of an earlier and a later community that share members, the most first."""

    earlier: Array
    later: Array
    counts: Array
    is_descent: Array


def carried_labels(source: Partition, target: Partition) -> Array:
    """Return for each node of the target its community in the source, or -1 if either has none."""
    rows = rows_among(target.nodes, source.nodes)
    if not len(source.nodes):
        return rows
    return np.where(
        (rows >= 0) & ~source.is_stray[rows] & ~target.is_stray, source.labels[rows], -1
    )


def flows_between(earlier: Partition, later: Partition) -> Flows:
    """A flow is a descent if it is most of either community. Where labels are noisy or members come
    and go, it is enough that each community is the other's best match.
    """
    olds, news, counts = overlaps(carried_labels(earlier, later), later.labels)
    is_most, is_mutual = np.zeros(len(counts), bool), np.ones(len(counts), bool)
    for labels, found in (olds, earlier), (news, later):
        of_seen, of_all = counts / np.bincount(labels, counts)[labels], counts / found.sizes[labels]
        is_most |= (of_seen > 0.5) & (of_all >= _LEAST_SHARE)
        is_best = np.isin(np.arange(len(counts)), np.unique(labels, return_index=True)[1])
        is_mutual &= is_best & (of_seen >= _LEAST_MUTUAL_SHARE) & (of_all >= _LEAST_MUTUAL_REMNANT)
    return Flows(olds, news, counts, is_most | is_mutual)
