"""Networks that other libraries read: GML, Pajek, Matrix Market and npz."""

import html
import io
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.graph import Graph
from graphspectral.io.assembly import Description
from graphspectral.io.formats.guards import check_declared, reading, unpacked_size
from graphspectral.io.matrices import from_matrix
from graphspectral.io.node_table import named_by
from graphspectral.io.objects import from_igraph
from graphspectral.io.options import Options
from graphspectral.io.streams import Stream, read_text
from graphspectral.io.values import distinct_nodes, text_ids
from graphspectral.runtime.errors import InputError, Option


def read_gml(stream: Stream, options: Options) -> Graph:
    """Read GML through igraph; networkx refuses repeated edges and any text beyond ASCII."""
    text = read_text(stream)
    if re.search(r"(?im)^\s*weight\s+[+-]?nan\b", text) and options.weight is not None:
        raise InputError("an edge has the weight NaN; ", Option("weight", None), " ignores weights")
    # igraph knows named entities such as &amp;, but not the numbered ones that networkx writes.
    text = re.sub(
        r"&#\w{1,8};", lambda m: html.escape(html.unescape(m[0])).replace("&#x27;", "'"), text
    )
    source = _through_igraph(text, "GML")
    ids = _pop_attribute(source, "id") or list(range(source.vcount()))
    return _named_graph(source, ids, "label", options)


def read_pajek(stream: Stream, options: Options) -> Graph:
    """Read Pajek through igraph; networkx merges vertices that share a label."""
    text = read_text(stream)
    for count in re.findall(r"(?i)\*vertices\s+(\d{1,30})", text):
        check_declared(int(count), len(text))
    source = _through_igraph(text, "Pajek")
    labels = _pop_attribute(source, "name"), _pop_attribute(source, "id")
    if any(labels):
        source.vs["label"] = text_ids(labels[0] or labels[1])
    return _named_graph(source, range(1, source.vcount() + 1), "label", options)


def _through_igraph(text: str, format: str) -> Any:
    import igraph

    with tempfile.TemporaryDirectory() as folder, reading(format):
        path = Path(folder, "graph")
        path.write_bytes(text.encode() + b"\n")
        source = getattr(igraph.Graph, f"Read_{format}")(str(path))
        # igraph holds every number as a float, and a missing value as NaN or "".
        for items in (source.vs, source.es):
            for name in items.attributes():
                values = [None if value != value or value == "" else value for value in items[name]]
                whole = all(
                    isinstance(v, float) and v.is_integer() for v in values if v is not None
                )
                items[name] = [v if v is None or not whole else int(v) for v in values]
    return source


def _pop_attribute(source: Any, name: str) -> list[Any]:
    if name not in source.vs.attributes():
        return []
    values: list[Any] = source.vs[name]
    del source.vs[name]
    return values


def _named_graph(source: Any, ids: Any, label: str, options: Options) -> Graph:
    """Name nodes by their labels where those tell them apart, as networkx does, or else by id."""
    columns: Any = {name: _pop_attribute(source, name) for name in source.vs.attributes()}
    description = Description(ids if isinstance(ids, range) else tuple(ids), columns=columns)
    is_distinct = len(set(columns.get(label, ())) - {None}) == len(ids) > 0
    description = named_by(description, options.name_by or (label if is_distinct else None))
    source.vs["name"] = list(description.nodes)
    graph = from_igraph(source, options)
    return _retyped(replace(graph, columns=description.columns), options)


def _retyped(graph: Graph, options: Options) -> Graph:
    if options.node_type is None:
        return graph
    return replace(graph, nodes=distinct_nodes(list(graph.nodes), options.node_type))


def read_matrix_market(stream: Stream, options: Options) -> Graph:
    """Read Matrix Market through SciPy. Nodes are numbered from 1, as in the file."""
    from scipy.io import mminfo, mmread

    # Some collections write the banner with one percent sign.
    text = re.sub(r"(?i)\A\s*%+ ?MatrixMarket", "%%MatrixMarket", read_text(stream))
    content = text.encode() + b"\n"
    with reading("Matrix Market"):
        n_rows, n_columns, n_entries, *_ = mminfo(io.BytesIO(content))
        check_declared(max(n_rows, n_columns), len(content))
        if n_entries > len(content):
            raise InputError(f"the file declares {n_entries:,} entries, more than it can hold")
        matrix = mmread(io.BytesIO(content), spmatrix=False)
    return _retyped(from_matrix(matrix, options, range(1, n_rows + 1)), options)


def read_npz(stream: Stream, options: Options) -> Graph:
    """Read a matrix that `scipy.sparse.save_npz` wrote. Nothing is unpickled."""
    with reading("SciPy npz"):
        n_bytes = unpacked_size(stream, most_expansion=1100)  # constant weights pack that well
        if "header" in np.load(stream.file):
            raise InputError("this is a stored result; open it with gs.load")
        stream.file.seek(0)
        matrix = sp.load_npz(stream.file)
        check_declared(max(matrix.shape), n_bytes)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
    return _retyped(from_matrix(matrix, options), options)
