"""The community around a few nodes, found without looking at the rest of the graph."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from graphspectral.core.arrays import Array, Csr
from graphspectral.core.graph import Graph
from graphspectral.core.names import locate, take
from graphspectral.core.rows import edges_of
from graphspectral.core.subgraphs import subgraph
from graphspectral.io.convert import as_unsigned
from graphspectral.rounding.sweep import sweep_profile
from graphspectral.runtime.errors import InputError, check_number, counted, listing
from graphspectral.runtime.kernels import kernel
from graphspectral.scores.totals import share

_TOUCHED, _LEAST_LIMIT = 1e-300, 1e-200  # a mere touch must never call for a push
_CLEAR = 0.5  # the share of what chance would cut
_RISE = 1.3  # one hub from outside can raise a cut by less, in the middle of a community


class LocalCommunity(frozenset[Hashable]):
    """A set of nodes with its `conductance`, from `local_community`.

    >>> gs.local_community(nx.barbell_graph(5, 0), [0])
    <LocalCommunity: 5 nodes, conductance 0.0476: 0, 1, 2, 3, 4>
    """

    conductance: float

    def __repr__(self) -> str:
        size = counted(len(self), "node")
        return f"<LocalCommunity: {size}, conductance {self.conductance:.3g}: {listing(self)}>"


class _Scratch(NamedTuple):
    """Arrays as long as the graph, which each search leaves as it found them."""

    masses: Array
    """For each node its residual, its rank and its degree, side by side in cache."""
    positions: Array
    touched: Array
    ring: Array
    volume: float


_spare: WeakKeyDictionary[Graph, list[_Scratch]] = WeakKeyDictionary()


def local_community(
    graph: Any, seeds: Iterable[Hashable], *, alpha: float = 0.1, epsilon: float = 1e-5
) -> LocalCommunity:
    """Return the nearest clear community around the seeds, along their personalized PageRank.

    Nodes join in order of PageRank over degree, from the push method of Andersen, Chung and Lang
    (2006). The community ends at the first clear dip in the normalized cut, or else at its least.
    At most 1 / (alpha · epsilon) edges are visited, whatever the graph's size.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes. Convert it once for many calls.
    seeds : iterable of nodes
        The nodes to start from, or one node.
    alpha : float
        The chance that the lazy walk restarts.
    epsilon : float
        A node passes its residual on while that exceeds this, for each edge of mean weight. Lower
        it to reach larger communities.

    Returns
    -------
    LocalCommunity

    Examples
    --------
    >>> sorted(gs.local_community(nx.barbell_graph(4, 0), [6]))
    [4, 5, 6, 7]
    """
    graph = as_unsigned(graph, "local_community")
    alpha = check_number("alpha", alpha, 1e-4, 1)
    epsilon = check_number("epsilon", epsilon, 1e-12, 1)
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        seeds = [seeds]
    starts = locate(dict.fromkeys(seeds), graph.positions)
    if not len(starts):
        raise InputError("seeds must name at least one node")
    members, conductance = starts, 0.0
    if graph.degrees[starts].any():
        members, conductance = _search(graph, starts, alpha, epsilon)
    found = LocalCommunity(take(graph.nodes, members))
    found.conductance = conductance
    return found


def _search(graph: Graph, starts: Array, alpha: float, epsilon: float) -> tuple[Array, float]:
    pool = _spare.setdefault(graph, [])
    try:
        scratch = pool.pop()
    except IndexError:
        masses = np.zeros((graph.n_nodes, 3))
        masses[:, 2] = graph.degrees
        positions, touched, ring = np.full((3, graph.n_nodes), -1, np.int32)
        scratch = _Scratch(masses, positions, touched, ring, graph.degrees.sum())
    masses, positions, degrees = scratch.masses, scratch.positions, graph.degrees
    masses[starts, 0] = degrees[starts] / degrees[starts].sum()
    threshold = epsilon * 2 * graph.n_edges / scratch.volume
    n_touched = _push(graph.csr, scratch, starts[degrees[starts] > 0], alpha, threshold)
    touched = scratch.touched[:n_touched]
    reached = touched[np.count_nonzero(degrees[starts]) :]  # the seeds come first in any case
    scores = (masses[reached, 1] + alpha * masses[reached, 0]) / masses[reached, 2]
    ranking = np.append(starts, reached[np.argsort(-scores, kind="stable")])
    masses[touched, :2] = 0

    positions[ranking] = np.arange(len(ranking))
    inner = subgraph(graph.csr, ranking, positions)
    positions[ranking] = -1
    pool.append(scratch)
    cuts, heads, tails = sweep_profile(
        inner, np.arange(len(ranking)), degrees[ranking], scratch.volume
    )
    profile, first = share(cuts, heads) + share(cuts, tails), len(starts) - 1
    # Past half of the graph a low cut describes the other side, so that is the last resort.
    stop = max(len(starts), int(np.sum(heads <= tails * (1 + 1e-9))))
    whole = int(np.sum(tails > 1e-9 * heads))
    if profile[first:stop].min() >= _CLEAR > profile[stop:whole].min(initial=np.inf):
        stop = whole
    best = first + _first_clear_dip(profile[first:stop])
    return ranking[: best + 1], float(share(cuts, np.minimum(heads, tails))[best])


def _first_clear_dip(profile: Array) -> int:
    """A dip is clear if it cuts far less than chance would, and the cut then rises again."""
    lowest = np.minimum.accumulate(profile)
    is_past = (lowest < _CLEAR) & (profile > _RISE * lowest)
    return int(profile[: is_past.argmax() or None].argmin())


@kernel
def _push(graph: Csr, scratch: _Scratch, starts: Array, alpha: float, threshold: float) -> int:
    """Push until every residual is small, and count the nodes that were touched."""
    masses, ring, touched = scratch.masses, scratch.ring, scratch.touched
    head = n_waiting = n_touched = 0
    for seed in starts:
        ring[n_waiting] = touched[n_touched] = seed
        masses[seed, 0] = max(masses[seed, 0], threshold * masses[seed, 2], _LEAST_LIMIT)  # waits
        n_waiting += 1
        n_touched += 1
    kept = 2 * alpha / (1 + alpha)  # what a lazy walk leaves behind if it is pushed without end
    while n_waiting:
        node = ring[head]
        head, n_waiting = (head + 1) % len(ring), n_waiting - 1
        masses[node, 1] += kept * masses[node, 0]
        flow, masses[node, 0] = (1 - kept) * masses[node, 0] / masses[node, 2], 0.0
        for edge in edges_of(graph, node):
            other = graph.indices[edge]
            before, limit = masses[other, 0], max(threshold * masses[other, 2], _LEAST_LIMIT)
            masses[other, 0] = max(before + flow * graph.weights[edge], _TOUCHED)
            if before == 0 and masses[other, 1] == 0:
                touched[n_touched] = other
                n_touched += 1
            if before < limit <= masses[other, 0]:
                ring[(head + n_waiting) % len(ring)] = other
                n_waiting += 1
    return n_touched
