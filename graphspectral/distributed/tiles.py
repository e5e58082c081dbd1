"""A graph in tiles on a cluster's workers."""

from functools import cached_property
from operator import getitem
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from distributed import Future

from graphspectral.core.arrays import Array
from graphspectral.distributed.grid import Grid
from graphspectral.runtime.errors import ConvergenceError, InputError

_MOST_SEARCH_STEPS = 300


class Components(NamedTuple):
    """Each shard's component numbers, with -1 for padding, and each component's size."""

    labels: list[Future]
    sizes: Array


class TiledGraph:
    """Shards of nodes, and a tile of the adjacency matrix for each pair of shards."""

    def __init__(
        self,
        grid: Grid,
        names: list[Future],
        sizes: list[int],
        tiles: list[list[Future]],
        weight: str | None,
        n_loops: int,
    ) -> None:
        self.grid, self.names, self.sizes, self.tiles = grid, names, sizes, tiles
        self.weight, self.n_loops, self.n_nodes = weight, n_loops, sum(sizes)
        sums = grid.across(lambda tiles, _: sum(tile.sum(axis=1) for tile in tiles), tiles, ())
        self.degrees = grid.each(sum, sums)
        counts = grid.across(lambda tiles, _: sum(tile.nnz for tile in tiles), tiles, ())
        self.n_edges = int(np.sum(grid.gather(counts))) // 2
        by_shard = grid.each(lambda degrees: (degrees.sum(), degrees.max()), self.degrees)
        totals, peaks = np.transpose(grid.gather(by_shard))
        self.volume, self.largest_degree = float(totals.sum()), float(peaks.max())
        if not 0 < self.volume < np.inf:
            raise InputError("the weights must add up to a finite number above 0")

    @cached_property
    def components(self) -> Components:
        """The connected components, found by spreading the least node number."""
        grid, padded = self.grid, max(self.sizes)
        bounds = [shard * padded for shard in range(grid.n_shards + 1)]
        roots = grid.each(np.arange, bounds[:-1], bounds[1:])
        for _ in range(_MOST_SEARCH_STEPS):
            offers = grid.across(_least_neighbours, self.tiles, roots)
            earlier, roots = roots, grid.each(_lowered, roots, offers)
            if all(grid.gather(grid.each(np.array_equal, roots, earlier))):
                break
        else:
            raise ConvergenceError(
                f"the graph is over {_MOST_SEARCH_STEPS} steps deep, so the filter, which is the "
                "only method on shards, would stall; give one worker the memory to hold it"
            )
        tallies = grid.gather(grid.each(_tally, roots, self.sizes))
        found, sizes = map(np.concatenate, zip(*tallies, strict=True))
        numbers = np.unique(found, return_inverse=True)[1]
        own = np.split(numbers, np.cumsum([len(tally[0]) for tally in tallies])[:-1])
        labels = grid.each(_numbered, roots, own, self.sizes)
        return Components(labels, np.bincount(numbers, sizes).astype(int))

    def look_up(self, table: Array) -> list[Future]:
        """Return each node's entry in a table by component; padding gets the table's last entry."""
        return self.grid.each(getitem, table, self.components.labels)


def _least_neighbours(tiles: list[sp.csr_array], roots: list[Array]) -> Array:
    least = np.full(len(roots[0]), np.iinfo(np.int64).max)
    for tile, theirs in zip(tiles, roots, strict=True):
        filled = np.flatnonzero(np.diff(tile.indptr))
        found = np.minimum.reduceat(theirs[tile.indices], tile.indptr[filled])
        least[filled] = np.minimum(least[filled], found)
    return least


def _lowered(roots: Array, offers: tuple[Array, ...]) -> Array:
    return np.min([roots, *offers], axis=0)


def _tally(roots: Array, size: int) -> tuple[Array, Array]:
    return np.unique(roots[:size], return_counts=True)


def _numbered(roots: Array, numbers: Array, size: int) -> Array:
    labels = numbers[np.unique(roots[:size], return_inverse=True)[1]]
    return np.pad(labels, (0, len(roots) - size), constant_values=-1)
