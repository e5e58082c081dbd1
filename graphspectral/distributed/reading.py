"""Reading the parts of an edge table, each on a worker."""

import os
from dataclasses import replace
from types import EllipsisType
from typing import Any

import numpy as np
import pandas as pd
from fsspec.core import open_files

from graphspectral.distributed.graph import DistributedGraph
from graphspectral.distributed.grid import Grid
from graphspectral.distributed.tiling import Facts, Part, graph_from_parts
from graphspectral.io.assembly import Edges, checked_weights
from graphspectral.io.formats.detection import detect_format
from graphspectral.io.formats.table_files import parquet_frame
from graphspectral.io.options import Options
from graphspectral.io.streams import opened, read_text
from graphspectral.io.tables.delimited import NoEdges, listed_edges
from graphspectral.io.tables.dialect import leading_comments, split_table
from graphspectral.io.tables.edges import table_edges
from graphspectral.io.tables.views import FrameTable
from graphspectral.io.values import all_integers
from graphspectral.runtime.errors import InputError, listing


def read(
    paths: Any,
    *,
    weight: str | int | EllipsisType | None = ...,
    source: str | int | None = None,
    target: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    comments: str | None = None,
    encoding: str | None = None,
) -> DistributedGraph:
    """Read Parquet or text parts, named by a folder, a pattern or a list, on the current client.

    One worker reads each part, as `gs.read` would, so every part needs its own header if any has.

    >>> from distributed import Client
    >>> with Client(n_workers=1, host="127.0.0.1", dashboard_address=None):
    ...     print(gs.distributed.read("datasets/karate.csv"))
    <DistributedGraph: 34 nodes, 78 edges, weighted by 'weight', in 1 tile>
    """
    paths = list(paths) if isinstance(paths, list | tuple) else [paths]
    patterns = [os.path.join(p, "*") if os.path.isdir(p) else os.fspath(p) for p in paths]
    files = [f for f in open_files(patterns) if not os.path.basename(f.path).startswith(("_", "."))]
    if not files:
        raise InputError(f"no file matches {listing(map(str, paths))}")
    grid = Grid()
    options = Options(weight, str, source, target, header, delimiter, comments, two_mode=False)
    parts = grid.client.map(_read_part, files, options=options, encoding=encoding, pure=False)
    return graph_from_parts(grid, parts)


def from_dask(frame: Any, weight: str | int | EllipsisType | None = ...) -> DistributedGraph:
    """Build the graph of a Dask DataFrame of edges, on the current client.

    >>> import dask.dataframe as dd
    >>> from distributed import Client
    >>> with Client(n_workers=1, host="127.0.0.1", dashboard_address=None):
    ...     print(gs.distributed.from_dask(dd.read_csv("datasets/karate.csv")).n_edges)
    78
    """
    grid, options = Grid(), Options(weight, two_mode=False)
    partitions = grid.client.compute(frame.to_delayed())
    parts = grid.client.map(_frame_part, partitions, options=options, pure=False)
    return graph_from_parts(grid, parts)


def _read_part(file: Any, options: Options, encoding: str | None) -> Part | None:
    try:
        with file as content, opened(content, encoding, file.path) as stream:
            if detect_format(stream) == "parquet":
                return _frame_part(parquet_frame(stream), replace(options, node_type=None))
            return _text_part(read_text(stream), options)
    except OSError as error:
        raise InputError(f"{file.path}: {error.strerror}") from None


def _text_part(text: str, options: Options) -> Part | None:
    cells, delimiter = split_table(text, options.delimiter, options.comments)
    try:
        edges = listed_edges(cells, delimiter, leading_comments(text), options)
    except NoEdges:
        return None
    words: list[Any] = list(edges.description.nodes)
    return _part(edges, all_integers(words) and max(map(len, words)) < 19)


def _frame_part(frame: pd.DataFrame, options: Options) -> Part | None:
    return _part(table_edges(FrameTable(frame), options), False) if len(frame) else None


def _part(edges: Edges, has_plain_integers: bool) -> Part:
    description, sources, targets, weights, undirected, place = edges
    weights = checked_weights(description, sources, targets, weights, place)
    types = set(map(type, description.nodes))
    if types not in ({int}, {str}) or np.any(undirected) != np.all(undirected):
        raise InputError(
            "on a cluster, ids must be all integers or all text, and edges of one kind"
        )
    nodes = np.array(description.nodes, np.int64 if types == {int} else object)
    kind = types.pop().__name__, description.weight, bool(np.all(undirected))
    loops = sources == targets
    facts = Facts(kind, len(sources), int(np.count_nonzero(weights[loops])), has_plain_integers)
    return Part(nodes, sources.astype(np.int32), targets.astype(np.int32), weights * ~loops, facts)
