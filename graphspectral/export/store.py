"""Keeping results between runs, without pickle.

A stored result is an npz archive. Its array `header` holds UTF-8 JSON, {"graphspectral": version,
"result": value}. A value is a JSON scalar, or a pair [tag, content] with a tag from `_decode`.
"""

import datetime
import json
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.attributed.encoding import Encoding
from graphspectral.attributed.profiles import Profiles
from graphspectral.core.graph import Graph
from graphspectral.core.records import EdgeRecords
from graphspectral.export.atomic import replacing
from graphspectral.io.streams import opened
from graphspectral.results.embedding import Embedding
from graphspectral.results.hierarchy import Hierarchy
from graphspectral.results.partition import Partition, with_kind
from graphspectral.results.spectra import Fiedler, Spectrum
from graphspectral.results.timeline import Timeline
from graphspectral.runtime.errors import InputError, Option, brief

FORMAT_VERSION = 2
_PARTS = EdgeRecords, Encoding, Profiles
_RESULTS = {
    kind.__name__: kind
    for kind in (*_PARTS, Graph, Partition, Hierarchy, Embedding, Spectrum, Fiedler, Timeline)
}
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_DATES = {"datetime": datetime.datetime, "date": datetime.date}


def save(result: Any, path: Any) -> None:
    """Store a `Graph`, `Partition`, `Hierarchy`, `Timeline`, `Embedding`, `Spectrum` or `Fiedler`.

    Nodes and attributes may be numbers, text, bytes, dates, arrays and containers of those.

    Parameters
    ----------
    result : Graph or result
        What to store.
    path : path
        The file, which is an npz archive whatever its name.

    Examples
    --------
    >>> gs.save(gs.communities(nx.karate_club_graph()), "karate.npz")
    >>> gs.load("karate.npz").n_communities
    2
    """
    if type(result) not in _RESULTS.values() or isinstance(result, _PARTS):
        raise InputError(f"cannot save a {type(result).__name__}; save a Graph or a result")
    arrays: dict[str, Any] = {}
    header = json.dumps({"graphspectral": FORMAT_VERSION, "result": _encode(result, arrays)})
    with replacing(Path(path).expanduser()) as file:
        np.savez(file, header=np.frombuffer(header.encode(), np.uint8), **arrays)


def load(path: Any) -> Any:
    """Return what `save` stored. Nothing in the file is run.

    Parameters
    ----------
    path : path or open file
        What `save` wrote, in this version or an earlier one.

    Examples
    --------
    >>> gs.save(gs.as_graph([("a", ("b", 2))]), "pair.npz")
    >>> gs.load("pair.npz").nodes
    ('a', ('b', 2))
    """
    with opened(path) as stream:
        try:
            with np.load(stream.file) as arrays:
                header = json.loads(arrays["header"].tobytes())
                if header["graphspectral"] > FORMAT_VERSION:
                    raise InputError(
                        "a later version of graphspectral saved this; upgrade to open it"
                    )
                return _decode(header["result"], arrays)
        except InputError, MemoryError:
            raise
        except Exception:  # zipfile, zlib, NumPy and json each fail in ways of their own
            raise InputError(
                "this file is damaged, or was not written by ",
                Option("save", in_python="gs.save; gs.read opens graph files"),
            ) from None


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    kind = type(value).__name__
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        value = value.item()
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, np.ndarray) and value.dtype != object:
        arrays[name := f"a{len(arrays)}"] = value
        return ["array", name]
    if isinstance(value, sp.csr_array):
        return ["csr", _encode([value.data, value.indices, value.indptr, value.shape], arrays)]
    if isinstance(value, range):
        return ["range", [value.start, value.stop, value.step]]
    if isinstance(value, bytes):
        return ["bytes", value.hex()]
    if isinstance(value, datetime.date):
        return ["datetime" if isinstance(value, datetime.datetime) else "date", value.isoformat()]
    if isinstance(value, dict):
        return ["dict", _encode(list(value.items()), arrays)]
    if isinstance(value, EdgeRecords):  # whatever an edge carries, the graph can be stored
        columns = {name: list(map(_storable, values)) for name, values in value.columns.items()}
        value = replace(value, columns=columns)
    if type(value) is _RESULTS.get(kind):
        return [kind, {f.name: _encode(getattr(value, f.name), arrays) for f in fields(value)}]
    for name, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return [name, [_encode(item, arrays) for item in value]]
    raise InputError(f"cannot save {brief(value)} without pickle; turn each {kind} into text first")


def _storable(value: Any) -> Any:
    try:
        _encode(value, {})
    except InputError:
        return str(value)
    return value


def _decode(value: Any, arrays: Any) -> Any:
    if not isinstance(value, list):
        return value
    tag, content = value
    if tag in _COLLECTIONS:
        return _COLLECTIONS[tag](_decode(item, arrays) for item in content)
    if tag in _RESULTS:
        stored = {key: _decode(content[key], arrays) for key in content}
        return _checked(_RESULTS[tag](**(with_kind(stored) if tag == "Partition" else stored)))
    if tag in _DATES:
        if content == "NaT":
            import pandas as pd

            return pd.NaT
        return _DATES[tag].fromisoformat(content)
    if tag == "csr":
        *parts, shape = _decode(content, arrays)
        matrix = sp.csr_array(tuple(parts), shape)
        matrix.check_format(full_check=True)
        return matrix
    return {
        "array": lambda: arrays[content],
        "range": lambda: range(*content),
        "bytes": lambda: bytes.fromhex(content),
        "dict": lambda: dict(_decode(content, arrays)),
    }[tag]()


def _checked(result: Any) -> Any:
    """Kernels trust sizes and labels, so a file's must agree with its nodes."""
    if isinstance(result, (*_PARTS, Timeline)):
        return result
    size = len(result.nodes)
    if isinstance(result, Graph):
        is_sound = all(
            m is None or m.shape == (size, size) for m in (result.adjacency, result.arcs)
        )
        is_sound &= all(len(values) == size for values in result.columns.values())
    elif isinstance(result, Partition):
        is_sound = (
            result.labels.shape == (size,)
            and result.labels.dtype.kind == "i"
            and 0 <= result.n_communities <= size
            and 0 <= result.n_vacant < 2**24
            and 0 <= result.labels.min() <= result.labels.max() < size + result.n_vacant
            and all(m is None or m.shape[0] == size for m in (result.beliefs, result.links))
        )
    elif isinstance(result, Hierarchy):
        is_sound = len(result.linkage) == result.finest.n_communities - 1
    else:
        is_sound = len(result.vector if isinstance(result, Fiedler) else result.vectors) == size
    profiles = getattr(result, "profiles", None)
    if not is_sound or (profiles is not None and len(profiles.rows) != size):
        raise ValueError
    return result
