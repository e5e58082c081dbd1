"""Reading a graph file: telling its format, and calling that format's reader."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import EllipsisType
from typing import Any

from graphspectral.core.graph import Graph
from graphspectral.core.names import by_text, matched
from graphspectral.io.formats.detection import detect_format
from graphspectral.io.formats.dot import read_dot
from graphspectral.io.formats.gexf import GexfReader
from graphspectral.io.formats.gml import read_gml
from graphspectral.io.formats.graphml import GraphmlReader
from graphspectral.io.formats.lists import read_adjacency_list, read_gdf, read_metis, read_sif
from graphspectral.io.formats.matrix_files import read_matlab, read_matrix_market, read_npz
from graphspectral.io.formats.node_link import read_json
from graphspectral.io.formats.pajek import read_pajek
from graphspectral.io.formats.table_files import json_frame, parquet_frame
from graphspectral.io.formats.ucinet import read_dl
from graphspectral.io.formats.workbook import sheet_text
from graphspectral.io.node_table import Columns, node_records, text_records, with_node_table
from graphspectral.io.options import Options
from graphspectral.io.streams import Stream, opened, read_text
from graphspectral.io.tables.delimited import read_delimited
from graphspectral.io.tables.edges import from_edge_table
from graphspectral.io.tables.views import edge_frame
from graphspectral.io.values import NodeType
from graphspectral.runtime.errors import InputError, Option, check_choice

_FRAMES = {"parquet": parquet_frame, "json": json_frame}
_NETWORKS: dict[str, Callable[[Stream, Options], Graph]] = {
    "graphml": lambda stream, options: GraphmlReader(options).read(stream),
    "gexf": lambda stream, options: GexfReader(options).read(stream),
    "gml": read_gml,
    "pajek": read_pajek,
    "gdf": read_gdf,
    "dot": read_dot,
    "dl": read_dl,
    "sif": read_sif,
    "adjlist": read_adjacency_list,
    "metis": read_metis,
    "mtx": read_matrix_market,
    "npz": read_npz,
    "mat": read_matlab,
}
_WITH_ATTRIBUTES = ("graphml", "gexf", "gml", "pajek", "gdf", "dot", "dl", "json")
_FORMATS = ("edgelist", "adjacency", "xlsx", *_FRAMES, *_NETWORKS)


def read(
    path: Any,
    *,
    weight: str | int | EllipsisType | None = ...,
    nodes: Any = None,
    node_column: str | int | None = None,
    node_type: NodeType = None,
    source: str | int | None = None,
    target: str | int | Sequence[str | int] | None = None,
    two_mode: bool | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    comments: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    name_by: str | None = None,
    signed: bool = False,
) -> Graph:
    """Read a graph from a file, plain or compressed. What it leaves in doubt is an error that
    names the option to settle it.

    Parameters
    ----------
    path : path or open file
        "-" is standard input.
    weight : str, int or None, optional
        The field or column that holds the weights. None ignores them.
    nodes : list, DataFrame or path, optional
        Sets the order of the nodes, and adds attributes and isolated nodes.
    node_column : str or int, optional
        The column of `nodes` that holds the ids.
    node_type : callable, optional
        Turns each id into a node, as `str` and `int` do.
    source : str or int, optional
        The column where each edge starts, by name or by position from 0.
    target : str, int or list of those, optional
        The column where it ends. With several, each filled cell is an edge.
    two_mode : bool, optional
        Whether sources and targets, or a matrix's rows and columns, are two kinds of node.
    header : bool, optional
        Whether the first row names the columns.
    delimiter : str, optional
        One character; a space means any run of spaces and tabs.
    comments : str, optional
        The characters that start a comment line; "" for none.
    encoding : str, optional
        That of the text, if it is not UTF-8.
    format : str, optional
        The name of a format, if the content and extension mislead.
    name_by : str, optional
        The node attribute that names the nodes, in place of their ids.
    signed : bool
        Whether negative weights, for enemies, are allowed.

    Returns
    -------
    Graph

    Examples
    --------
    >>> import io
    >>> gs.read(io.StringIO("Source,Target,Weight\\nann,bo,2\\nbo,cy,1\\n"))
    <Graph: 3 nodes, 2 edges, weighted by 'Weight'; direction dropped>
    """
    if format is not None:
        check_choice("format", format, _FORMATS)
    options = Options(
        weight, node_type, source, target, header, delimiter, comments, name_by, signed, two_mode
    )
    with opened(path, encoding) as stream:
        format = format or detect_format(stream)
        if name_by is not None and format not in _WITH_ATTRIBUTES:
            raise InputError("name_by needs a format with node attributes, such as GraphML")
        if two_mode and format in _NETWORKS and format not in ("mtx", "npz", "mat"):
            raise InputError(
                Option("two_mode", True), " is for tables and matrices; this names each node"
            )
        if format in _NETWORKS and not stream.head:
            raise InputError("the file is empty")
        if format in _NETWORKS:
            graph = _NETWORKS[format](stream, options)
        elif format == "json":
            graph = read_json(stream, options)
        elif format == "parquet":
            graph = from_edge_table(edge_frame(parquet_frame(stream)), options)
        elif format == "xlsx":
            graph = read_delimited(sheet_text(stream, "edge"), replace(options, delimiter="\t"))
        else:
            graph = read_delimited(read_text(stream), options, format)
    if nodes is None:
        return graph
    return with_node_table(graph, *read_node_table(nodes, graph, encoding, node_column))


def is_file(source: Any) -> bool:
    """Tell whether something is a path or an open file."""
    return isinstance(source, str | os.PathLike) or callable(getattr(source, "read", None))


def read_node_table(
    nodes: Any, graph: Graph | None, encoding: str | None = None, column: Any = None
) -> tuple[list[Any], Columns]:
    """Return the ids and attributes in a list, a DataFrame, or a file of any format."""
    if not is_file(nodes):
        return node_records(nodes, graph, column)
    known = () if graph is None else graph.nodes
    with opened(nodes, encoding) as stream:
        format = detect_format(stream)
        if format in _NETWORKS:
            other = _NETWORKS[format](stream, Options(weight=None))
            return matched(other.nodes, by_text(known)), dict(other.columns)
        if format in _FRAMES:
            ids, columns = node_records(_FRAMES[format](stream), graph, column)
            return matched(ids, by_text(known)), columns
        return text_records(
            sheet_text(stream, "node") if format == "xlsx" else read_text(stream), graph, column
        )
