"""Reading GraphML as a stream, in any namespace or none."""

import re
import sys
from itertools import compress, count
from typing import Any

from graphspectral.io.formats.xml_graph import MOST_DEPTH, Field, XmlGraph
from graphspectral.io.options import Options

_GRAPH, _OTHER = "graph", "other"
_STRIDE = 5  # splitting gives the gap before each match, then the pattern's four groups


class GraphmlReader(XmlGraph):
    """Nested graphs are flattened, and keys may be declared anywhere."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.open: list[tuple[str, Any]] = []
        """Each open element's role, with its node, edge, key or default direction."""
        self.n_graphs = 0
        self.kept_edge_keys: set[str] = set()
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
        end = start + len(first[0].encode()) if first and first[1] is not None else start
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
        """Return a pattern for (source, target, weight) or the rest, and the weight's key."""
        seen = list(self.values["edge"])
        key = next((key for key in seen if self.wants_edge_values(key)), "\0")
        skipped = "|".join(["\0", *(re.escape(k) for k in seen if not self.wants_edge_values(k))])
        name, space = r'[^"<&\x00-\x1f]*+', r"[ \t\r\n]*+"
        other = rf'(?:<data key="(?:{skipped})">[^<&]*+</data>{space})*+'
        weight = rf'(?:<data key="{re.escape(key)}">([^<&\x00]*+)</data>{space})?'
        ends = rf'(?: id="{name}")? source="({name})" target="({name})"(?: id="{name}")?'
        edge = rf"{space}<edge{ends}{space}(?:/>|>{space}{other}{weight}{other}</edge>)"
        return re.compile(rf"{edge}|(.+)", re.DOTALL), key

    def _add_plain_edges(self, pieces: list[str], key: str) -> None:
        first, n_edges = len(self.undirected), len(pieces) // _STRIDE
        names = [""] * (2 * n_edges)
        names[0::2], names[1::2] = pieces[1::_STRIDE], pieces[2::_STRIDE]
        self.ends.fromlist(list(map(self.positions.__getitem__, names)))
        self.undirected += bytes([self.open[-1][1]]) * n_edges
        if any(weights := pieces[3::_STRIDE]):
            edges, texts = self.values["edge"][key]
            edges.fromlist(list(compress(count(first), weights)))
            texts.extend(map(sys.intern, filter(None, weights)))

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
        elif tag == "data" and role in ("edge", "node"):
            self._start_value(role, owner, attributes["key"])
        elif len(self.open) > MOST_DEPTH:
            self.too_deep()
        elif role in ("value", "foreign"):  # markup inside a value, such as yEd's drawings
            self._start_foreign(tag)
        elif ":" in tag:
            self._start(tag.rpartition(":")[2], attributes)
        else:
            self.open.append(self._start_structure(tag, attributes, role, owner))

    def _start_value(self, scope: str, row: int, key: str) -> None:
        if scope == "edge" and key not in self.kept_edge_keys:
            if not self.wants_edge_values(key):
                self.open.append(("foreign", None))
                return
            if key in self.values["edge"]:
                self.kept_edge_keys.add(key)
        self.open.append(("value", (scope, row, key)))
        self.start_text()

    def _start_foreign(self, tag: str) -> None:
        """Skip markup, except for the label that yEd shows on a node."""
        outer = next((item for role, item in self.open[::-1] if role == "value"), None)
        if self.in_value:
            self.stop_text()
        if tag.endswith(":NodeLabel") and outer and outer[0] == "node":
            self._start_value("node", outer[1], "label")
        else:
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
            rows, texts = self.values[scope][key]
            rows.append(row)
            texts.append(sys.intern(text))
