"""How far two partitions agree."""

from typing import TYPE_CHECKING, Any

from graphspectral.core.names import check_distinct, rows_among
from graphspectral.results.comparison import Comparison
from graphspectral.results.labels import categorize, named_values, values_by_node
from graphspectral.results.partition import Partition
from graphspectral.runtime.errors import InputError, Option, listing
from graphspectral.scores.agreement import agreement

if TYPE_CHECKING:
    import pandas as pd


def compare(a: Any, b: Any) -> Comparison:
    """Compare two partitions on the nodes that both hold, matched by name.

    Parameters
    ----------
    a : partition-like
        Anything that the scores take as `parts`, or an igraph clustering.
    b : partition-like
        The same. On either side, a plain list of labels follows the other's order, and an
        attribute's name refers to the other's graph.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> gs.compare(gs.communities(nx.karate_club_graph()), "club").crosstab
       Mr. Hi  Officer
    0       1       17
    1      16        0
    """
    (nodes, first), (other_nodes, second) = _labelled(a, b), _labelled(b, a)
    n_listed = len(first) + len(second)
    if nodes is not None and other_nodes is not None and nodes is not other_nodes:
        for side in (nodes, other_nodes):
            check_distinct(list(side), "a partition")
        rows = rows_among(nodes, other_nodes)
        first, second = first[rows >= 0], second[rows[rows >= 0]]
    if len(first) != len(second):
        raise InputError(
            f"one partition labels {len(first):,} nodes, and the other {len(second):,}; "
            "pass mappings by node"
        )
    n_listed -= len(first)
    known = (first.codes >= 0) & (second.codes >= 0)
    if len(known) and not known.any():
        raise InputError("no node has a value in both partitions")
    if not known.any():
        names = f" ({listing(nodes or (), 3)} against {listing(other_nodes or (), 3)})"
        raise InputError(
            f"the partitions share no node{names}; read both with one ", Option("node_type")
        )
    codes = first.codes[known], second.codes[known]
    scores = agreement(*codes)
    return Comparison(*scores, len(codes[0]), n_listed - len(codes[0]), (first, second))


def _labelled(parts: Any, other: Any) -> tuple[Any, "pd.Categorical"]:
    if isinstance(parts, str) and isinstance(other, Partition):
        return other.nodes, values_by_node(other.graph, parts, complete=False)
    nodes, values = named_values(parts)
    return nodes, categorize(values)
