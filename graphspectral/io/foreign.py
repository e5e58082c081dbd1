"""Other libraries' containers, known by their shape so that none has to be installed."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.runtime.errors import InputError
from graphspectral.runtime.memory import check_fits

_BYTES_PER_NODE = 64


def plain(value: Any) -> Any:
    """Return a tensor as a NumPy or SciPy array, and a polars or Arrow table as a DataFrame or a
    column as a list. Anything else stays as it is.
    """
    library = type(value).__module__.partition(".")[0]
    if library in ("polars", "pyarrow"):
        return _from_arrow(value)
    if hasattr(type(value), "detach") and hasattr(type(value), "layout"):
        return _from_tensor(value.detach().cpu())
    if hasattr(type(value), "__dlpack__") and not isinstance(value, np.ndarray):
        return np.asarray(value)
    return value


def _from_tensor(tensor: Any) -> Any:
    if "sparse" in str(tensor.layout):
        entries = tensor.to_sparse_coo().coalesce()
        coordinates = tuple(entries.indices().numpy())
        return sp.coo_array((_from_tensor(entries.values()), coordinates), tuple(tensor.shape))
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy()


def _from_arrow(native: Any) -> Any:
    import narwhals
    import pandas as pd

    if hasattr(type(native), "to_list") or type(native).__name__.endswith("Array"):
        return native.to_list() if hasattr(native, "to_list") else native.to_pylist()
    table = narwhals.from_native(native).lazy().collect()
    # Beside a null, NumPy would turn integers into floats, which spoils long ids.
    return pd.DataFrame(
        {
            column.name: pd.array(column.to_list()) if column.null_count() else column.to_numpy()
            for column in table.iter_columns()
        }
    )


def is_geometric(value: Any) -> bool:
    """Tell whether this is like PyTorch Geometric's `Data`."""
    return hasattr(type(value), "num_nodes") and hasattr(type(value), "edge_attrs")


def geometric_matrix(data: Any, weight: Any = ...) -> sp.coo_array:
    """Return the adjacency matrix of such a `Data`. `weight` may name one of its fields."""
    if not hasattr(type(data), "edge_index"):
        raise InputError("this graph has several kinds of edge; pass data.to_homogeneous()")
    if data.edge_index is None and (transposed := getattr(data, "adj_t", None)) is not None:
        if hasattr(transposed, "to_scipy"):  # torch_sparse's
            return sp.coo_array(transposed.to_scipy("coo").T)
        return sp.coo_array(plain(transposed).T)
    ends = np.empty((2, 0), int) if data.edge_index is None else plain(data.edge_index)
    names = ["edge_weight", "weight"] if weight is ... else [str(weight)] * (weight is not None)
    fields = (plain(getattr(data, name, None)) for name in names)
    weights = next((own for own in fields if getattr(own, "size", -1) == ends.shape[1]), None)
    if weights is None and len(names) == 1:
        raise InputError(f"this Data has no field {weight!r} with one number for each edge")
    return edge_index_matrix(ends, data.num_nodes, weights)


def is_edge_index(array: Array) -> bool:
    """Tell a row of sources above a row of targets from any other array."""
    return array.ndim == 2 and len(array) == 2 != array.shape[1] and array.dtype.kind in "iu"


def edge_index_matrix(ends: Array, size: int | None, weights: Any = None) -> sp.coo_array:
    """Return the matrix in which node i has row i."""
    highest = int(ends.max()) if ends.size else -1
    size = highest + 1 if size is None else size
    if ends.min(initial=0) < 0 or highest >= size:
        raise InputError(
            f"an edge_index holds row numbers, and these run from {ends.min():,} to {highest:,} "
            f"for {size:,} nodes; to use them as names, pass its transpose"
        )
    check_fits(_BYTES_PER_NODE * size, f"rows up to {highest:,}", "pass the transposed array")
    values = np.ones(ends.shape[1]) if weights is None else np.ravel(weights)
    return sp.coo_array((values, tuple(ends)), (size, size))


def is_edge_list(array: Array) -> bool:
    """Tell rows of two ends and perhaps a weight from a matrix, and from points."""
    if array.ndim != 2 or array.shape[1] not in (2, 3) or len(array) == array.shape[1]:
        return False
    return array.dtype.kind in "iuUOT" or (array.dtype.kind == "f" and not (array[:, :2] % 1).any())


def edge_list_frame(array: Array) -> Any:
    """Return such rows as a table."""
    import pandas as pd

    ends = array[:, :2].astype(np.int64) if array.dtype.kind == "f" else array[:, :2]
    frame = pd.DataFrame(ends, columns=["source", "target"])
    return frame.assign(weight=array[:, 2]) if array.shape[1] == 3 else frame


def neighbour_matrix(annotated: Any) -> Any:
    """Return the graph that scanpy has stored in an AnnData."""
    if "connectivities" not in annotated.obsp:
        raise InputError(
            "this AnnData has no obsp['connectivities']; run scanpy.pp.neighbors first, or pass "
            "its X to knn_graph"
        )
    return annotated.obsp["connectivities"]
