"""What the GraphML and GEXF readers share: a guarded streaming parser, and the graph so far."""

import codecs
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import count
from typing import Any, NamedTuple, NoReturn
from xml.parsers import expat

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.names import take
from graphspectral.io.assembly import Description, choose_weight, graph_from_edges, unused_note
from graphspectral.io.formats.guards import MOST_DEPTH
from graphspectral.io.node_table import named_by
from graphspectral.io.options import Options
from graphspectral.io.streams import MOST_LINE_BYTES, Stream
from graphspectral.io.values import distinct_nodes, parse_number, parse_numbers
from graphspectral.runtime.errors import InputError, Option, brief, counted, listing

_CHUNK_BYTES = 2**20
_INTEGERS, _FLOATS = ("int", "integer", "long"), ("float", "double")


class Field(NamedTuple):
    """A declared node or edge attribute."""

    name: str
    kind: str
    default: str | None = None


class XmlGraph:
    """Collects nodes, edges and their values. Subclasses handle the elements."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.parser = expat.ParserCreate()
        self.positions: dict[str, int] = defaultdict(count().__next__)
        self.declared = array("i")
        self.text: list[str] = []
        self.in_value, self.n_values = False, 0
        self.ends, self.undirected = array("i"), bytearray()
        self.fields: dict[str, dict[str, Field]] = {"node": {}, "edge": {}}
        self.values: dict[str, dict[str, tuple[array[int], list[str]]]] = {
            scope: defaultdict(lambda: (array("i"), [])) for scope in self.fields
        }

    def read(self, stream: Stream) -> Graph:
        """Parse the stream and return its graph."""
        self._parse(stream)
        ids = list(self.positions)
        declared = np.frombuffer(self.declared, np.int32)
        # Nodes keep the order of their declarations, even where an edge named them earlier.
        order = np.concatenate([declared, np.arange(len(ids))])
        order = order[np.sort(np.unique(order, return_index=True)[1])]
        nodes = distinct_nodes([ids[i] for i in order.tolist()], self.options.node_type)
        description = Description(
            nodes, columns=self._node_columns(order), signed=self.options.signed
        )
        if len(strangers := order[len(np.unique(declared)) :]):
            names = listing(ids[i] for i in strangers)
            description.notes.append(f"{counted(len(strangers), 'undeclared node')}: {names}")
        weights = self._weights(description, ids)
        ends = np.argsort(order)[np.frombuffer(self.ends, np.int32)]
        undirected = np.frombuffer(self.undirected, bool)
        description = named_by(description, self.options.name_by)
        return graph_from_edges(description, ends[::2], ends[1::2], weights, undirected)

    def refuse(self, why: str) -> NoReturn:
        """Stop with a message that names the line."""
        raise InputError(f"line {self.parser.CurrentLineNumber}: {why}")

    def too_deep(self) -> NoReturn:
        """Stop at the limit of nesting."""
        self.refuse(f"elements are nested deeper than the limit of {MOST_DEPTH}")

    def _parse(self, stream: Stream) -> None:
        parser = self.parser
        parser.buffer_text = True
        # Without declarations nothing can expand, and expat itself never fetches anything.
        parser.EntityDeclHandler = lambda *_: self.refuse("XML entity declarations are refused")
        try:
            chunks: Any = iter(lambda: stream.file.read(_CHUNK_BYTES), b"")
            if stream.encoding:
                chunks = codecs.iterdecode(chunks, stream.encoding)
            progress, n_stalled = None, 0
            for chunk in chunks:
                self.feed(chunk)
                n_stalled = n_stalled + len(chunk) if progress == self._position() else 0
                progress = self._position()
                if n_stalled > MOST_LINE_BYTES:
                    self.refuse(f"a tag or value is over the limit of {MOST_LINE_BYTES >> 20} MiB")
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            hint = ("; if it is not UTF-8, pass ", Option("encoding")) * (
                "invalid token" in str(error)
            )
            raise InputError(f"the XML is broken: {error}", *hint) from None
        except KeyError as error:
            self.refuse(f"an element lacks its {error} attribute")
        except InputError:
            raise
        except (LookupError, ValueError) as error:
            raise InputError(
                f"{error}; check the file's encoding, or pass ", Option("encoding")
            ) from None

    def feed(self, chunk: bytes | str) -> None:
        """Parse the next piece of the document."""
        self.parser.Parse(chunk, False)

    def _position(self) -> Hashable:
        """Return something that changes unless one tag or value goes on and on."""
        return (self.n_values,) if self.in_value else self.parser.CurrentByteIndex

    def keep(self, scope: str, row: int, key: str, text: str | None) -> None:
        """Note a value of a node or an edge, if there is one."""
        if text is not None:
            rows, texts = self.values[scope][key]
            rows.append(row)
            texts.append(text)

    def start_text(self) -> None:
        """Begin to collect a value; all other text is never even decoded."""
        self.in_value = True
        self.parser.CharacterDataHandler = self.text.append

    def stop_text(self) -> str:
        """Return the value collected."""
        text = "".join(self.text)
        self.text.clear()
        self.parser.CharacterDataHandler = None
        self.in_value = False
        self.n_values += 1
        return text

    def _merged(self, scope: str) -> dict[str, list[tuple[Field, Any, list[str]]]]:
        """Group the values by name: networkx declares one key for each type that a name has."""
        fields, values = self.fields[scope], self.values[scope]
        groups = defaultdict(list)
        for key in fields | values:
            field = fields.get(key, Field(key, "string"))
            if field.name and (key in values or field.default is not None):
                groups[field.name].append((field, *values[key]))
        return groups

    def _column(self, group: list[tuple[Field, Any, list[str]]], size: int) -> list[Any]:
        defaults = [_typed(f.default, f.kind) for f, *_ in group if f.default is not None]
        column: list[Any] = (defaults[:1] or [None]) * size
        for field, rows, texts in group:
            if field.kind == "string" and len(rows) == size and rows == array("i", range(size)):
                column = texts
                continue
            for row, text in zip(rows, texts, strict=True):
                column[row] = _typed(text, field.kind)
        return column

    def _node_columns(self, order: Array) -> dict[Hashable, list[Any]]:
        groups = self._merged("node").items()
        return {name: list(take(self._column(group, len(order)), order)) for name, group in groups}

    def _weights(self, description: Description, ids: list[str]) -> Any:
        groups = self._merged("edge")
        name, size = choose_weight(groups, self.options.weight), len(self.undirected)
        description.notes += unused_note(other for other in groups if other not in (name, "id"))
        kept = (other for other in groups if other != name or name != "weight")
        description.edge_columns = {other: self._column(groups[other], size) for other in kept}
        if name is None:
            return None
        description.weight = repr(name)

        def edge_at(rows: Any) -> Callable[[int], str]:
            return lambda i: "the edge from {} to {}".format(
                *(brief(ids[end]) for end in self.ends[2 * rows[i] : 2 * rows[i] + 2])
            )

        defaults = [f.default for f, *_ in groups[name] if f.default and f.default.strip()]
        (default,) = parse_numbers(defaults[:1] or ["1"], lambda _: "the default", False)
        weights = np.full(len(self.undirected), default)
        for _, rows, texts in groups[name]:
            words = texts
            if not all(map(str.strip, texts)) or "," in "".join(texts):
                words = [text.strip() or str(default) for text in texts]
            edges, numbers = (
                np.frombuffer(rows, np.int32),
                parse_numbers(words, edge_at(rows), False),
            )
            weights[edges] = 0
            np.add.at(weights, edges, numbers)  # a dynamic weight has a value for each spell
        return weights


def _typed(text: str, kind: str) -> Any:
    """Convert a value to its declared type; one that does not fit stays text."""
    try:
        if kind in _INTEGERS:
            return int(text)
        if kind in _FLOATS:
            return parse_number(text.strip())
        if kind == "boolean":
            return {"true": True, "1": True, "false": False, "0": False}[text.strip().lower()]
    except ValueError, KeyError:
        return text if text.strip() else None
    return text
