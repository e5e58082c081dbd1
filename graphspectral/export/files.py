"""Writing results, in the format that the path's extension names."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.graph import Graph
from graphspectral.core.names import check_distinct, locate, rows_among, take
from graphspectral.export.atomic import PACKERS, replacing
from graphspectral.export.networks import write_gexf, write_graphml
from graphspectral.export.tables import (
    Table,
    as_list,
    is_numeric,
    write_delimited,
    write_json,
    write_parquet,
    write_xlsx,
)
from graphspectral.export.vectors import write_npz, write_word2vec
from graphspectral.io.convert import as_graph, is_instance
from graphspectral.io.tables.views import FrameTable
from graphspectral.results.partition import Partition
from graphspectral.results.tabular import Tabular
from graphspectral.results.timeline import Timeline
from graphspectral.runtime.dispatch import dispatched
from graphspectral.runtime.errors import InputError, Option, brief

_TABLES: dict[str, Callable[[Table, IO[bytes]], None]] = {
    ".csv": partial(write_delimited, delimiter=","),
    ".tsv": partial(write_delimited, delimiter="\t"),
    ".json": write_json,
    ".parquet": write_parquet,
    ".xlsx": write_xlsx,
    ".npz": write_npz,
    **dict.fromkeys([".txt", ".emb", ".vec", ".w2v"], write_word2vec),
}
_NETWORKS = {".graphml": write_graphml, ".gexf": write_gexf}
_REPORT = ".html"


@dispatched
def write(
    result: Any,
    path: Any,
    graph: Any = None,
    *,
    id_column: str = "node",
    positions: Any = None,
    color: Any = None,
    size: Any = None,
    names: Any = None,
    stability: bool = False,
    significance: bool | None = None,
) -> None:
    """Write a result in the format of the path's extension. The file is whole or untouched.

    - .csv, .tsv, .json, .parquet, .xlsx: a row a node
    - .graphml, .gexf: the graph, with the results as node attributes
    - .html: a report on one partition, which opens in a browser with no network
    - .npz, and .txt, .emb, .vec or .w2v for word2vec text: node vectors

    Parameters
    ----------
    result : result, Series, DataFrame, or mapping of names to those
        A `Graph` gives its edges.
    path : path
        A further .gz, .bz2 or .xz compresses the file, and "-" is CSV on standard output.
    graph : graph-like, optional
        For a network file, unless a result holds its own graph, as a `Partition` does.
    id_column : str
        A table's name for the nodes; Gephi wants "Id".
    positions : optional
        As for `plot.communities`, or True for its default. With this or either of the next two, a
        network file holds the positions, colours and sizes of that picture.
    color : str, mapping or Series, optional
        What to colour the nodes by, in place of their communities.
    size : str, mapping or Series, optional
        What to size them by, in place of their degrees.
    names : list, mapping or Series, optional
        What a report calls the communities.
    stability : bool
        Whether a report gives each community's stability.
    significance : bool, optional
        Whether a report tests the significance. By default it does up to 500,000 edges.

    Examples
    --------
    >>> gs.write(gs.partition(nx.path_graph("abcd"), 2), "-")
    node,community
    a,0
    b,0
    c,1
    d,1
    """
    suffix = output_format(path)
    is_drawn = any(option is not None for option in (positions, color, size))
    if suffix == _REPORT:
        from graphspectral.export.report.page import write_report

        scene = _scene(result, graph, positions, color, size, names)
        with _output(path) as file:
            return write_report(scene, stability, significance, file)
    if names is not None or stability or significance or (is_drawn and suffix not in _NETWORKS):
        raise InputError(f"{suffix} has no place for these options; .html takes them all")
    if isinstance(result, Graph) and suffix not in _NETWORKS:
        return write_table(_edge_table(result), path)
    results = result if isinstance(result, Mapping) else {None: result}
    nodes, table = _joined({} if isinstance(result, Graph) else results)
    if suffix not in _NETWORKS:
        if id_column in table:
            raise InputError(
                Option("id_column", id_column), " is also the name of a result; choose another"
            )
        return write_table({id_column: _printable(nodes)} | table, path)
    graph = _graph_of(graph, list(results.values()))
    _printable(graph.nodes)
    columns = _node_columns(graph, nodes, table)
    if is_drawn:
        scene = _scene(result, graph, positions, color, size, None)
        columns = _node_columns(replace(graph, columns=columns), scene.found.nodes, scene.looks())
    with _output(path) as file:
        return _NETWORKS[suffix](graph, columns, file)


def _scene(result: Any, graph: Any, positions: Any, color: Any, size: Any, names: Any) -> Any:
    """Return the picture of the first partition among the results, or else of the graph."""
    from graphspectral.community.coclusters import Coclusters
    from graphspectral.export.scene import scene_of

    results = list(result.values()) if isinstance(result, Mapping) else [result]
    if len(results) == 2 and all(getattr(own, "links", None) is not None for own in results):
        results = [Coclusters(*results)]
    found = next((own for own in results if isinstance(own, Partition | Coclusters)), None)
    if any(isinstance(own, Timeline) for own in results):
        raise InputError("a picture shows one time; pass one of the timeline's partitions")
    positions = None if positions is True else positions
    return scene_of(found or _graph_of(graph, results), None, positions, color, size, names)


def write_table(table: Table, path: Any) -> None:
    """Write a table's columns as they are."""
    suffix = output_format(path)
    if suffix not in _TABLES:
        raise InputError(
            f"this result is a table and not a network, so {suffix} cannot hold it; use .csv"
        )
    with _output(path) as file:
        _TABLES[suffix](table, file)


def output_format(path: Any) -> str:
    """Return the extension that sets the format, and refuse a path that cannot be written."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be a file name, not {brief(path)}")
    path = Path(path).expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(
            f"cannot write {path}: "
            + (
                "it is a folder; name a file in it"
                if path.is_dir()
                else "no such folder; create it first"
            )
        )
    suffix = (Path(path.stem) if path.suffix.lower() in PACKERS else path).suffix.lower() or ".csv"
    if suffix not in (known := [*_TABLES, *_NETWORKS, _REPORT]):
        raise InputError(f"cannot write {suffix}; use one of {', '.join(known)}")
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
        yield (content := BytesIO())
        sys.stdout.write(content.getvalue().decode())


def _joined(results: Mapping[Any, Any]) -> tuple[Nodes, Table]:
    """Return all the results' nodes, and their columns side by side, matched by node."""
    pieces = {name: _piece(result) for name, result in results.items()}
    node_lists = [own for own, _ in pieces.values()] or [()]
    nodes: Nodes = node_lists[0]
    if any(own != nodes for own in node_lists[1:]):
        nodes = tuple(dict.fromkeys(chain.from_iterable(node_lists)))
    named = []
    for name, (own, columns) in pieces.items():
        rows = None if own == nodes else rows_among(nodes, own)
        for key, column in columns.items():
            is_main = len(columns) == 1 or (
                key == "community" and isinstance(results[name], Partition)
            )
            title = key if name is None else name if is_main else f"{name}_{key}"
            named.append((str(title), column if rows is None else _picked(column, rows)))
    check_distinct([title for title, _ in named], "the list of columns")
    return nodes, dict(named)


def _piece(result: Any) -> tuple[Nodes, Mapping[Any, Any]]:
    if isinstance(result, Tabular):
        return result.nodes, result.to_columns()  # type: ignore[attr-defined]
    if is_instance(result, "pandas", "Series"):
        result = result.to_frame(result.name or "value")
    if not is_instance(result, "pandas", "DataFrame"):
        raise InputError(
            f"cannot write this {type(result).__name__}; pass a result, as_graph(graph) for a "
            "network, or pd.Series(mapping) for values by node"
        )
    check_distinct(nodes := result.index.tolist(), "the index")
    check_distinct(list(result), "the list of columns")
    return tuple(nodes), {name: FrameTable(result).values(i) for i, name in enumerate(result)}


def _picked(column: Any, rows: Array) -> list[Any]:
    """Return a column's values at some rows, and None for -1."""
    return list(take([*as_list(column), None], rows))


def _printable(nodes: Nodes) -> Nodes:
    if not is_numeric(nodes) and set(map(type, nodes)) != {str}:
        check_distinct(list(map(str, nodes)), "written as text, the list of nodes")
    return nodes


def _graph_of(graph: Any, results: list[Any]) -> Graph:
    if graph is not None:
        return as_graph(graph)
    for result in results:
        if isinstance(held := getattr(result, "graph", result), Graph):
            return held
    raise InputError("this format holds the network too; pass it as ", Option("graph"))


def _node_columns(graph: Graph, nodes: Nodes, table: Table) -> dict[str, list[Any]]:
    """Return the graph's attributes and the results. An attribute makes way, under a new name."""
    columns = {str(name): values for name, values in graph.columns.items()}
    rows = np.full(graph.n_nodes, -1)
    rows[locate(nodes, graph.positions)] = np.arange(len(nodes))
    for name in table:
        if name in columns:
            kept = name
            while kept in columns or kept in table:
                kept += "_earlier"
            columns[kept] = columns[name]
        columns[name] = _picked(table[name], rows)
    return columns


def _edge_table(graph: Graph) -> Table:
    """Return a row an edge. An isolated node gets a loop of weight 0, so that it reads back."""
    nodes = _printable(graph.nodes)
    edges = sp.triu(graph.adjacency, format="coo") if graph.arcs is None else graph.arcs.tocoo()
    lone = np.flatnonzero(graph.degrees == 0)
    return {
        "source": take(nodes, np.append(edges.row, lone)),
        "target": take(nodes, np.append(edges.col, lone)),
        "weight": np.append(edges.data, np.zeros(len(lone))),
    }
