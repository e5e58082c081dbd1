"""Whatever `features=` is given, as a matrix or as named columns in the order of the nodes."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.graph import Graph
from graphspectral.core.names import check_distinct, rows_among
from graphspectral.io.convert import is_instance
from graphspectral.io.files import is_file, read_node_table
from graphspectral.io.foreign import plain
from graphspectral.io.node_table import ID_NAMES
from graphspectral.runtime.errors import InputError, counted, listing

type Table = dict[Hashable, Any]


def aligned(features: Any, graph: Graph) -> Any:
    """Return a matrix with a row a node, or a table in which a node that is not listed has gaps."""
    features = plain(features)
    if isinstance(features, str) and (features in graph.columns or "." not in features):
        features = [features]
    if isinstance(features, list | tuple) and all(isinstance(name, str) for name in features):
        return _attributes(features, graph)
    if is_instance(features, "pandas", "Series"):
        features = features.to_frame(name="value")
    if is_instance(features, "pandas", "DataFrame") or is_file(features):
        return _joined(features, graph)
    try:
        matrix = sp.csr_array(features) if sp.issparse(features) else np.asarray(features)
        matrix = matrix.astype(np.float32 if _is_narrow(matrix) else float, copy=False)
    except TypeError, ValueError:
        raise InputError(
            "features must be a matrix of numbers, a DataFrame, or names of node attributes"
        ) from None
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    if matrix.ndim != 2 or matrix.shape[0] != graph.n_nodes:
        raise InputError(
            f"features has the shape {matrix.shape} for {counted(graph.n_nodes, 'node')}; give a "
            "row for each, in the graph's order, or a DataFrame indexed by node"
        )
    return matrix


def _is_narrow(matrix: Any) -> bool:
    """Tell whether single precision will do, as it does for sparse counts."""
    return bool(matrix.dtype == np.float32 or (sp.issparse(matrix) and matrix.dtype.kind in "biu"))


def _attributes(names: Any, graph: Graph) -> Table:
    if unknown := [name for name in names if name not in graph.columns]:
        known = listing(graph.columns, 12) or "none"
        raise InputError(f"the nodes have no attribute {listing(unknown)}; they have {known}")
    return {name: graph.columns[name] for name in names}


def _joined(source: Any, graph: Graph) -> Table:
    import pandas as pd

    column = None if is_file(source) else _id_column(source, graph)
    if is_file(source) or column is not None:
        ids, columns = read_node_table(source, graph, column=column)
        source = pd.DataFrame(columns)
    else:
        ids = source.index.tolist()
    check_distinct(ids, "features")
    rows = rows_among(graph.nodes, ids)
    if (rows < 0).all():
        raise InputError(
            f"none of the features' rows ({listing(ids, 3)}) is named after a node "
            f"({listing(graph.nodes, 3)}); index them by node"
        )
    return dict(source.reset_index(drop=True).reindex(rows).items())


def _id_column(frame: Any, graph: Graph) -> int | None:
    """Where the index only counts rows, return the position of a column that names the nodes."""
    if not is_instance(frame.index, "pandas", "RangeIndex") or frame.index.name is not None:
        return None
    for position, (name, column) in enumerate(frame.items()):
        if str(name).lower() in ID_NAMES[:-2]:
            return position
        if column.dtype.kind not in "fbmM" and not column.map(type).isin([list, set]).any():
            names_nodes = column.isin(graph.nodes).sum() >= min(len(frame), graph.n_nodes) / 2
            if names_nodes and column.is_unique:
                return position
    return None
