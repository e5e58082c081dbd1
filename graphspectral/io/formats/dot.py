"""Reading Graphviz's DOT, which pydot parses. networkx's reader loses the edges of subgraphs."""

import re
from typing import Any

from graphspectral.core.graph import Graph
from graphspectral.io.fields import Listing, Record
from graphspectral.io.formats.guards import reading
from graphspectral.io.options import Options
from graphspectral.io.streams import Stream, read_text
from graphspectral.io.values import typed_word
from graphspectral.runtime.errors import InputError

# pydot passes attributes as keywords, so those named like its own arguments have to be quoted.
_ARGUMENT = re.compile(r'("(?:[^"\\]|\\.)*+")|(?<![\w.])(?:name|src|dst|obj_dict|self)(?=\s*+=)')
_NAME = re.compile(r'"((?:[^"\\]|\\.)*+)"|(<.*>|[^:]*+)', re.DOTALL)


def read_dot(stream: Stream, options: Options) -> Graph:
    """Flatten subgraphs and drop ports. Ids stay text."""
    from pydot.dot_parser import GraphParser

    with reading("DOT"):
        text = _ARGUMENT.sub(lambda match: match[1] or f'"{match[0]}"', read_text(stream))
        graphs = GraphParser.parser.parse_string(text, parse_all=True)
        if len(graphs) != 1:
            raise InputError("the file holds more than one graph; save each in a file of its own")
        top, nodes, edges = graphs[0].obj_dict, dict[str, Record](), list[tuple[str, str, Record]]()
        _walk(top, {"node": {}, "edge": {}}, nodes, edges)
    found, is_undirected = Listing(list(nodes), list(nodes.values())), top["type"] == "graph"
    if top["strict"]:  # a repeat only restates its edge
        merged: dict[Any, tuple[str, str, Record]] = {}
        for edge in edges:
            key = frozenset(edge[:2]) if is_undirected else edge[:2]
            merged[key] = (*edge[:2], merged.get(key, edge)[2] | edge[2])
        edges = list(merged.values())
    for source, target, record in edges:
        found.add_edge(source, target, record, is_undirected)
    return found.graph(options, ["name"])


def _walk(
    graph: Any, defaults: dict[str, Record], nodes: dict[str, Record], edges: list[Any]
) -> list[str]:
    """Collect a graph's statements in order, and return the nodes that it mentions."""
    defaults, mentioned = dict(defaults), []
    statements = (
        s
        for kind in ("nodes", "edges", "subgraphs")
        for group in graph[kind].values()
        for s in group
    )

    def members(end: Any, is_new: bool = True) -> list[str]:
        if not isinstance(end, str):
            return _walk(end, defaults, nodes, edges if is_new else [])
        nodes.setdefault(name := _text(end), dict(defaults["node"]))
        return [name]

    last = None
    for statement in sorted(statements, key=lambda statement: statement["sequence"]):
        given = statement["attributes"].items()
        record: Record = {
            _text(key): typed_word(_text(value or "true", False)) for key, value in given
        }
        if statement["type"] == "edge":
            first, second = statement["points"]
            sources, targets, last = members(first, first != last), members(second), second
            edges += [(s, t, defaults["edge"] | record) for s in sources for t in targets]
            mentioned += sources + targets
        elif statement["type"] != "node":
            mentioned += members(statement)
        elif (keyword := statement["name"].lower()) in ("node", "edge", "graph"):
            defaults[keyword] = defaults.get(keyword, {}) | record
        else:
            mentioned += members(statement["name"])
            nodes[mentioned[-1]] |= record
    return list(dict.fromkeys(mentioned))


def _text(token: str, is_name: bool = True) -> str:
    match = _NAME.match(token)
    if match is None or match[1] is None:
        return match[2] if match and is_name else token
    return match[1].replace('\\"', '"').replace("\\\n", "")
