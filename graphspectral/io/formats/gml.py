"""Reading GML. networkx misreads 1e-07 and refuses repeated edges; igraph refuses text ids, and
rounds long integers.
"""

import html
import re
from typing import Any

from graphspectral.core.graph import Graph
from graphspectral.io.fields import Listing, Record
from graphspectral.io.formats.guards import MOST_DEPTH
from graphspectral.io.options import Options
from graphspectral.io.streams import Stream, read_text
from graphspectral.io.values import typed_word
from graphspectral.runtime.errors import InputError

_PAIR = re.compile(
    r"""(?:\s++|\#[^\n]*+)*+(?:(\])|([^\s"\[\]]++)\s*+(?:(\[)|"([^"]*+)"|([^\s"\[\]]++))|(\S|\Z))"""
)
_ENTITY = re.compile(r"&#?\w{1,8};")
_GRAPHICS = {"x": "x", "y": "y", "z": "z", "w": "size", "fill": "color"}
Pairs = list[tuple[str, Any]]


def read_gml(stream: Stream, options: Options) -> Graph:
    """Name the nodes by their labels, or by igraph's names, where those tell them apart."""
    graphs = [value for key, value in _parse(read_text(stream)) if key == "graph"]
    if len(graphs) != 1 or not isinstance(graphs[0], list):
        raise InputError(f"a GML file must hold one graph, and this one has {len(graphs)}")
    found = Listing()
    is_undirected = ("directed", 1) not in graphs[0]
    for key, pairs in graphs[0]:
        if key not in ("node", "edge"):
            continue
        record = _record(pairs if isinstance(pairs, list) else [])
        try:
            if key == "node":
                found.add_node(record.pop("id"), record)
            else:
                own = record.pop("directed", not is_undirected)
                found.add_edge(record.pop("source"), record.pop("target"), record, not own)
        except KeyError as error:
            raise InputError(f"this is not valid GML: a {key} has no {error.args[0]}") from None
    return found.graph(options, ("label", "name"), ("value",))


def _parse(text: str) -> Pairs:
    stack: list[Pairs] = [[]]
    for match in _PAIR.finditer(text):
        closes, key, opens, quoted, bare, stray = match.groups()
        if stray or (closes and len(stack) == 1) or len(stack) > MOST_DEPTH:
            line = text.count("\n", 0, match.end()) + 1
            raise InputError(f"this is not valid GML: line {line} cannot be parsed")
        if closes:
            stack.pop()
        elif opens:
            inner: Pairs = []
            stack[-1].append((key, inner))
            stack.append(inner)
        elif bare:
            is_special = bare.lower().lstrip("+-") in ("nan", "inf")
            stack[-1].append((key, float(bare) if is_special else typed_word(bare)))
        elif key:
            plain = (
                _ENTITY.sub(lambda entity: html.unescape(entity[0]), quoted)
                if "&" in quoted
                else quoted
            )
            stack[-1].append((key, plain))
    if len(stack) > 1:
        raise InputError("this is not valid GML: it ends before a [ is closed")
    return stack[0]


def _record(pairs: Pairs) -> Record:
    """Flatten nested lists, as graphics.fill; a key that repeats gives a list, as in networkx."""
    record: Record = {}
    for key, value in pairs:
        if isinstance(value, list):
            for name, inner in _record(value).items():
                usual = _GRAPHICS.get(str(name)) if key == "graphics" else None
                record[usual if usual and usual not in record else f"{key}.{name}"] = inner
        elif key not in record:
            record[key] = value
        elif isinstance(record[key], list):
            record[key].append(value)
        else:
            record[key] = [record[key], value]
    return record
