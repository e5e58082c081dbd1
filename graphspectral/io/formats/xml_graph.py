"""What the GraphML and GEXF readers share: a guarded streaming parser, and the graph so far."""

import codecs
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import count
from typing import Any, NamedTuple, NoReturn
from xml.parsers import expat

import numpy as np

from graphspectral.core.graph import Graph
from graphspectral.io.assembly import Description, choose_weight, graph_from_edges, unused_note
from graphspectral.io.node_table import named_by
from graphspectral.io.options import Options
from graphspectral.io.streams import MOST_LINE_BYTES, Stream
from graphspectral.io.values import distinct_nodes, parse_number, parse_numbers
from graphspectral.runtime.errors import InputError, Option, brief, counted, listing

MOST_DEPTH = 1000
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
            nodes, columns=self._node_columns(order.tolist()), signed=self.options.signed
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

    def _node_columns(self, order: list[int]) -> dict[Hashable, list[Any]]:
        columns: dict[Hashable, list[Any]] = {}
        for name, group in self._merged("node").items():
            defaults = [_typed(f.default, f.kind) for f, *_ in group if f.default is not None]
            column: list[Any] = (defaults[:1] or [None]) * len(order)
            for field, rows, texts in group:
                for row, text in zip(rows, texts, strict=True):
                    column[row] = _typed(text, field.kind)
            columns[name] = [column[row] for row in order]
        return columns

    def _weights(self, description: Description, ids: list[str]) -> Any:
        groups = self._merged("edge")
        name = choose_weight(groups, self.options.weight)
        description.notes += unused_note(
            other
            for other, group in groups.items()
            if other != name and group[0][0].kind in _INTEGERS + _FLOATS
        )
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
            weights[np.frombuffer(rows, np.int32)] = parse_numbers(words, edge_at(rows), False)
        return weights

    def wants_edge_values(self, key: str) -> bool:
        """Tell whether a key could be the weight, or has not yet been seen on any edge."""
        field, weight = self.fields["edge"].get(key), self.options.weight
        wanted = "weight" if weight is ... else str(weight).lower()
        return field is None or field.name.lower() == wanted or key not in self.values["edge"]


def _typed(text: str, kind: str) -> Any:
    """Convert a value to its declared type; one that does not fit stays text."""
    try:
        if kind in _INTEGERS:
            return int(text)
        if kind in _FLOATS:
            return parse_number(text.strip())
        if kind == "boolean":
            return {"true": True, "1": True, "false": False, "0": False}[text.strip().lower()]
    except (ValueError, KeyError):
        return text if text.strip() else None
    return text
