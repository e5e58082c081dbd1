"""Every way of writing a partition, read as a value for each node."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.graph import Graph
from graphspectral.core.names import locate
from graphspectral.io.convert import is_instance
from graphspectral.io.foreign import plain
from graphspectral.io.objects import igraph_nodes
from graphspectral.runtime.errors import InputError, brief, counted, listing
from graphspectral.runtime.memory import check_fits

if TYPE_CHECKING:
    import pandas as pd


class Labelling:
    """The base of a result that gives each node a label."""

    labels: Array

    @property
    def nodes(self) -> Nodes:
        """The name of each entry of `labels`."""
        raise NotImplementedError


class Attributed(Protocol):
    """Named nodes with attributes: a `Graph` or an `Embedding`."""

    @property
    def nodes(self) -> Nodes: ...
    @property
    def positions(self) -> Mapping[Hashable, int]: ...
    @property
    def columns(self) -> Mapping[Hashable, Any]: ...


def named_values(parts: Any) -> tuple[Collection[Hashable] | None, Any]:
    """Return the nodes and a value for each. A plain list of labels names no nodes."""
    parts = plain(parts)
    if isinstance(parts, Labelling):
        return parts.nodes, parts.labels
    if isinstance(parts, Mapping):
        return parts.keys(), list(parts.values())
    if is_instance(parts, "pandas", "DataFrame"):
        if parts.shape[1] != 1 and list(parts) != ["community", "confidence"]:
            raise InputError("pass one column of the table, indexed by node")
        parts = parts.iloc[:, 0]
    if is_instance(parts, "pandas", "Series"):
        return parts.index.tolist(), parts.array
    if is_instance(parts, "igraph", "VertexClustering"):
        return igraph_nodes(parts.graph)[0], parts.membership
    if isinstance(parts, np.ndarray) and parts.ndim == 1 and parts.dtype != object:
        return None, parts
    if not isinstance(parts, Iterable) or isinstance(parts, str):
        raise InputError(
            "parts must be a Partition, sets of nodes, a mapping or Series by node, the name of "
            f"an attribute, or a label for each node, not {brief(parts)}"
        )
    items = list(parts)
    if items and all(isinstance(item, Collection) and not isinstance(item, str) for item in items):
        sizes = list(map(len, items))
        return list(chain.from_iterable(items)), np.repeat(np.arange(len(items)), sizes)
    return None, items


def values_by_node(graph: Attributed, parts: Any, complete: bool = True) -> "pd.Categorical":
    """Return each node's value in the graph's order; `complete` refuses a node that is not listed,
    though one may be listed with a missing value.
    """
    import pandas as pd

    if isinstance(parts, str):
        if parts not in graph.columns:
            known = listing(graph.columns) or "none"
            raise InputError(f"the nodes have no attribute {parts!r}; their attributes are {known}")
        nodes, values = None, graph.columns[parts]
    else:
        nodes, values = named_values(parts)
    found = categorize(values)
    if nodes is not None and nodes is not graph.nodes:
        rows = locate(nodes, graph.positions)
        counts = np.bincount(rows, minlength=len(graph.nodes))
        if counts.max(initial=0) > 1:
            node = brief(graph.nodes[int(counts.argmax())])
            raise InputError(f"the node {node} is listed twice; parts cannot overlap")
        if complete and len(absent := np.flatnonzero(counts == 0)):
            names = listing(graph.nodes[row] for row in absent.tolist())
            raise InputError(
                f"no part holds {counted(len(absent), 'node')}: {names}; put every node in a part"
            )
        codes = np.full(len(graph.nodes), -1)
        codes[rows] = found.codes
        found = pd.Categorical.from_codes(codes, found.categories)
    if len(found) != len(graph.nodes):
        raise InputError(
            f"there are {len(found):,} labels for {counted(len(graph.nodes), 'node')}; "
            "give one for each"
        )
    return found


def labelled_graph(graph: Graph, parts: Any) -> tuple[Graph, "pd.Categorical"]:
    """Return the graph without the nodes whose value is missing, and the others' values."""
    values = values_by_node(graph, parts)
    if len(rows := np.flatnonzero(values.codes >= 0)) == graph.n_nodes:
        return graph, values
    if not len(rows):
        raise InputError("every node's value is missing")
    return graph.at_rows(rows), values[rows]


def categorize(values: Any) -> "pd.Categorical":
    """Number the distinct values, in sorted order where they have one."""
    import pandas as pd

    if isinstance(values, list):
        values = pd.Series(values, dtype=object)
    if not isinstance(values, pd.Categorical):
        try:
            return pd.Categorical(values)
        except TypeError:  # lists and dicts have no hash
            return pd.Categorical(pd.Series(values).map(str, na_action="ignore"))
    return values.remove_unused_categories()


def count_pairs(rows: Any, columns: Any) -> "pd.DataFrame":
    """Return how often each pair of values occurs, leaving out missing values."""
    import pandas as pd

    first, second = categorize(rows), categorize(columns)
    shape = len(first.categories), len(second.categories)
    check_fits(8 * shape[0] * shape[1], f"a table of {shape[0]:,} by {shape[1]:,}", "group coarser")
    known = (first.codes >= 0) & (second.codes >= 0)
    cells: Array = first.codes[known].astype(np.int64) * shape[1] + second.codes[known]
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    return pd.DataFrame(counts, first.categories, second.categories)
