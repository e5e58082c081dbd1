"""Reading a graph file: telling its format, and calling that format's reader."""

import re
from collections.abc import Callable
from types import EllipsisType
from typing import Any

from graphspectral.core.errors import check_choice
from graphspectral.core.graph import Graph
from graphspectral.io.edge_table import Options
from graphspectral.io.edgelist import read_delimited
from graphspectral.io.graphml import GraphmlReader
from graphspectral.io.node_table import node_records, with_node_table
from graphspectral.io.streams import Stream, opened, read_text
from graphspectral.io.values import NodeType

_READERS: dict[str, Callable[[Stream, Options], Graph]] = {
    "edgelist": lambda stream, options: read_delimited(read_text(stream), options, "edgelist"),
    "adjacency": lambda stream, options: read_delimited(read_text(stream), options, "adjacency"),
    "graphml": lambda stream, options: GraphmlReader(options).read(stream),
}
FORMATS = tuple(_READERS)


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
) -> Graph:
    """Read a graph from a path, an open file or "-" for standard input, plain or compressed.

    `weight` and `nodes` are as for `as_graph`. The others settle what a file leaves open:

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
    options = Options(weight, node_type, source, target, header, delimiter, comments, name_by)
    with opened(path, encoding) as stream:
        format = format or _detect_format(stream)
        if format is None:
            graph = read_delimited(read_text(stream), options)
        else:
            graph = _READERS[format](stream, options)
    return graph if nodes is None else with_node_table(graph, *node_records(nodes, graph, encoding))


def _detect_format(stream: Stream) -> str | None:
    head = stream.head.replace(b"\0", b"")
    if stream.suffix == "graphml" or re.match(rb"\W{0,9}<(\?xml|!--|!DOCTYPE|(\w+:)?graphml)", head):
        return "graphml"
    return None
