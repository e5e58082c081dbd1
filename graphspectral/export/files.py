"""Writing results, in the format that the path's extension names."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from graphspectral.core.errors import InputError, brief
from graphspectral.core.graph import Graph
from graphspectral.core.names import locate, node_index
from graphspectral.export.atomic import PACKERS, replacing
from graphspectral.export.networks import oriented_edges, write_gexf, write_graphml
from graphspectral.export.tables import write_delimited, write_json, write_parquet, write_xlsx
from graphspectral.export.vectors import write_npz, write_word2vec
from graphspectral.io.convert import as_graph
from graphspectral.io.node_table import check_distinct

_TABLES: dict[str, Callable[[pd.DataFrame, IO[bytes]], None]] = {
    ".csv": partial(write_delimited, delimiter=","),
    ".tsv": partial(write_delimited, delimiter="\t"),
    ".json": write_json,
    ".parquet": write_parquet,
    ".xlsx": write_xlsx,
    ".npz": write_npz,
    **dict.fromkeys([".txt", ".emb", ".vec", ".w2v"], write_word2vec),
}
_NETWORKS = {".graphml": write_graphml, ".gexf": write_gexf}


def write(result: Any, path: Any, graph: Any = None, *, id_column: str = "node") -> None:
    """Write a result, or a mapping of names to results, so that the file is whole or untouched.

    - .csv, .tsv, .json, .parquet, .xlsx: a row a node, named in `id_column`; Gephi wants "Id"
    - .graphml, .gexf: the graph, with the results as node attributes. `graph` is needed unless a
      result holds its own, as a `Partition` does.
    - .npz, and .txt, .emb, .vec or .w2v for word2vec text: node vectors

    A further .gz, .bz2 or .xz compresses the file, and "-" is CSV on standard output. A `Graph`
    as the result gives its edges.

    >>> gs.write(gs.communities(nx.path_graph("abcd"), 2), "-")
    node,community
    a,0
    b,0
    c,1
    d,1
    """
    suffix = output_format(path)
    if isinstance(result, Graph) and suffix not in _NETWORKS:
        return write_table(_edge_table(result), path)
    results = (
        {}
        if isinstance(result, Graph)
        else result
        if isinstance(result, Mapping)
        else {None: result}
    )
    table = _joined(results)
    if suffix not in _NETWORKS:
        if id_column in table:
            raise InputError(f"id_column={id_column!r} is also the name of a result")
        _check_printable(table.index)
        return write_table(table.rename_axis(id_column).reset_index(), path)
    graph = _graph_of(graph, [result, *results.values()])
    _check_printable(node_index(graph.nodes))
    with _output(path) as file:
        return _NETWORKS[suffix](graph, _node_columns(graph, table), file)


def write_table(table: pd.DataFrame, path: Any) -> None:
    """Write a table's columns as they are."""
    suffix = output_format(path)
    if suffix in _NETWORKS:
        raise InputError(f"this result is a table and not a network, so {suffix} cannot hold it")
    with _output(path) as file:
        _TABLES[suffix](table, file)


def output_format(path: Any) -> str:
    """Return the extension that sets the format, and refuse a path that cannot be written."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be a file name, not {brief(path)}")
    path = Path(path).expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(
            f"cannot write {path}: " + ("it is a folder" if path.is_dir() else "no such folder")
        )
    suffix = (Path(path.stem) if path.suffix.lower() in PACKERS else path).suffix.lower() or ".csv"
    if suffix not in _TABLES | _NETWORKS:
        raise InputError(f"cannot write {suffix}; use one of {', '.join(_TABLES | _NETWORKS)}")
    return suffix


@contextmanager
def _output(path: Any) -> Iterator[IO[bytes]]:
    if path != "-":
        with replacing(Path(path).expanduser()) as file:
            yield file
    elif hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:  # a notebook takes only text
        from io import BytesIO

        yield (content := BytesIO())
        sys.stdout.write(content.getvalue().decode())


def _joined(results: Mapping[Any, Any]) -> pd.DataFrame:
    """Return the results side by side, matched by node."""
    frames = []
    for name, result in results.items():
        frame = result.to_pandas() if hasattr(result, "to_pandas") else result
        if isinstance(frame, pd.Series):
            frame = frame.to_frame(str(name if name is not None else frame.name or "value"))
        elif isinstance(frame, pd.DataFrame):
            frame = frame.add_prefix("" if name is None else f"{name}_")
        else:
            raise InputError(f"cannot write {brief(result)}; pass a result or a Series by node")
        check_distinct(frame.index[frame.index.duplicated(keep=False)].tolist(), "the index")
        frames.append(frame)
    if not frames:
        return pd.DataFrame()
    if not all(frame.index.equals(frames[0].index) for frame in frames):
        # Nullable types keep labels whole where another result has more nodes.
        frames = [
            frame.convert_dtypes(convert_floating=False, convert_string=False) for frame in frames
        ]
    table = frames[0] if len(frames) == 1 else pd.concat(frames, axis=1, sort=False)
    check_distinct(list(table), "the list of columns")
    return table


def _check_printable(nodes: pd.Index) -> None:
    if nodes.dtype == object:
        check_distinct(list(map(str, nodes)), "written as text, the list of nodes")


def _graph_of(graph: Any, results: list[Any]) -> Graph:
    if graph is not None:
        return as_graph(graph)
    for result in results:
        if isinstance(held := getattr(result, "graph", result), Graph):
            return held
    raise InputError("this format holds the network too; pass it as graph=")


def _node_columns(graph: Graph, table: pd.DataFrame) -> dict[str, list[Any]]:
    """Return the graph's attributes and the results. An attribute makes way, under a new name."""
    columns = {str(name): values for name, values in graph.columns.items()}
    rows = np.full(graph.n_nodes, -1)
    rows[locate(table.index, graph.positions)] = np.arange(len(table))
    for name in table:
        if name in columns:
            kept = name
            while kept in columns or kept in table:
                kept += "_earlier"
            columns[kept] = columns[name]
        values = table[name].astype(object).where(table[name].notna(), None).tolist()
        columns[name] = list(map([*values, None].__getitem__, rows.tolist()))
    return columns


def _edge_table(graph: Graph) -> pd.DataFrame:
    """Return a row an edge. An isolated node gets a loop of weight 0, so that it reads back."""
    edges, nodes = oriented_edges(graph), node_index(graph.nodes)
    _check_printable(nodes)
    lone = np.flatnonzero(graph.degrees == 0)
    return pd.DataFrame(
        {
            "source": nodes[np.append(edges.row, lone)],
            "target": nodes[np.append(edges.col, lone)],
            "weight": np.append(edges.data, np.zeros(len(lone))),
        }
    )
