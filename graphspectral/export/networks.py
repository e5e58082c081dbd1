"""Writing a graph with its node attributes as GraphML or GEXF."""

from collections.abc import Iterator
from itertools import islice
from numbers import Integral, Real
from typing import IO, Any
from xml.sax.saxutils import escape

import numpy as np
import scipy.sparse as sp

from graphspectral.core.graph import Graph
from graphspectral.export.tables import NOT_IN_XML
from graphspectral.runtime.errors import InputError, brief

Columns = dict[str, list[Any]]

_ENTITIES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_BATCH = 20_000


def oriented_edges(graph: Graph) -> sp.coo_array:
    """Return the arcs if the source had any, and otherwise each edge once."""
    return sp.triu(graph.adjacency, format="coo") if graph.arcs is None else graph.arcs.tocoo()


def write_graphml(graph: Graph, columns: Columns, file: IO[bytes]) -> None:
    """Write GraphML, with each edge's weight."""
    ids, kinds = list(map(_text, graph.nodes)), list(map(_kind, columns.values()))

    def lines() -> Iterator[str]:
        yield _DECLARATION
        yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        for key, (name, kind) in enumerate(zip(columns, kinds, strict=True)):
            yield f'<key id="d{key}" for="node" attr.name="{_text(name)}" attr.type="{kind}"/>'
        yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>'
        yield f'<graph edgedefault="{_direction(graph)}">'
        for node, values in zip(ids, _cells(columns, kinds, len(ids)), strict=True):
            data = "".join(f'<data key="d{key}">{value}</data>' for key, value in values)
            yield f'<node id="{node}">{data}</node>'

    _write_lines(lines(), file)
    _write_edges(graph, ids, '><data key="weight">{}</data></edge>\n', file)
    file.write(b"</graph>\n</graphml>\n")


def write_gexf(graph: Graph, columns: Columns, file: IO[bytes]) -> None:
    """Write GEXF 1.2, which Gephi and networkx both read."""
    columns = dict(columns)
    ids, labels = list(map(_text, graph.nodes)), columns.pop("label", graph.nodes)
    kinds = list(map(_kind, columns.values()))

    def lines() -> Iterator[str]:
        yield _DECLARATION
        yield '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">'
        yield f'<graph defaultedgetype="{_direction(graph)}" mode="static">'
        yield '<attributes class="node" mode="static">'
        for key, (name, kind) in enumerate(zip(columns, kinds, strict=True)):
            yield f'<attribute id="{key}" title="{_text(name)}" type="{kind}"/>'
        yield "</attributes>\n<nodes>"
        for node, label, values in zip(ids, labels, _cells(columns, kinds, len(ids)), strict=True):
            data = "".join(f'<attvalue for="{key}" value="{value}"/>' for key, value in values)
            data = data and f"<attvalues>{data}</attvalues>"
            shown = node if label is None else _text(label)
            yield f'<node id="{node}" label="{shown}">{data}</node>'
        yield "</nodes>\n<edges>"

    _write_lines(lines(), file)
    _write_edges(graph, ids, ' weight="{}"/>\n', file, numbered=True)
    file.write(b"</edges>\n</graph>\n</gexf>\n")


def _direction(graph: Graph) -> str:
    return "undirected" if graph.arcs is None else "directed"


def _write_edges(
    graph: Graph, ids: list[str], ending: str, file: IO[bytes], numbered: bool = False
) -> None:
    """Piece each element together from texts that are made once for each node or weight."""
    edges = oriented_edges(graph)
    sources = np.array([f' source="{node}"' for node in ids], object)
    targets = np.array([f' target="{node}"' for node in ids], object)
    for start in range(0, edges.nnz, _BATCH):
        batch = slice(start, min(start + _BATCH, edges.nnz))
        weights, which = np.unique(edges.data[batch], return_inverse=True)
        pieces = np.empty((len(which), 4), object)
        numbers = range(batch.start, batch.stop)
        pieces[:, 0] = [f'<edge id="{number}"' for number in numbers] if numbered else ["<edge"]
        pieces[:, 1], pieces[:, 2] = sources[edges.row[batch]], targets[edges.col[batch]]
        pieces[:, 3] = np.array(list(map(ending.format, weights.tolist())), object)[which]
        file.write("".join(pieces.ravel().tolist()).encode())


def _kind(values: list[Any]) -> str:
    types = set(map(type, values)) - {type(None)}
    if types and types <= {bool, np.bool_}:
        return "boolean"
    if bool in types or not all(issubclass(kind, Real) for kind in types):
        return "string"
    if not all(issubclass(kind, Integral) for kind in types):
        return "double"
    return "long" if all(abs(int(value or 0)) < 2**63 for value in values) else "string"


def _cells(columns: Columns, kinds: list[str], n_nodes: int) -> Iterator[list[tuple[int, str]]]:
    """Yield each node's keys and values, as XML text."""
    # Java's parsers, which Gephi and Cytoscape use, spell these three their own way.
    special = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
    by_kind: dict[str, Any] = {
        "boolean": lambda value: str(value).lower(),
        "double": lambda value: special.get(text := str(float(value)), text),
        "long": str,
        "string": _text,
    }
    spelled = list(enumerate(zip(columns.values(), map(by_kind.__getitem__, kinds), strict=True)))
    for row in range(n_nodes):
        yield [
            (key, spell(cells[row])) for key, (cells, spell) in spelled if cells[row] is not None
        ]


def _text(value: Any) -> str:
    if NOT_IN_XML.search(text := str(value)):
        raise InputError(f"XML cannot hold the control character in {brief(text)}; use .csv")
    return escape(text, _ENTITIES)


def _write_lines(lines: Iterator[str], file: IO[bytes]) -> None:
    while batch := list(islice(lines, _BATCH)):
        file.write("\n".join([*batch, ""]).encode())
