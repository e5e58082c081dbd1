"""From parts of an edge table to tiles of an adjacency matrix, all on the workers."""

from itertools import combinations_with_replacement, compress
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.core.graph import are_mirrored
from graphspectral.core.numbering import rows_by_label
from graphspectral.distributed.graph import DistributedGraph
from graphspectral.distributed.grid import Grid, shard_of
from graphspectral.runtime.errors import InputError

_IDS = {"text": "lines of text", "int": "integer ids", "str": "text ids"}


class Facts(NamedTuple):
    """What the client needs to know about a part."""

    kind: tuple[str, str | None, bool]
    """The type of id, the weight, and whether the edges are declared undirected."""
    n_rows: int
    n_loops: int
    span: tuple[int, int] | None
    """The least and the greatest id, if they are integers."""


class Part(NamedTuple):
    """Edges between positions in `nodes`. A self-loop has weight 0, and so only keeps its node."""

    nodes: Array
    sources: Array
    targets: Array
    weights: Array
    facts: Facts


def graph_from_parts(grid: Grid, parts: list[Any], titles: list[str]) -> DistributedGraph:
    """Build the graph from futures, each of a `Part`, or of None for an empty one."""
    client = grid.client
    facts = grid.gather(client.map(lambda part: part and part.facts, parts, pure=False))
    examples = {fact.kind: title for fact, title in zip(facts, titles, strict=True) if fact}
    if len(examples) != 1:
        raise InputError(_disagreement(examples) if examples else "the parts have no edges")
    ((_, weight, is_undirected),) = examples
    parts, facts = list(compress(parts, facts)), list(filter(None, facts))
    grid.fit(sum(fact.n_rows for fact in facts))
    dtype = id_type([fact.span for fact in facts])
    parts = client.map(_hashed, parts, dtype=dtype, n_shards=grid.n_shards, pure=False)
    names = grid.each(_distinct, grid.deal(_nodes_by_shard, parts))
    sizes = grid.gather(grid.each(len, names))
    rows = grid.each(_row_of_tiles, grid.deal(_edges_by_shard, parts), names, grid.n_shards)
    del parts
    arcs = grid.tiles(
        lambda i, j: (_tile, client.submit(getitem, rows[i], j), names[j], max(sizes))
    )
    rows.clear()
    tiles = _settle_direction(grid, arcs, is_undirected)
    return DistributedGraph(grid, names, sizes, tiles, weight, sum(f.n_loops for f in facts))


def _disagreement(examples: dict[Any, str]) -> str:
    described = [
        f"{title} has {_IDS[ids]}, {f'the weight {weight}' if weight else 'no weight'} and "
        + ("undirected edges" if is_undirected else "no declared direction")
        for (ids, weight, is_undirected), title in list(examples.items())[:2]
    ]
    advice = "give each the same columns and header, or pass a pattern that leaves some out"
    return f"the parts differ: {', but '.join(described)}; {advice}"


def id_type(spans: list[Any]) -> type:
    """Return the 64-bit type that holds ids in these ranges, or else `object`, for text."""
    for dtype in (np.int64, np.uint64):
        limits = np.iinfo(dtype)
        if all(span and limits.min <= span[0] and span[1] <= limits.max for span in spans):
            return dtype
    return object


def _settle_direction(grid: Grid, arcs: list[list[Any]], is_undirected: bool) -> list[list[Any]]:
    """Return the tiles of A + Aᵀ, or of A where its rows are edges written both ways."""
    is_mirrored = not is_undirected
    if is_mirrored:
        pairs = combinations_with_replacement(range(grid.n_shards), 2)
        checks = [grid.run(i, j, _is_mirrored, arcs[i][j], arcs[j][i]) for i, j in pairs]
        is_mirrored = all(grid.gather(checks))
    return grid.tiles(lambda i, j: (_symmetric, arcs[i][j], arcs[j][i], is_mirrored))


def _hashed(part: Part, dtype: type, n_shards: int) -> tuple[Part, Array, int]:
    is_retyped = dtype is object and part.facts.span
    part = part._replace(nodes=(part.nodes.astype(str) if is_retyped else part.nodes).astype(dtype))
    return part, shard_of(part.nodes, n_shards), n_shards


def _nodes_by_shard(hashed: tuple[Part, Array, int]) -> list[Array]:
    part, shards, n_shards = hashed
    return [part.nodes[rows] for rows in rows_by_label(shards, n_shards)]


def _edges_by_shard(hashed: tuple[Part, Array, int]) -> list[tuple[Array, ...]]:
    (nodes, sources, targets, weights, _), shards, n_shards = hashed
    return [
        (nodes[sources[rows]], nodes[targets[rows]], shards[targets[rows]], weights[rows])
        for rows in rows_by_label(shards[sources], n_shards)
    ]


def _distinct(pieces: tuple[Array, ...]) -> Array:
    return np.asarray(pd.unique(np.concatenate(pieces)))


def _row_of_tiles(pieces: Any, names: Array, n_shards: int) -> list[tuple[Array, ...]]:
    sources, targets, shards, weights = map(np.concatenate, zip(*pieces, strict=True))
    sources = pd.Index(names).get_indexer(sources).astype(np.int32)
    return [
        (sources[rows], targets[rows], weights[rows]) for rows in rows_by_label(shards, n_shards)
    ]


def _tile(edges: tuple[Array, ...], names: Array, size: int) -> sp.csr_array:
    """Shards are padded to one size, so that every tile is square, as the kernel needs."""
    sources, targets, weights = edges
    columns = pd.Index(names).get_indexer(targets).astype(np.int32)
    tile = sp.csr_array((weights, (sources, columns)), shape=(size, size))
    tile.eliminate_zeros()
    return tile


def _is_mirrored(tile: sp.csr_array, twin: sp.csr_array) -> bool:
    return are_mirrored(tile, twin.T.tocsr())


def _symmetric(tile: sp.csr_array, twin: sp.csr_array, is_mirrored: bool) -> sp.csr_array:
    return tile.maximum(twin.T) if is_mirrored else tile + twin.T
