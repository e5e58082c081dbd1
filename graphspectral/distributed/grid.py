"""Which worker holds which shard of nodes, and which tile of edges."""

import math
from collections.abc import Callable, Sequence
from operator import getitem
from typing import Any

import numpy as np
import pandas as pd
from distributed import Future, default_client

from graphspectral.core.arrays import Array
from graphspectral.runtime.errors import InputError
from graphspectral.runtime.memory import memory_size

_EDGES_PER_SHARD = 20_000_000


class Grid:
    """Workers in rows and columns. A tile lies in the row of its rows' owner and the column of its
    columns' owner, so a product moves rows + columns − 2 blocks, not one block for each worker.

    Placements are only preferences and tasks are pure, so Dask rebuilds what a lost worker held.
    """

    def __init__(self) -> None:
        try:
            self.client = default_client()
        except ValueError:
            raise InputError("start a dask.distributed Client before reading the graph") from None
        self.client.wait_for_workers(1)
        threads = self.client.nthreads()
        self.workers, self.n_threads = sorted(threads), min(threads.values())
        self.memory = min(self.client.run(_memory_limit).values())
        count = self.n_shards = len(self.workers)
        self.n_columns = next(c for c in range(math.ceil(count**0.5), count + 1) if count % c == 0)

    @property
    def shards(self) -> range:
        """The shards' numbers."""
        return range(self.n_shards)

    def fit(self, n_edges: int) -> None:
        """Give each worker enough shards that the edges of one are easy to hold."""
        self.n_shards = len(self.workers) * (1 + n_edges // (_EDGES_PER_SHARD * len(self.workers)))

    def run(self, row: int, column: int, task: Callable[..., Any], *arguments: Any) -> Future:
        """Run a task beside a tile; beside a shard, if both numbers are that shard's."""
        place = (row - row % self.n_columns + column % self.n_columns) % len(self.workers)
        options = {"workers": [self.workers[place]], "allow_other_workers": True, "pure": False}
        return self.client.submit(task, *arguments, **options)

    def each(self, task: Callable[..., Any], *arguments: Any) -> list[Future]:
        """Run a task beside each shard. A list gives each shard its own item."""
        columns = [a if isinstance(a, list) else [a] * self.n_shards for a in arguments]
        return [self.run(i, i, task, *own) for i, own in enumerate(zip(*columns, strict=True))]

    def once(self, task: Callable[..., Any], *arguments: Any) -> Future:
        """Run one task, on the first worker."""
        return self.run(0, 0, task, *arguments)

    def tiles(self, call: Callable[[int, int], tuple[Any, ...]]) -> list[list[Future]]:
        """Run beside each tile the task and arguments that `call(row, column)` gives."""
        return [[self.run(i, j, *call(i, j)) for j in self.shards] for i in self.shards]

    def deal(self, split: Callable[[Any], list[Any]], parts: list[Future]) -> list[Any]:
        """Split each part into a piece for each shard, and return each shard's pieces."""
        return self.exchange(self.client.map(split, parts, pure=False))

    def exchange(self, bundles: list[Future]) -> list[Any]:
        """Return each shard's pieces, from lists that have a piece for each shard."""
        return [tuple(self.client.submit(getitem, b, i) for b in bundles) for i in self.shards]

    def across(
        self, task: Callable[..., Any], tiles: list[list[Future]], shards: Sequence[Any]
    ) -> list[Any]:
        """Run task(tiles, their columns' shards) on each worker's share of each row of tiles."""
        step = self.n_columns
        return [
            tuple(self.run(i, c, task, row[c::step], list(shards[c::step])) for c in range(step))
            for i, row in enumerate(tiles)
        ]

    def gather(self, futures: Any) -> Any:
        """Fetch small results."""
        return self.client.gather(futures)


def _memory_limit(dask_worker: Any) -> float:
    return float(dask_worker.memory_manager.memory_limit or memory_size())


def shard_of(names: Array, n_shards: int) -> Array:
    """Scatter nodes by a hash, which balances the tiles' edges whatever the order of the ids."""
    return (pd.util.hash_array(names, categorize=False) % np.uint64(n_shards)).astype(np.int32)
