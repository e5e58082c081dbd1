"""The totals behind the scores, for labels that are on the cluster."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from graphspectral.core.arrays import Array
from graphspectral.distributed.grid import shard_of
from graphspectral.distributed.results import DistributedPartition, part_totals
from graphspectral.distributed.tiles import TiledGraph
from graphspectral.runtime.errors import InputError, listing
from graphspectral.scores.totals import Totals


def totals_of(graph: TiledGraph, parts: Any) -> Totals:
    """Add up a `DistributedPartition`, or a Dask DataFrame of nodes and labels."""
    if isinstance(parts, DistributedPartition):
        if parts.graph is graph:
            return parts.totals
        parts = parts.to_dask()
    if list(getattr(parts, "columns", ()))[1:] == ["community", "confidence"]:
        parts = parts.drop(columns="confidence")
    if not hasattr(parts, "to_delayed") or len(getattr(parts, "columns", ())) != 2:
        raise InputError(
            "on a cluster, parts must be the result of communities, or a Dask DataFrame with a "
            "column of nodes and a column of labels"
        )
    grid, client = graph.grid, graph.grid.client
    values = pd.Index(parts[parts.columns[1]].dropna().unique().compute()).sort_values()
    split = partial(_by_shard, n_shards=grid.n_shards)
    pieces = grid.deal(split, client.compute(parts.to_delayed()))
    labels = grid.each(_matched, pieces, graph.names, values, max(graph.sizes))
    return part_totals(graph, labels, len(values))


def _by_shard(frame: pd.DataFrame, n_shards: int) -> list[pd.DataFrame]:
    nodes = frame.iloc[:, 0]
    types = {"i": np.int64, "u": np.uint64}
    shards = shard_of(nodes.to_numpy(types.get(nodes.dtype.kind, object)), n_shards)
    return [frame[shards == shard] for shard in range(n_shards)]


def _matched(pieces: Any, names: Array, values: pd.Index, padded: int) -> Array:
    frame = pd.concat(pieces)
    nodes = frame.iloc[:, 0]
    rows, labels = pd.Index(names).get_indexer(nodes), np.full(padded, -1)
    labels[rows] = values.get_indexer(frame.iloc[:, 1])
    for wrong, why in (
        (nodes[rows < 0].tolist(), "the graph has no node"),
        (nodes[nodes.duplicated()].tolist(), "parts repeats"),
        (names[labels[: len(names)] < 0].tolist(), "no part holds"),
    ):
        if wrong:
            raise InputError(f"{why} {listing(wrong)}")
    return labels
