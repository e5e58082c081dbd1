"""Formats that other libraries already read: GML, Pajek, Matrix Market, npz, Parquet and xlsx."""

import csv
import html
import io
import json
import re
import tempfile
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import scipy.sparse as sp

from graphspectral.core.errors import InputError, listing
from graphspectral.core.extras import import_extra
from graphspectral.core.graph import Graph
from graphspectral.io.assembly import Description
from graphspectral.io.edge_table import Options
from graphspectral.io.formulas import escape
from graphspectral.io.node_table import named_by
from graphspectral.io.objects import from_igraph, from_matrix
from graphspectral.io.streams import Stream, read_text
from graphspectral.io.values import distinct_nodes, text_ids

if TYPE_CHECKING:
    import pandas as pd

MOST_UNMENTIONED_NODES = 5_000_000
MOST_EXPANSION = 200
_LEAST_SUSPECT_BYTES = 2**27


@contextmanager
def _reading(format: str) -> Iterator[None]:
    """Libraries report a damaged file with errors of every type."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        why = re.sub(r"^Error at \S+: ", "", str(error)) or type(error).__name__
        raise InputError(f"this is not valid {format}: {why}") from None


def _check_declared(n_nodes: int, n_bytes: int) -> None:
    if n_nodes > n_bytes + MOST_UNMENTIONED_NODES:
        raise InputError(f"the file declares {n_nodes:,} nodes, far more than it can hold")


def read_gml(stream: Stream, options: Options) -> Graph:
    """Read GML through igraph; networkx refuses repeated edges and any text beyond ASCII."""
    text = read_text(stream)
    if re.search(r"(?im)^\s*weight\s+[+-]?nan\b", text) and options.weight is not None:
        raise InputError("an edge has the weight NaN; weight=None ignores weights")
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
        _check_declared(int(count), len(text))
    source = _through_igraph(text, "Pajek")
    labels = _pop_attribute(source, "name"), _pop_attribute(source, "id")
    if any(labels):
        source.vs["label"] = text_ids(labels[0] or labels[1])
    return _named_graph(source, range(1, source.vcount() + 1), "label", options)


def _through_igraph(text: str, format: str) -> Any:
    import igraph

    with tempfile.TemporaryDirectory() as folder, _reading(format):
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
    with _reading("Matrix Market"):
        n_rows, n_columns, n_entries, *_ = mminfo(io.BytesIO(content))
        _check_declared(max(n_rows, n_columns), len(content))
        if n_entries > len(content):
            raise InputError(f"the file declares {n_entries:,} entries, more than it can hold")
        matrix = mmread(io.BytesIO(content), spmatrix=False)
    return _retyped(from_matrix(matrix, options, range(1, n_rows + 1)), options)


def read_npz(stream: Stream, options: Options) -> Graph:
    """Read a matrix that `scipy.sparse.save_npz` wrote. Nothing is unpickled."""
    with _reading("SciPy npz"):
        n_bytes = _unpacked_size(stream, most_expansion=1100)  # constant weights pack that well
        matrix = sp.load_npz(stream.file)
        _check_declared(max(matrix.shape), n_bytes)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
    return _retyped(from_matrix(matrix, options), options)


def _unpacked_size(stream: Stream, most_expansion: int) -> int:
    members = zipfile.ZipFile(stream.file).infolist()
    stream.file.seek(0)
    size = sum(member.file_size for member in members)
    if size > max(_LEAST_SUSPECT_BYTES, most_expansion * sum(m.compress_size for m in members)):
        raise InputError(f"the file unpacks to over {most_expansion} times its size, the limit")
    return size


def parquet_frame(stream: Stream) -> "pd.DataFrame":
    """Return a Parquet table; gaps leave integers as they are."""
    parquet = import_extra("pyarrow.parquet", "parquet")
    with _reading("Parquet"):
        table = parquet.read_table(stream.file)
        nested = [field.name for field in table.schema if field.type.num_fields]
        frame: pd.DataFrame = table.drop_columns(nested).to_pandas(integer_object_nulls=True)
    return frame


def json_frame(stream: Stream) -> "pd.DataFrame":
    """Return a JSON list with an object a row."""
    import pandas as pd

    with _reading("JSON"):
        rows = json.loads(read_text(stream))
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise InputError("a JSON table must be a list with an object a row")
        return (
            pd.DataFrame(rows, dtype=object).map(_hashable).convert_dtypes(convert_floating=False)
        )


def _hashable(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return str(value) if isinstance(value, dict) else value


def sheet_text(stream: Stream, subject: str) -> str:
    """Return a workbook's one sheet, or the one whose title names the subject, as TSV."""
    openpyxl = import_extra("openpyxl", "excel")
    import_extra("defusedxml", "excel")  # openpyxl then refuses XML entities
    text = io.StringIO()
    with _reading("xlsx"):
        _unpacked_size(stream, MOST_EXPANSION)
        sheets = openpyxl.load_workbook(stream.file, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some writers declare too few rows, and some far too many
        filled = [s for s in sheets if any(any(v is not None for v in row) for row in s.values)]
        chosen = [sheet for sheet in filled if subject in sheet.title.lower()] or filled
        if len(chosen) > 1:
            titles = listing(sheet.title for sheet in chosen)
            raise InputError(f"the workbook has the sheets {titles}; call one '{subject}s'")
        rows = (map(_cell_text, row) for sheet in chosen for row in sheet.values)
        csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return unicodedata.normalize("NFC", text.getvalue())


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else escape(str(value).strip())  # the TSV reader undoes it
