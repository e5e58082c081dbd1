"""Reading JSON: a list with an object for each edge, or nodes and links as networkx, d3,
Cytoscape and VOSviewer write them.
"""

import json
import math
from typing import Any

from graphspectral.core.graph import Graph
from graphspectral.core.names import by_text
from graphspectral.io.fields import Listing, Record
from graphspectral.io.formats.guards import reading
from graphspectral.io.formats.table_files import hashable, rows_frame
from graphspectral.io.options import Options
from graphspectral.io.streams import Stream, read_text
from graphspectral.io.tables.edges import from_edge_table
from graphspectral.io.tables.views import FrameTable
from graphspectral.runtime.errors import InputError

_END_KEYS = (("source", "target"), ("source_id", "target_id"), ("from", "to"))
_ID_KEYS = ("id", "key", "name")


def read_json(stream: Stream, options: Options) -> Graph:
    """Read whichever of those the file holds."""
    with reading("JSON"):
        content = json.loads(read_text(stream, math.inf))  # JSON often has no line ends at all
        if not _is_elements(content) and not isinstance(content, dict):
            return from_edge_table(FrameTable(rows_frame(content)), options)
        nodes, links = _nodes_and_links(content)
        is_map = isinstance(content, dict) and "network" in content
        is_undirected = is_map or (isinstance(content, dict) and content.get("directed") is False)
        found, key = Listing(), next((k for k in _ID_KEYS if all(k in n for n in nodes)), None)
        for position, record in enumerate(nodes):
            found.add_node(hashable(record.pop(key)) if key else position, record)
        pair = next((keys for keys in _END_KEYS if all(keys[0] in link for link in links)), None)
        if pair is None:
            raise InputError("some links have no source; each needs a source and a target")
        for record in links:
            source, target = (record.pop(end) for end in pair)
            ends = (
                hashable(end[key] if isinstance(end, dict) else end) for end in (source, target)
            )
            found.add_edge(next(ends), next(ends), record, is_undirected)
        found.ends = _declared_ends(found.ends, found.ids, key == "id")
    return found.graph(options, ["label"] * is_map, ("value", "strength"))


def _is_elements(content: Any) -> bool:
    return (
        isinstance(content, list)
        and bool(content)
        and all(isinstance(item, dict) and isinstance(item.get("data"), dict) for item in content)
    )


def _nodes_and_links(content: Any) -> tuple[list[Record], list[Record]]:
    for wrapper in ("network", "elements", "graph"):
        if isinstance(content, dict) and not {"links", "edges"} & content.keys():
            content = content.get(wrapper) or content
    if _is_elements(content):
        items = list(map(_flat, content))
        return [i for i in items if "source" not in i], [i for i in items if "source" in i]
    lists = [content.get(key) for key in ("links", "edges") if key in content]
    if not lists or not isinstance(lists[0], list):
        raise InputError(
            "this JSON has no list of links or edges; it must be node-link data, or a list with an "
            "object for each edge"
        )
    nodes = content.get("nodes", content.get("items", []))
    return list(map(_flat, nodes)), list(map(_flat, lists[0]))


def _flat(item: Any) -> Record:
    """Lift the fields that Cytoscape and sigma keep one level down."""
    record = dict(item) if isinstance(item, dict) else {"id": item}
    for key in ("data", "attributes", "position"):
        if isinstance(record.get(key), dict):
            record |= record.pop(key)
    return record


def _declared_ends(ends: list[Any], ids: list[Any], has_ids: bool) -> list[Any]:
    """An end is a node's id, which one side may have as text, or in d3 its position in the list."""
    if set(ends) <= set(ids) and (has_ids or all(isinstance(end, str) for end in ends)):
        return ends
    words = [str(end).removesuffix(".0") for end in ends]
    by_position = {str(position): node for position, node in enumerate(ids)}
    readings = [
        [nodes[word] for word in words]
        for nodes in (by_position, by_text(ids))
        if set(words) <= nodes.keys()
    ][: 1 + has_ids]
    if readings and readings[0] != readings[-1]:
        raise InputError(
            "the links' numbers may be the nodes' ids or their positions; write them as the ids are"
        )
    return readings[0] if readings else ends
