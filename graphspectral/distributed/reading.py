"""Reading the parts of an edge table, each on a worker."""

from types import EllipsisType
from typing import Any, Literal

import numpy as np
import pandas as pd

from graphspectral.distributed.graph import DistributedGraph
from graphspectral.distributed.grid import Grid
from graphspectral.distributed.parts import hive_columns, part_files
from graphspectral.distributed.tiling import Facts, Part, graph_from_parts, id_type
from graphspectral.io.assembly import Edges, checked_weights
from graphspectral.io.formats.detection import detect_format
from graphspectral.io.formats.table_files import parquet_frame
from graphspectral.io.options import Options
from graphspectral.io.streams import opened, read_text
from graphspectral.io.tables.delimited import NoEdges, listed_edges
from graphspectral.io.tables.dialect import leading_comments, split_table
from graphspectral.io.tables.edges import table_edges
from graphspectral.io.tables.views import edge_frame
from graphspectral.io.values import all_integers, whole_if_exact
from graphspectral.runtime.errors import InputError


def read(
    paths: Any,
    *,
    weight: str | int | EllipsisType | None = ...,
    source: str | int | None = None,
    target: str | int | None = None,
    two_mode: Literal[False] | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    comments: str | None = None,
    encoding: str | None = None,
) -> DistributedGraph:
    """Read Parquet or text parts, named by a folder, a pattern or a list, on the current client.

    One worker reads each part, as `gs.read` would, so every part needs its own header if any has.

    Parameters
    ----------
    paths : path, URL or list of those
        Each is a file, a pattern or a folder, and must match something. Folders are searched to any
        depth, without a README, a licence, or names that start with a dot or an underscore.
    weight : str, int or None, optional
        The column that holds the weights. None ignores them.
    source : str or int, optional
        The column where each edge starts, by name or by position from 0.
    target : str or int, optional
        The column where it ends.
    two_mode : False, optional
        Says that a number is the same node at both ends, where that is in doubt.
    header : bool, optional
        Whether the first row of each part names the columns.
    delimiter : str, optional
        One character; a space means any run of spaces and tabs.
    comments : str, optional
        The characters that start a comment line; "" for none.
    encoding : str, optional
        That of the text, if it is not UTF-8.

    Examples
    --------
    >>> from distributed import Client
    >>> with Client(n_workers=1, host="127.0.0.1", dashboard_address=None):
    ...     print(gs.distributed.read("datasets/karate.csv"))
    <DistributedGraph: 34 nodes, 78 edges, weighted by 'weight', in 1 tile>
    """
    files, grid = part_files(paths), Grid()
    options = Options(
        weight, None, source, target, header, delimiter, comments, two_mode=_one_mode(two_mode)
    )
    parts = grid.client.map(_read_part, files, options=options, encoding=encoding, pure=False)
    return graph_from_parts(grid, parts, [file.path for file in files])


def from_dask(
    frame: Any,
    weight: str | int | EllipsisType | None = ...,
    *,
    source: str | int | None = None,
    target: str | int | None = None,
    two_mode: Literal[False] | None = None,
) -> DistributedGraph:
    """Build the graph of a Dask DataFrame of edges, on the current client.

    Parameters
    ----------
    frame : dask.dataframe.DataFrame
        A row for each edge, under the rules for any table.
    weight : str, int or None, optional
        The column that holds the weights. None ignores them.
    source : str or int, optional
        The column where each edge starts, by name or by position from 0.
    target : str or int, optional
        The column where it ends.
    two_mode : False, optional
        Says that a number is the same node at both ends, where that is in doubt.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> from distributed import Client
    >>> with Client(n_workers=1, host="127.0.0.1", dashboard_address=None):
    ...     print(gs.distributed.from_dask(dd.read_csv("datasets/karate.csv")).n_edges)
    78
    """
    if not hasattr(frame, "to_delayed"):
        raise InputError(f"this {type(frame).__name__} is no Dask DataFrame; use dd.from_pandas")
    grid, options = Grid(), Options(weight, None, source, target, two_mode=_one_mode(two_mode))
    partitions = grid.client.compute(frame.to_delayed())
    parts = grid.client.map(_frame_part, partitions, options=options, pure=False)
    return graph_from_parts(grid, parts, [f"partition {i}" for i in range(len(parts))])


def _one_mode(two_mode: Any) -> Any:
    if two_mode:
        raise InputError("two modes are not supported on a cluster; give each kind its own ids")
    return two_mode


def _read_part(file: Any, options: Options, encoding: str | None) -> Part | None:
    try:
        with file as content, opened(content, encoding, file.path) as stream:
            if detect_format(stream) != "parquet":
                return _text_part(read_text(stream), options)
            frame = parquet_frame(stream)
            return _frame_part(frame.assign(**hive_columns(file.path, frame, options)), options)
    except OSError as error:
        raise InputError(f"{file.path}: {error.strerror}") from None


def _text_part(text: str, options: Options) -> Part | None:
    cells, delimiter = split_table(text, options.delimiter, options.comments)
    try:
        return _part(listed_edges(cells, delimiter, leading_comments(text), options), True)
    except NoEdges:
        return None


def _frame_part(frame: pd.DataFrame, options: Options) -> Part | None:
    return _part(table_edges(edge_frame(frame), options), False) if len(frame) else None


def _part(edges: Edges, is_text: bool) -> Part:
    description, sources, targets, weights, undirected, place = edges
    weights = checked_weights(description, sources, targets, weights, place)
    ids: Any = description.nodes
    if is_text and isinstance(ids[0], str) and ids[0].endswith(".0"):  # another part may say 7
        whole = [name.removesuffix(".0") for name in ids]
        ids = list(map(int, whole)) if all_integers(whole) else ids
    if float in map(type, ids):  # a column that once had gaps
        ids = list(map(whole_if_exact, ids))
    types = set(map(type, ids))
    if (
        types not in ({int}, {str})
        or np.any(undirected) != np.all(undirected)
        or description.columns
    ):
        raise InputError(
            "on a cluster, ids must be all integers or all text, and nodes and edges of one kind"
        )
    span = (min(ids), max(ids)) if types == {int} else None
    kind = "text" if is_text else types.pop().__name__, description.weight, bool(np.all(undirected))
    loops = sources == targets
    facts = Facts(kind, len(sources), int(np.count_nonzero(weights[loops])), span)
    nodes: Any = np.array(ids, id_type([span]))
    return Part(nodes, sources.astype(np.int32), targets.astype(np.int32), weights * ~loops, facts)
