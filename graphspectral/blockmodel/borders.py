"""Keeping only the borders between groups that pay for their description, judged locally.

Groups are merged into a tree, by affinity. At each merge, the groups below it are judged on the
subgraph that they span. Over the whole graph, one strong border would pay for many false ones.
"""

from typing import NamedTuple

import numpy as np

from graphspectral.blockmodel.counts import Counts
from graphspectral.blockmodel.evidence import (
    N_SUMS,
    NODES,
    VOLUME,
    add_group,
    against_rest,
    evidence_of,
)
from graphspectral.core.arrays import Array, Csr
from graphspectral.core.numbering import renumber
from graphspectral.core.pieces import root_of
from graphspectral.core.rows import edges_of
from graphspectral.multilevel.agglomeration import agglomerate
from graphspectral.runtime.kernels import kernel, subroutine


class Verdict(NamedTuple):
    """What is left of some groups once their borders are judged."""

    owners: Array
    """The group that each is now part of, without gaps."""
    gains: Array
    """For each merge in the tree, what its border adds to the evidence of its two branches."""
    lost: float
    """The evidence, at most 0, of all the borders that were dropped."""


class _Tree(NamedTuple):
    """The branches so far. A branch, and a group, goes by the number of one of its leaves."""

    weights: Array
    """In edges; this and the next three have a row for each view."""
    inner: Array
    volumes: Array
    """Each group's weight within its branch."""
    sums: Array
    sizes: Array
    groups: Array
    """For each leaf, a parent on the way to its group."""
    branches: Array
    next_leaves: Array
    """Links each branch's leaves in a ring."""
    n_entries: Array
    evidence: Array
    stays: Array
    scratch: Array


def judge_borders(groups: Counts) -> Verdict:
    """Judge the borders between the nodes of a contracted graph."""
    level, pairs = groups.level, agglomerate(groups.level).pairs
    views, size = list(zip(groups.views, groups.units, strict=True)), level.size
    inner = np.array([view.inner_weights / unit for view, unit in views])
    tree = _Tree(
        np.array([view.graph.weights / unit for view, unit in views]),
        inner,
        inner.copy(),
        np.zeros((len(views), size, N_SUMS)),
        groups.sizes.copy(),
        np.arange(size, dtype=np.int32),
        np.arange(size, dtype=np.int32),
        np.arange(size, dtype=np.int32),
        level.graph.indptr[1:] - level.graph.indptr[:-1],
        np.zeros(size),
        np.zeros(size, bool),
        np.zeros(N_SUMS),
    )
    gains = np.zeros(len(pairs))
    lost = _climb(level.graph, tree, pairs, gains)
    return Verdict(renumber(tree.groups)[0], gains, lost)


@kernel
def _climb(graph: Csr, tree: _Tree, pairs: Array, gains: Array) -> float:
    for leaf in range(len(tree.sizes)):
        _count(tree, leaf, leaf, 1)
    lost = 0.0
    for merge in range(len(pairs)):
        host, guest = np.int64(pairs[merge, 0]), np.int64(pairs[merge, 1])
        before = tree.evidence[host] + tree.evidence[guest]
        _join(graph, tree, host, guest)
        evidence = -np.inf
        for sums in tree.sums:
            evidence = max(evidence, evidence_of(sums[host]))
        if evidence <= 0:
            lost += evidence
            evidence = _collapse(graph, tree, host)
        tree.evidence[host], gains[merge] = evidence, evidence - before
    for leaf in range(len(tree.sizes)):
        tree.groups[leaf] = root_of(tree.groups, leaf)
    return lost


@subroutine
def _count(tree: _Tree, branch: int, group: int, sign: int) -> None:
    for view in range(len(tree.sums)):
        inner, volume = tree.inner[view, group], tree.volumes[view, group]
        add_group(tree.sums[view, branch], sign, inner, volume, tree.sizes[group])


@subroutine
def _join(graph: Csr, tree: _Tree, host: int, guest: int) -> None:
    """Take in the edges between two branches, which are sought from the one that has fewer."""
    for sums in tree.sums:
        for column in range(N_SUMS):
            sums[host, column] += sums[guest, column]
    near, far = (guest, host) if tree.n_entries[guest] < tree.n_entries[host] else (host, guest)
    leaf = near
    while True:
        for edge in edges_of(graph, leaf):
            other = np.int64(graph.indices[edge])
            if root_of(tree.branches, other) == far:
                for end in (leaf, other):
                    group = root_of(tree.groups, end)
                    _count(tree, host, group, -1)
                    for view in range(len(tree.sums)):
                        tree.volumes[view, group] += tree.weights[view, edge]
                    _count(tree, host, group, 1)
        leaf = tree.next_leaves[leaf]
        if leaf == near:
            break
    rings = tree.next_leaves
    rings[host], rings[guest], tree.branches[guest] = rings[guest], rings[host], host
    tree.n_entries[host] += tree.n_entries[guest]


@subroutine
def _collapse(graph: Csr, tree: _Tree, branch: int) -> float:
    """Make one group of a branch, but for those that stand out from all the rest of it; return
    the best evidence among them, or 0.
    """
    leaf, rest, best = branch, -1, 0.0
    while True:
        if tree.groups[leaf] == leaf:
            evidence = _against_rest(tree, branch, leaf)
            tree.stays[leaf], best = evidence > 0, max(best, evidence)
        leaf = tree.next_leaves[leaf]
        if leaf == branch:
            break
    while True:
        if tree.groups[leaf] == leaf and not tree.stays[leaf]:
            _count(tree, branch, leaf, -1)
            if rest < 0:
                rest = leaf
            else:
                tree.groups[leaf] = rest
                tree.sizes[rest] += tree.sizes[leaf]
                for volumes in tree.volumes:
                    volumes[rest] += volumes[leaf]
        leaf = tree.next_leaves[leaf]
        if leaf == branch:
            break
    if rest >= 0:
        for view in range(len(tree.sums)):
            tree.inner[view, rest] = tree.volumes[view, rest]
        if best > 0:
            _subtract_borders(graph, tree, branch, rest)
        _count(tree, branch, rest, 1)
    return best


@subroutine
def _against_rest(tree: _Tree, branch: int, group: int) -> float:
    best = -np.inf
    for view, sums in enumerate(tree.sums):
        own = tree.inner[view, group], tree.volumes[view, group], tree.sizes[group]
        whole = sums[branch, VOLUME], sums[branch, NODES]
        best = max(best, against_rest(tree.scratch, *own, *whole))
    return best


@subroutine
def _subtract_borders(graph: Csr, tree: _Tree, branch: int, rest: int) -> None:
    leaf = branch
    while True:
        if root_of(tree.groups, leaf) != rest:
            for edge in edges_of(graph, leaf):
                if root_of(tree.groups, np.int64(graph.indices[edge])) == rest:
                    for view in range(len(tree.sums)):
                        tree.inner[view, rest] -= tree.weights[view, edge]
        leaf = tree.next_leaves[leaf]
        if leaf == branch:
            break
