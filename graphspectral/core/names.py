"""Looking nodes up by name, and turning names into a pandas index."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any, cast
from unicodedata import normalize

import numpy as np

from graphspectral.core.arrays import Array, Nodes
from graphspectral.runtime.errors import InputError, brief, listing

if TYPE_CHECKING:
    import pandas as pd


def positions_by_name(nodes: Iterable[Hashable]) -> dict[Hashable, int]:
    """Return the position of each node."""
    return {node: position for position, node in enumerate(nodes)}


def unwrapped(value: Any) -> Any:
    """Return the number in a tensor that has no dimensions; as a node, each would be another."""
    is_wrapped = getattr(value, "shape", None) == () and not isinstance(value, np.generic)
    return value.item() if is_wrapped else value


def locate(nodes: Iterable[Hashable], positions: Mapping[Hashable, int]) -> Array:
    """Return the positions of the nodes, refusing one that the graph lacks.

    Booleans are a mask over all the nodes, and a Series of them one over its index.
    """
    if hasattr(nodes, "iloc") and str(getattr(nodes, "dtype", "")).startswith("bool"):
        nodes = cast(Any, nodes).index[nodes]
    nodes = _listed(nodes, positions)
    if nodes and all(map(_is_flag, nodes)) and not any(map(_is_flag, positions)):
        if len(nodes) != len(positions):
            raise InputError(f"a mask needs one entry for each of the {len(positions):,} nodes")
        return np.flatnonzero(np.array(nodes))
    try:
        return np.fromiter(map(positions.__getitem__, nodes), np.int64)
    except TypeError as error:
        raise InputError(f"give a flat list of nodes ({error})") from None
    except KeyError as error:
        node = error.args[0]
        twin = next((other for other in positions if str(other) == str(node)), None)
        hint = f"; its nodes are {listing(positions, 3) or 'none'}"
        if twin is not None:
            hint = f", but it has {brief(twin)}: the types differ"
        raise InputError(f"the graph has no node {brief(node)}{hint}") from None


def _listed(nodes: Any, positions: Mapping[Hashable, int]) -> list[Any]:
    for method in ("tolist", "to_pylist"):  # the items of a tensor or an Arrow array are wrapped
        if hasattr(nodes, method) and not isinstance(nodes, np.ndarray):
            nodes = getattr(nodes, method)()
    is_one = not isinstance(nodes, Iterable) or (isinstance(nodes, str) and nodes in positions)
    nodes = [nodes] if is_one else list(nodes)
    return list(map(unwrapped, nodes)) if nodes and hasattr(type(nodes[0]), "detach") else nodes


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def check_distinct(ids: list[Any], where: str) -> None:
    """Refuse a name that stands for two nodes."""
    try:
        n_distinct = len(set(ids))
    except TypeError as error:
        raise InputError(f"a node must be hashable ({error})") from None
    if n_distinct < len(ids):
        repeated = (name for name, count in Counter(ids).items() if count > 1)
        raise InputError(f"{where} repeats {listing(repeated)}; each may stand only once")


def by_text(nodes: Iterable[Hashable]) -> dict[str, Hashable]:
    """Return the nodes by the way that they print, and by the way that a text file gives them."""
    printed = {str(node): node for node in nodes}
    composed = {normalize("NFC", text): printed[text] for text in printed if not text.isascii()}
    return composed | printed


def matched(ids: Iterable[Any], printed: Mapping[str, Hashable]) -> list[Any]:
    """Replace each id from a file by the node that prints the same, if there is one."""
    return [printed.get(str(name), name) for name in ids]


def take(values: Sequence[Any], rows: Array) -> tuple[Any, ...]:
    """Return the values at some positions."""
    if isinstance(values, range):
        return tuple((values.start + values.step * rows.astype(np.int64)).tolist())
    return tuple(map(values.__getitem__, rows.tolist()))


def rows_among(nodes: Nodes, others: Nodes) -> Array:
    """Return each node's position among the others, or -1."""
    if nodes == others:
        return np.arange(len(nodes))
    positions = positions_by_name(others)
    return np.fromiter(map(positions.get, nodes, repeat(-1)), np.int64, len(nodes))


def node_index(nodes: Nodes) -> "pd.Index":
    """Return an index of the very names: no tuple is unpacked and no integer becomes a float."""
    import pandas as pd

    if isinstance(nodes, range):
        return pd.Index(nodes, name="node")
    dtype = None if set(map(type, nodes)) in ({int}, {str}) else object
    return pd.Index(list(nodes), dtype=dtype, name="node", tupleize_cols=False)
