"""Writing a graph with its attributes as GraphML or GEXF."""

from collections.abc import Iterator
from itertools import chain, islice, repeat
from operator import add
from typing import IO, Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.graph import Graph
from graphspectral.core.records import EdgeRecords
from graphspectral.export.looks import pop_looks, with_looks
from graphspectral.export.xml_values import Columns, as_text, cells, kind_of

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_GEXF = "http://www.gexf.net/1.2draft"
_BATCH = 20_000


def write_graphml(graph: Graph, columns: Columns, file: IO[bytes]) -> None:
    """Write GraphML, with each edge's weight and attributes."""
    ids, edges = list(map(as_text, graph.nodes)), _listed_edges(graph)
    columns, edge_columns = with_looks(columns), _edge_columns(edges)
    edge_ids = _own_ids(edge_columns)

    def keys(scope: str, columns: Columns) -> Iterator[str]:
        for key, (name, values) in enumerate(columns.items()):
            title = f'attr.name="{as_text(name)}" attr.type="{kind_of(values)}"'
            yield f'<key id="{scope[0]}{key}" for="{scope}" {title}/>'

    def data(scope: str, columns: Columns, size: int) -> Iterator[str]:
        for values in cells(columns, size):
            yield "".join(f'<data key="{scope[0]}{key}">{text}</data>' for key, text in values)

    def lines() -> Iterator[str]:
        yield _DECLARATION
        yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        yield from chain(keys("node", columns), keys("edge", edge_columns))
        yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>'
        yield f'<graph edgedefault="{_direction(edges)}">'
        for node, content in zip(ids, data("node", columns, len(ids)), strict=True):
            yield f'<node id="{node}">{content}</node>'

    _write_lines(lines(), file)
    contents = data("edge", edge_columns, len(edges.sources)) if edge_columns else None
    heads = _heads(edges, edge_ids, {}, ' directed="false"')
    _write_edges(edges, ids, heads, '><data key="weight">{}</data>', contents, file)
    file.write(b"</graph>\n</graphml>\n")


def write_gexf(graph: Graph, columns: Columns, file: IO[bytes]) -> None:
    """Write GEXF 1.2, which Gephi and networkx both read."""
    ids, edges = list(map(as_text, graph.nodes)), _listed_edges(graph)
    columns, edge_columns, n_edges = with_looks(columns), _edge_columns(edges), len(edges.sources)
    labels, edge_ids = columns.pop("label", graph.nodes), _own_ids(edge_columns, is_unique=True)
    edge_labels = {"label": edge_columns.pop("label")} if "label" in edge_columns else {}
    looks, edge_looks = (
        pop_looks(columns, len(ids), "node"),
        pop_looks(edge_columns, n_edges, "edge"),
    )

    def declared(scope: str, columns: Columns) -> Iterator[str]:
        yield f'<attributes class="{scope}" mode="static">'
        for key, (name, values) in enumerate(columns.items()):
            yield f'<attribute id="{key}" title="{as_text(name)}" type="{kind_of(values)}"/>'
        yield "</attributes>"

    def contents(columns: Columns, looks: list[str]) -> Iterator[str]:
        for values, look in zip(cells(columns, len(looks)), looks, strict=True):
            data = "".join(f'<attvalue for="{key}" value="{text}"/>' for key, text in values)
            yield (data and f"<attvalues>{data}</attvalues>") + look

    def lines() -> Iterator[str]:
        yield _DECLARATION
        yield f'<gexf xmlns="{_GEXF}" xmlns:viz="{_GEXF}/viz" version="1.2">'
        yield f'<graph defaultedgetype="{_direction(edges)}" mode="static">'
        yield from chain(declared("node", columns), declared("edge", edge_columns), ["<nodes>"])
        for node, label, content in zip(ids, labels, contents(columns, looks), strict=True):
            shown = node if label is None else as_text(label)
            yield f'<node id="{node}" label="{shown}">{content}</node>'
        yield "</nodes>\n<edges>"

    _write_lines(lines(), file)
    heads = _heads(edges, edge_ids or range(n_edges), edge_labels, ' type="undirected"')
    inner = contents(edge_columns, edge_looks) if edge_columns or any(edge_looks) else None
    _write_edges(edges, ids, heads, ' weight="{}">', inner, file)
    file.write(b"</edges>\n</graph>\n</gexf>\n")


def _listed_edges(graph: Graph) -> EdgeRecords:
    """Return the source's own edges; or else the arcs, if there are any, or each edge once."""
    if graph.records is not None:
        return graph.records
    edges = sp.triu(graph.adjacency, format="coo") if graph.arcs is None else graph.arcs.tocoo()
    return EdgeRecords(edges.row, edges.col, edges.data, np.full(edges.nnz, graph.arcs is None), {})


def _edge_columns(edges: EdgeRecords) -> Columns:
    """A field called weight that was not used as one makes way, under a new name."""
    columns = {}
    for name, values in edges.columns.items():
        if str(name).lower() != "weight":
            columns[str(name)] = values
        elif [1 if value is None else value for value in values] != edges.weights.tolist():
            columns[f"{name}_earlier"] = values
    return with_looks(columns)


def _own_ids(columns: Columns, is_unique: bool = False) -> list[Any] | None:
    """Take out the field `id`, if it can be the elements' own."""
    ids = columns.get("id", [None])
    if not all(isinstance(value, str) for value in ids) or (is_unique and len(set(ids)) < len(ids)):
        return None
    return columns.pop("id")


def _direction(edges: EdgeRecords) -> str:
    return "undirected" if edges.undirected.all() else "directed"


def _heads(edges: EdgeRecords, ids: Any, named: Columns, undirected: str) -> Iterator[str]:
    """Yield the start of each edge's element. Among arcs, an undirected edge says so."""
    heads: Any = repeat("<edge")
    if ids is not None:
        heads = map('<edge id="{}"'.format, ids if isinstance(ids, range) else map(as_text, ids))
    for name, values in named.items():
        attributes = ("" if v is None else f' {name}="{as_text(v)}"' for v in values)
        heads = map(add, heads, attributes, strict=False)
    if edges.undirected.any() and not edges.undirected.all():
        marks = (undirected * flag for flag in edges.undirected.tolist())
        heads = map(add, heads, marks, strict=False)
    return iter(heads)


def _write_edges(
    edges: EdgeRecords,
    ids: list[str],
    heads: Iterator[str],
    weight: str,
    contents: Iterator[str] | None,
    file: IO[bytes],
) -> None:
    """Piece each element together from texts that are made once for each node or weight."""
    sources = np.array([f' source="{node}"' for node in ids], object)
    targets = np.array([f' target="{node}"' for node in ids], object)
    weight += "</edge>\n" * (contents is None)
    for start in range(0, len(edges.sources), _BATCH):
        batch = slice(start, start + _BATCH)
        weights, which = np.unique(edges.weights[batch], return_inverse=True)
        pieces = np.empty((len(which), 4 + (contents is not None)), object)
        pieces[:, 0] = list(islice(heads, len(which)))
        pieces[:, 1], pieces[:, 2] = sources[edges.sources[batch]], targets[edges.targets[batch]]
        pieces[:, 3] = np.array(list(map(weight.format, weights.tolist())), object)[which]
        if contents is not None:
            pieces[:, 4] = [content + "</edge>\n" for content in islice(contents, len(which))]
        file.write("".join(pieces.ravel().tolist()).encode())


def _write_lines(lines: Iterator[str], file: IO[bytes]) -> None:
    while batch := list(islice(lines, _BATCH)):
        file.write("\n".join([*batch, ""]).encode())
