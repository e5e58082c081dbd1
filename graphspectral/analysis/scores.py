"""Scores of a partition, matched to the graph by node name.

`parts` is a `Partition`, sets of nodes, a mapping or Series by node, the name of a node attribute,
or a label for each node in the graph's order. Nodes whose value is missing are left out, with
their edges.
"""

from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import renumber
from graphspectral.io.convert import as_unsigned
from graphspectral.results.labels import Labelling, labelled_graph
from graphspectral.runtime.dispatch import dispatched
from graphspectral.runtime.errors import check_number
from graphspectral.scores.totals import Totals, part_totals


def normalized_cut(graph: Any, parts: Any) -> float:
    """Return Σ cut(S) / vol(S) over the parts; a part with no volume adds 0.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    parts : Partition, sets, mapping, Series, str or array
        Sets of nodes, values by node, an attribute's name, or a label for each node in order.

    Returns
    -------
    float

    Examples
    --------
    >>> round(gs.normalized_cut(nx.path_graph(4), [{0, 1}, {2, 3}]), 4)
    0.6667
    """
    return totals_of(graph, parts).normalized_cut()


def ratio_cut(graph: Any, parts: Any) -> float:
    """Return Σ cut(S) / size(S) over the parts.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    parts : Partition, sets, mapping, Series, str or array
        Sets of nodes, values by node, an attribute's name, or a label for each node in order.

    Returns
    -------
    float

    Examples
    --------
    >>> gs.ratio_cut(nx.path_graph(4), [0, 0, 1, 1])
    1.0
    """
    return totals_of(graph, parts).ratio_cut()


def modularity(graph: Any, parts: Any, *, resolution: float = 1) -> float:
    """Return Σ (vol(S) − cut(S)) / vol(V) − resolution · (vol(S) / vol(V))² over the parts.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    parts : Partition, sets, mapping, Series, str or array
        Sets of nodes, values by node, an attribute's name, or a label for each node in order.
    resolution : float
        The weight of the null model; higher favours smaller parts.

    Returns
    -------
    float

    Examples
    --------
    >>> round(gs.modularity(nx.karate_club_graph(), "club"), 4)
    0.3914
    """
    return totals_of(graph, parts).modularity(check_number("resolution", resolution))


def conductance(graph: Any, parts: Any) -> Array:
    """Return cut(S) / min(vol(S), vol(V ∖ S)) for each part, in the order of sets or sorted labels.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    parts : Partition, sets, mapping, Series, str or array
        Sets of nodes, values by node, an attribute's name, or a label for each node in order.

    Returns
    -------
    array

    Examples
    --------
    >>> gs.conductance(nx.path_graph("abcd"), {"a": 0, "b": 1, "c": 1, "d": 1})
    array([1., 1.])
    """
    return totals_of(graph, parts).conductance()


@dispatched
def totals_of(graph: Any, parts: Any) -> Totals:
    """Return the size, volume and cut of each part."""
    graph = as_unsigned(graph, "this score")
    labels = parts.labels if isinstance(parts, Labelling) and parts.nodes is graph.nodes else parts
    if _are_small_integers(
        labels, graph.n_nodes
    ):  # which spares pandas, the larger part of the time
        return part_totals(graph.csr, graph.degrees, *renumber(labels))
    graph, values = labelled_graph(graph, parts)
    return part_totals(graph.csr, graph.degrees, values.codes, len(values.categories))


def _are_small_integers(labels: Any, size: int) -> bool:
    is_column = type(labels) is np.ndarray and labels.shape == (size,) and labels.dtype.kind in "iu"
    return bool(is_column and size and 0 <= labels.min() <= labels.max() <= size)
