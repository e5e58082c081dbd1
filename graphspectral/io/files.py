"""Reading a graph file: telling its format, and calling that format's reader."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from types import EllipsisType
from typing import Any

from graphspectral.core.graph import Graph
from graphspectral.core.names import by_text, matched
from graphspectral.io.formats.gexf import GexfReader
from graphspectral.io.formats.graphml import GraphmlReader
from graphspectral.io.formats.network_files import (
    read_gml,
    read_matrix_market,
    read_npz,
    read_pajek,
)
from graphspectral.io.formats.table_files import json_frame, parquet_frame, sheet_text
from graphspectral.io.node_table import (
    Columns,
    node_records,
    text_records,
    with_node_table,
)
from graphspectral.io.options import Options
from graphspectral.io.streams import Stream, opened, read_text
from graphspectral.io.tables.delimited import read_delimited
from graphspectral.io.tables.edges import from_edge_table
from graphspectral.io.tables.views import FrameTable
from graphspectral.io.values import NodeType
from graphspectral.runtime.errors import InputError, check_choice

_FRAMES = {"parquet": parquet_frame, "json": json_frame}
_NETWORKS: dict[str, Callable[[Stream, Options], Graph]] = {
    "graphml": lambda stream, options: GraphmlReader(options).read(stream),
    "gexf": lambda stream, options: GexfReader(options).read(stream),
    "gml": read_gml,
    "pajek": read_pajek,
    "mtx": read_matrix_market,
    "npz": read_npz,
}
FORMATS = ("edgelist", "adjacency", "xlsx", *_FRAMES, *_NETWORKS)

# Content decides before the extension does: collections have edge lists named .mtx and .net.
_SIGNATURES = {
    "gexf": rb"\W{0,9}(<[?!].*?)?<(\w+:)?gexf\b",
    "graphml": rb"\W{0,9}<(\?xml|!--|!DOCTYPE|(\w+:)?graphml\b)",
    "mtx": rb"\W{0,9}%+ ?(?i:MatrixMarket)",
    "pajek": rb"\W{0,3}?(?:\s*+%[^\n]*+\n)*+\s*+\*(?i:vertices|network)\b",
    "gml": rb"\W{0,3}?(?:\s*+(?:#|Creator|Version|[Cc]omment)[^\n]*+\n)*+\s*+graph\s*+\[",
    "parquet": rb"PAR1[\x15\x19]",
    "npz": rb"PK\x03\x04.{1,90}\.npy",
    "xlsx": rb"PK\x03\x04",
}
_TRUSTED_SUFFIXES = ("graphml", "gexf", "gml", "npz", "xlsx", "parquet", "json")


def read(
    path: Any,
    *,
    weight: str | int | EllipsisType | None = ...,
    nodes: Any = None,
    node_type: NodeType = None,
    source: str | int | None = None,
    target: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    comments: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    name_by: str | None = None,
    signed: bool = False,
) -> Graph:
    """Read a graph from a path, an open file or "-" for standard input, plain or compressed.

    `weight`, `nodes` and `signed` are as for `as_graph`. The others settle what a file leaves open:

    - node_type: a function, such as `str` or `int`, that turns each id into a node
    - source, target: the columns of an edge's ends, by name or by position from 0
    - header: whether the first row names the columns
    - delimiter: one character; a space means any run of spaces and tabs
    - comments: the characters that start a comment line; "" for none
    - encoding: that of the text, if it is not UTF-8
    - format: the name of a format, if the content and extension mislead
    - name_by: the node attribute that names the nodes, in place of their ids

    >>> import io
    >>> gs.read(io.StringIO("Source,Target,Weight\\nann,bo,2\\nbo,cy,1\\n"))
    <Graph: 3 nodes, 2 edges, weighted by 'Weight'>
    """
    if format is not None:
        check_choice("format", format, FORMATS)
    options = Options(
        weight, node_type, source, target, header, delimiter, comments, name_by, signed
    )
    with opened(path, encoding) as stream:
        format = format or detect_format(stream)
        if name_by is not None and format not in ("graphml", "gexf", "gml", "pajek"):
            raise InputError("name_by needs a format with node attributes, such as GraphML")
        if format in _NETWORKS:
            graph = _NETWORKS[format](stream, options)
        elif format in _FRAMES:
            graph = from_edge_table(FrameTable(_FRAMES[format](stream)), options)
        elif format == "xlsx":
            graph = read_delimited(sheet_text(stream, "edge"), replace(options, delimiter="\t"))
        else:
            graph = read_delimited(read_text(stream), options, format)
    if nodes is None:
        return graph
    return with_node_table(graph, *read_node_table(nodes, graph, encoding))


def is_file(source: Any) -> bool:
    """Tell whether something is a path or an open file."""
    return isinstance(source, str | os.PathLike) or callable(getattr(source, "read", None))


def read_node_table(
    nodes: Any, graph: Graph | None, encoding: str | None = None
) -> tuple[list[Any], Columns]:
    """Return the ids and attributes in a list, a DataFrame, or a file of any format."""
    if not is_file(nodes):
        return node_records(nodes, graph)
    known = () if graph is None else graph.nodes
    with opened(nodes, encoding) as stream:
        format = detect_format(stream)
        if format in _NETWORKS:
            other = _NETWORKS[format](stream, Options(weight=None))
            return matched(other.nodes, by_text(known)), dict(other.columns)
        if format in _FRAMES:
            ids, columns = node_records(_FRAMES[format](stream), graph)
            return matched(ids, by_text(known)), columns
        return text_records(
            sheet_text(stream, "node") if format == "xlsx" else read_text(stream), graph
        )


def detect_format(stream: Stream) -> str | None:
    """Return the format that the content or else the extension shows, or None for plain text."""
    head = stream.head.replace(b"\0", b"")  # so that UTF-16 is recognized too
    for format, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return format
    return stream.suffix if stream.suffix in _TRUSTED_SUFFIXES else None
