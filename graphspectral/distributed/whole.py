"""Answering on one worker, with the code of one machine, where the graph fits there."""

from collections.abc import Callable
from functools import cached_property
from operator import getitem
from typing import Any

import scipy.sparse as sp
from distributed import Future

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.distributed.grid import Grid
from graphspectral.distributed.levels import Band, ShardedLevel, first_level
from graphspectral.distributed.tiles import TiledGraph

type Answer = tuple[tuple[Array, ...], Any]
"""Columns with an entry for each node, and a few facts for the client."""

_BYTES_PER_EDGE, _BYTES_PER_NODE = 250, 500


class BandedGraph(TiledGraph):
    """A graph whose tiles can be joined into bands of rows, and those into one matrix."""

    @cached_property
    def first_level(self) -> ShardedLevel:
        """The edges in bands of rows."""
        return first_level(self)

    @cached_property
    def whole(self) -> Future:
        """The `Graph` on one worker, where the nodes are numbered shard by shard."""
        return self.grid.once(_whole, self.first_level.bands)

    @property
    def component_sizes(self) -> Array:
        """The number of nodes in each component."""
        if not self.fits_one_worker():
            return self.components.sizes
        return self.grid.gather(self.grid.once(lambda graph: graph.components.sizes, self.whole))

    def fits_one_worker(self, row_bytes: int = 0) -> bool:
        """Tell whether one worker can hold the graph, with so many more bytes for each node."""
        return fits(self.grid, self.n_edges, self.n_nodes, row_bytes)

    def on_one_worker(
        self, task: Callable[..., Answer], *arguments: Any
    ) -> tuple[list[Future], Any]:
        """Run task(graph, *arguments, n_jobs), and return each shard's columns and the facts."""
        grid, bounds = self.grid, self.first_level.bounds
        answer = grid.once(task, self.whole, *arguments, grid.n_threads)
        shards = [grid.once(_rows_of, answer, slice(*bounds[i : i + 2])) for i in grid.shards]
        return shards, grid.once(getitem, answer, 1).result()


def fits(grid: Grid, n_edges: int, n_nodes: int, row_bytes: int = 0) -> bool:
    """Tell whether one worker has the memory to search a graph alone."""
    return _BYTES_PER_EDGE * n_edges + (_BYTES_PER_NODE + row_bytes) * n_nodes <= grid.memory


def _whole(bands: list[Band]) -> Graph:
    adjacency = sp.vstack([band.filled(0) for band in bands], format="csr")
    return Graph(adjacency, range(adjacency.shape[0]))


def _rows_of(answer: Answer, rows: slice) -> tuple[Array, ...]:
    return tuple(column[rows] for column in answer[0])
