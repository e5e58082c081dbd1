"""Following communities through the snapshots of a network."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.analysis.reconciliation import with_borders_of
from graphspectral.community.communities import communities
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.io.convert import as_graph, is_instance
from graphspectral.io.files import is_file
from graphspectral.io.foreign import plain
from graphspectral.io.snapshots import snapshots
from graphspectral.results.lineage import flows_between
from graphspectral.results.partition import Partition
from graphspectral.results.timeline import Timeline, time_text
from graphspectral.runtime.errors import InputError, Option, named
from graphspectral.runtime.progress import progress
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import using_threads

_LONGEST_ABSENCE = 3  # snapshots


def track(
    graphs: Any,
    *,
    time: Hashable | None = None,
    window: Any = None,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Timeline:
    """Find the communities of each snapshot, give them lasting labels, and list what befalls them.

    A border that one snapshot shows is kept in its neighbours for as long as their edges bear it
    out, so the chances of sampling make no events. Nodes are matched by name, and may come and go.

    Parameters
    ----------
    graphs : list or mapping of graph-like, or one graph-like
        The snapshots in order; a mapping's keys are their times. A `Partition` in place of a graph
        is followed as it is. With `time`, one table of edges, as a DataFrame, a path or a `Graph`.
    time : str, optional
        The column that holds each edge's time: numbers, dates, or names in order.
    window : number, str or timedelta, optional
        The length of a snapshot: a number, "7D" or "6h", or "W", "M", "Q" or "Y" for the calendar's
        periods. By default each distinct time is one. Windows without edges are skipped.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Timeline

    Examples
    --------
    >>> gs.track([nx.ring_of_cliques(3, 6), nx.ring_of_cliques(4, 6)])
    <Timeline: 4 communities over 2 snapshots; 1 birth, 0 deaths, 0 splits, 0 merges>
    """
    states, generator = _states(graphs, time, window), generator_of(rng)
    found, is_ours = [], [not isinstance(state, Partition) for state in states.values()]
    with using_threads(n_jobs), progress("snapshots") as report:
        for moment, state in states.items():
            found.append(
                state if isinstance(state, Partition) else _divided(moment, state, generator)
            )
            report(len(found) / len(states))
        steps = [(i, i + 1) for i in range(len(found) - 1)]
        for source, target in steps + [step[::-1] for step in reversed(steps)]:
            if is_ours[target]:
                found[target] = with_borders_of(found[source], found[target])
        _check_names_match(found)
        return Timeline(_lasting(found), tuple(states))


def _states(graphs: Any, time: Hashable | None, window: Any) -> Mapping[Hashable, Any]:
    graphs = plain(graphs)
    classes = ("networkx", "Graph"), ("igraph", "Graph"), ("pandas", "DataFrame")
    is_one = is_file(graphs) or isinstance(graphs, Graph | Partition) or sp.issparse(graphs)
    is_one |= any(is_instance(graphs, *kind) for kind in classes)
    if time is not None:
        dtype: Any = graphs.dtypes.get(time) if is_instance(graphs, "pandas", "DataFrame") else None
        order = dtype.categories if getattr(dtype, "ordered", False) else None
        states = snapshots(as_graph(graphs), time, window, order)
    elif is_one or window is not None or not isinstance(graphs, Iterable):
        raise InputError(
            "pass a list of snapshots, or one table of edges with ", Option("time"), " its column"
        )
    else:
        states = dict(graphs) if isinstance(graphs, Mapping) else dict(enumerate(graphs))
    if not states:
        raise InputError(named("graphs"), " holds no snapshot")
    return states


def _divided(moment: Hashable, source: Any, rng: np.random.Generator) -> Partition:
    """Isolated nodes take no part, so a snapshot without edges has no community."""
    try:
        graph = as_graph(source)
        if graph.n_edges:
            return communities(graph, rng=rng)
        return Partition(np.arange(graph.n_nodes), 0, graph)
    except InputError as error:
        raise InputError(f"snapshot {time_text(moment)}: ", *error.args) from None


def _check_names_match(partitions: list[Partition]) -> None:
    for earlier, later in pairwise(partitions):
        kinds = [set(map(type, own.nodes)) for own in (earlier, later)]
        if kinds in ([{int}, {str}], [{str}, {int}]) and {*map(str, earlier.nodes)} & {
            *map(str, later.nodes)
        }:
            raise InputError(
                "one snapshot's nodes are integers and the next one's are text, so none would "
                "match; read all with one ",
                Option("node_type"),
            )


def _lasting(partitions: list[Partition]) -> tuple[Partition, ...]:
    """Let each label pass along its largest descent. A community without a parent takes the label
    that it had before a short absence, and the others get labels that were never used.
    """
    followed: list[Partition] = []
    n_used = 0
    for found in partitions:
        numbers, taken, have_parents = np.full(len(found), -1), set[int](), set[int]()
        for earlier in followed[: -2 - _LONGEST_ABSENCE : -1]:
            flows = flows_between(earlier, found)
            descents = np.column_stack(flows[:2])[flows.is_descent].tolist()
            for old, new in descents:
                if numbers[new] < 0 and old not in taken and new not in have_parents:
                    numbers[new] = old
                    taken.add(old)
            have_parents.update(new for _, new in descents)
            taken.update(earlier.community_labels.tolist())
            if len(have_parents) == found.n_communities:
                break
        fresh = found.community_labels[numbers[found.community_labels] < 0]
        numbers[fresh] = n_used + np.arange(len(fresh))
        n_used += len(fresh)
        followed.append(_relabelled(found, numbers))
    return tuple(followed)


def _relabelled(found: Partition, numbers: Array) -> Partition:
    """`numbers` holds the communities' new labels; the strays follow the highest."""
    n_labels, first_stray = numbers.max(initial=-1) + 1, found.n_communities + found.n_vacant
    numbers[first_stray:] = n_labels + np.arange(len(found) - first_stray)
    beliefs = None
    if found.graph.n_edges and not found.graph.signed and found.links is None:
        old = found.probabilities
        shape = old.shape[0], numbers.max() + 1
        beliefs = sp.csr_array((old.data.copy(), numbers[old.indices], old.indptr.copy()), shape)
    n_vacant = int(n_labels) - found.n_communities
    return replace(found, labels=numbers[found.labels], beliefs=beliefs, n_vacant=n_vacant)
