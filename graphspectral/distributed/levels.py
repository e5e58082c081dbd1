"""A graph of nodes or groups in bands of rows, one for each shard.

A band is a square matrix whose other rows are empty, so the kernels of one machine take it as it
is. Vectors with an entry for each node are held whole by every worker.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from distributed import Future

from graphspectral.blockmodel.counts import Counts, dispersion
from graphspectral.core.arrays import Array, Csr, as_csr, matrix_of
from graphspectral.core.rows import row_sums
from graphspectral.distributed.grid import Grid
from graphspectral.distributed.tiles import TiledGraph
from graphspectral.multilevel.coarsening import contract
from graphspectral.multilevel.levels import Level


class Band(NamedTuple):
    """Some rows of a level."""

    rows: slice
    views: tuple[sp.csr_array, ...]
    """The weights and, if those differ, the numbers of edges; on the first level, the weights."""

    def level(self, volumes: Array, view: int = 0) -> Level:
        """Return one view as a level with these volumes."""
        graph = self.csr(view)
        return Level(graph, volumes, row_sums(graph))

    def filled(self, view: int) -> sp.csr_array:
        """Return only this band's rows of a view, without a copy."""
        matrix, rows = self.views[view], self.rows
        arrays = matrix.data, matrix.indices, matrix.indptr[rows.start : rows.stop + 1]
        return sp.csr_array(arrays, (rows.stop - rows.start, matrix.shape[1]))

    def csr(self, view: int = 0) -> Csr:
        """Return one view for the kernels."""
        matrix, is_bare = self.views[view % len(self.views)], view >= len(self.views)
        weights = np.ones(matrix.nnz) if is_bare else matrix.data
        is_even = bool(matrix.nnz and weights.min() == weights.max())
        return as_csr(matrix.indptr, matrix.indices, weights, is_even)


class Masses(NamedTuple):
    """What each node of a level stands for."""

    volumes: Array
    """A row for each view."""
    sizes: Array


class ShardedLevel(NamedTuple):
    """Futures of the bands and the masses, with what the client needs to know."""

    bands: list[Future]
    masses: Future
    bounds: list[int]
    """Where each band's rows begin, and the last end."""
    n_edges: int
    units: tuple[float, ...]
    """As in `Counts`."""


def first_level(graph: TiledGraph) -> ShardedLevel:
    """Join each row of tiles into a band. Nodes are numbered shard by shard."""
    grid, bounds = graph.grid, np.cumsum([0, *graph.sizes]).tolist()
    bands = grid.each(_joined, list(map(tuple, graph.tiles)), tuple(bounds), list(grid.shards))
    moments = grid.gather(grid.each(_moments, bands, graph.largest_degree))
    least, most, squares = np.transpose(moments)
    units: tuple[float, ...] = (float(most.max()),)
    if least.min() < most.max():
        n_pairs, scale = graph.n_nodes * (graph.n_nodes - 1), graph.largest_degree
        units = scale * float(dispersion(graph.volume / scale, squares.sum(), n_pairs)), 1.0
    sums = grid.each(_own_sums, bands, len(units))
    return ShardedLevel(bands, grid.once(_first_masses, sums), bounds, graph.n_edges, units)


def contracted(grid: Grid, level: ShardedLevel, groups: Future, n_groups: int) -> ShardedLevel:
    """Return the level with a node for each group."""
    bounds = [n_groups * shard // grid.n_shards for shard in range(grid.n_shards + 1)]
    pieces = grid.each(_contracted_pieces, level.bands, level.masses, groups, tuple(bounds))
    bands = grid.each(_summed, grid.exchange(pieces), tuple(bounds), list(grid.shards))
    del pieces
    n_entries = sum(grid.gather(grid.each(lambda band: band.views[0].nnz, bands)))
    masses = grid.once(_grouped_masses, level.masses, groups, n_groups)
    return ShardedLevel(bands, masses, bounds, n_entries // 2, level.units)


def whole_counts(bands: list[Band], masses: Masses, units: tuple[float, ...]) -> Counts:
    """Return a level that fits one worker."""
    views = zip(*(map(band.filled, range(len(band.views))) for band in bands), strict=True)
    whole = Band(slice(None), tuple(sp.vstack(parts, format="csr") for parts in views))
    levels = (whole.level(volumes, view) for view, volumes in enumerate(masses.volumes))
    return Counts(tuple(levels), units, masses.sizes)


def _band(matrices: list[sp.csr_array], bounds: tuple[int, ...], shard: int) -> Band:
    """Return the band whose filled rows these are."""
    rows, size = slice(*bounds[shard : shard + 2]), bounds[-1]
    margins = rows.start, size - rows.stop
    arrays = ((own.data, own.indices, np.pad(own.indptr, margins, "edge")) for own in matrices)
    return Band(rows, tuple(sp.csr_array(own, (size, size)) for own in arrays))


def _joined(tiles: tuple[sp.csr_array, ...], bounds: tuple[int, ...], shard: int) -> Band:
    sizes = np.diff(bounds)
    unpadded = [
        sp.csr_array(
            (tile.data, tile.indices, tile.indptr[: sizes[shard] + 1]), (sizes[shard], size)
        )
        for tile, size in zip(tiles, sizes, strict=True)
    ]
    return _band([sp.hstack(unpadded, format="csr")], bounds, shard)


def _moments(band: Band, scale: float) -> tuple[float, float, float]:
    weights = band.views[0].data
    return weights.min(initial=np.inf), weights.max(initial=0), np.sum((weights / scale) ** 2)


def _own_sums(band: Band, n_views: int) -> Array:
    matrix = band.views[0]
    return np.array([matrix.sum(axis=1), np.diff(matrix.indptr)])[:n_views, band.rows]


def _first_masses(sums: list[Array]) -> Masses:
    volumes = np.hstack(sums)
    return Masses(volumes, np.ones(volumes.shape[1]))


def _grouped_masses(masses: Masses, groups: Array, count: int) -> Masses:
    volumes = np.array([np.bincount(groups, own, count) for own in masses.volumes])
    return Masses(volumes, np.bincount(groups, masses.sizes, count))


def _contracted_pieces(band: Band, masses: Masses, groups: Array, bounds: tuple[int, ...]) -> Any:
    """Return what the band adds to each band of the next level."""
    levels = (band.level(volumes, view) for view, volumes in enumerate(masses.volumes))
    views = [matrix_of(contract(level, groups, bounds[-1]).graph) for level in levels]
    return [[view[start:stop] for view in views] for start, stop in pairwise(bounds)]


def _summed(pieces: Any, bounds: tuple[int, ...], shard: int) -> Band:
    views = [sum(parts[1:], parts[0].copy()) for parts in zip(*pieces, strict=True)]
    for view in views:
        view.sort_indices()
    return _band(views, bounds, shard)
