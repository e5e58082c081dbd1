"""Reading GraphML as a stream, in any namespace or none."""

import re
import sys
from itertools import compress, count
from typing import Any

from graphspectral.io.formats.guards import MOST_DEPTH
from graphspectral.io.formats.xml_graph import Field, XmlGraph
from graphspectral.io.options import Options

_GRAPH, _OTHER = "graph", "other"
_YED_LOOKS = {
    ("node", "Geometry"): ["x", "y", "width", "height"],
    ("node", "Fill"): ["color"],
    ("edge", "LineStyle"): ["color"],
}
_STRIDE = 7  # splitting gives the gap before each match, then the pattern's six groups


class GraphmlReader(XmlGraph):
    """Nested graphs are flattened, and keys may be declared anywhere."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.open: list[tuple[str, Any]] = []
        """Each open element's role, with its node, edge, key or default direction."""
        self.n_graphs = 0
        self.fields["edge"]["@id"] = Field("id", "string")
        self.parser.StartElementHandler = self._start_root
        self.parser.EndElementHandler = self._end
        self.is_plain = True
        """Whether the bytes are UTF-8, and no DTD can give attributes defaults."""
        self.parser.XmlDeclHandler = self._on_declaration
        self.parser.StartDoctypeDeclHandler = lambda *_: setattr(self, "is_plain", False)
        if hasattr(self.parser, "SetReparseDeferralEnabled"):
            self.parser.SetReparseDeferralEnabled(False)  # `feed` needs each piece parsed at once

    def feed(self, chunk: bytes | str) -> None:
        """Take a run of plain edges with one regular expression, three times faster than expat.

        expat parses the run's first edge, which proves that it is no comment or quoted text.
        """
        start = chunk.find(b"<edge ") if isinstance(chunk, bytes) and self.is_plain else -1
        if start < 0 or not isinstance(chunk, bytes):
            return super().feed(chunk)
        super().feed(chunk[:start])
        n_edges, (pattern, key) = len(self.undirected), self._plain_edge()
        stop = max(start, chunk.rfind(b">") + 1)  # so that no character is cut in two
        text = chunk[start:stop].decode()
        first = pattern.match(text)
        end = start + len(first[0].encode()) if first and first[2] is not None else start
        super().feed(chunk[start:end])
        if len(self.undirected) == n_edges + 1 and self.open[-1][0] is _GRAPH:
            pieces = pattern.split(text)
            rest = pieces[-2] or ""
            self._add_plain_edges(pieces[_STRIDE : -1 - _STRIDE * bool(rest)], key)
            stop -= len(rest.encode())
            super().feed(b"\n" * chunk.count(b"\n", end, stop))
            end = stop
        return super().feed(chunk[end:])

    def _plain_edge(self) -> tuple[re.Pattern[str], str]:
        """Return a pattern for (id, source, target, id, value) or the rest, and the value's key."""
        key = next((key for key in self.values["edge"] if key != "@id"), "\0")
        name, space = r'([^"<&\x00-\x1f]*+)', r"[ \t\r\n]*+"
        value = rf'(?:<data key="{re.escape(key)}">([^<&\x00]*+)</data>{space})?'
        ends = rf'(?: id="{name}")? source="{name}" target="{name}"(?: id="{name}")?'
        edge = rf"{space}<edge{ends}{space}(?:/>|>{space}{value}</edge>)"
        return re.compile(rf"{edge}|(.+)", re.DOTALL), key

    def _add_plain_edges(self, pieces: list[str], key: str) -> None:
        first, n_edges = len(self.undirected), len(pieces) // _STRIDE
        names = [""] * (2 * n_edges)
        names[0::2], names[1::2] = pieces[2::_STRIDE], pieces[3::_STRIDE]
        self.ends.fromlist(list(map(self.positions.__getitem__, names)))
        self.undirected += bytes([self.open[-1][1]]) * n_edges
        for group, name in ((1, "@id"), (4, "@id"), (5, key)):
            if any(values := pieces[group::_STRIDE]):
                edges, texts = self.values["edge"][name]
                edges.fromlist(list(compress(count(first), values)))
                texts.extend(map(sys.intern if group == 5 else str, filter(None, values)))

    def _on_declaration(self, _version: str, encoding: str | None, _standalone: int) -> None:
        self.is_plain = (encoding or "utf-8").lower() == "utf-8"

    def _start_root(self, tag: str, _attributes: dict[str, str]) -> None:
        if tag.rpartition(":")[2] != "graphml":
            self.refuse(f"the document is <{tag}>, not <graphml>")
        self.open.append((_OTHER, None))
        self.parser.StartElementHandler = self._start

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        role, owner = self.open[-1]
        if tag == "edge" and role is _GRAPH:
            direction, positions = attributes.get("directed"), self.positions
            self.open.append(("edge", len(self.undirected)))
            self.ends.extend((positions[attributes["source"]], positions[attributes["target"]]))
            self.undirected.append(
                owner if direction is None else direction.lower() in ("false", "0")
            )
            self.keep("edge", len(self.undirected) - 1, "@id", attributes.get("id"))
        elif tag == "data" and role in ("edge", "node"):
            self._start_value(role, owner, attributes["key"])
        elif len(self.open) > MOST_DEPTH:
            self.too_deep()
        elif role in ("value", "foreign"):  # markup inside a value, such as yEd's drawings
            self._start_foreign(tag, attributes)
        elif ":" in tag:
            self._start(tag.rpartition(":")[2], attributes)
        else:
            self.open.append(self._start_structure(tag, attributes, role, owner))

    def _start_value(self, scope: str, row: int, key: str) -> None:
        self.open.append(("value", (scope, row, key)))
        self.start_text()

    def _start_foreign(self, tag: str, attributes: dict[str, str]) -> None:
        """Skip markup, except for the label, position and colour that yEd shows."""
        outer = next((item for role, item in self.open[::-1] if role == "value"), None)
        if self.in_value:
            self.stop_text()
        tag, (scope, row, _) = tag.rpartition(":")[2], outer or ("", 0, "")
        if tag == f"{scope.capitalize()}Label" and scope in self.fields:
            self._start_value(scope, row, "label")
            return
        for name in _YED_LOOKS.get((scope, tag), ()):
            self.fields[scope].setdefault(
                f"@{name}", Field(name, "string" if name == "color" else "double")
            )
            self.keep(scope, row, f"@{name}", attributes.get(name))
        self.open.append(("foreign", None))

    def _start_structure(
        self, tag: str, attributes: dict[str, str], role: str, owner: Any
    ) -> tuple[str, Any]:
        if tag == "node" and role is _GRAPH:
            self.declared.append(self.positions[attributes["id"]])
            return "node", self.declared[-1]
        if tag == "graph":
            self.n_graphs += len(self.open) == 1
            if self.n_graphs > 1:
                self.refuse("the file holds more than one graph; save each in a file of its own")
            inherited = next((item for role, item in self.open[::-1] if role is _GRAPH), True)
            default = attributes.get("edgedefault")
            return _GRAPH, inherited if default is None else default != "directed"
        if tag == "hyperedge":
            self.refuse("hyperedges are not supported; turn each into a node joined to its members")
        if tag in ("node", "edge"):
            self.refuse(f"<{tag}> must be directly inside <graph>")
        if tag == "key":
            key, scope = attributes["id"], attributes.get("for", "all")
            name = attributes.get("attr.name", "" if "yfiles.type" in attributes else key)
            scopes = [known for known in self.fields if scope in (known, "all")]
            for known in scopes:
                self.fields[known][key] = Field(name, attributes.get("attr.type", "string"))
            return "key", (scopes, key)
        if tag == "default" and role == "key":
            self.start_text()
            return "value", ("default", *owner)
        return "foreign" if tag in ("data", "desc") else _OTHER, None

    def _end(self, _tag: str) -> None:
        role, item = self.open.pop()
        if role != "value" or not self.in_value:
            return
        (scope, row, key), text = item, self.stop_text()
        if scope == "default":
            for known in row:
                self.fields[known][key] = self.fields[known][key]._replace(default=text)
        else:
            self.keep(scope, row, key, sys.intern(text))
