"""Results whose rows stay on the workers."""

from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import scipy.sparse as sp
from distributed import Future
from fsspec.core import url_to_fs

from graphspectral.core.arrays import Array
from graphspectral.distributed.tiles import TiledGraph
from graphspectral.runtime.errors import InputError, counted, listing
from graphspectral.scores.totals import Totals


class DistributedResult:
    """A row for each node. `gs.write` stores it as a folder of Parquet parts."""

    def __init__(
        self, graph: TiledGraph, shards: list[Future], columns: list[str], summary: str
    ) -> None:
        self.graph, self.shards, self.columns, self._summary = graph, shards, columns, summary

    def to_dask(self, id_column: str = "node") -> dd.DataFrame:
        """Return a Dask DataFrame with a row a node.

        Parameters
        ----------
        id_column : str
            The name of its column of nodes.
        """
        if id_column in self.columns:
            raise InputError(
                f"{id_column!r} is also the name of a result; choose another id_column"
            )
        grid = self.graph.grid
        frames = grid.each(_frame, self.graph.names, self.shards, (id_column, *self.columns))
        return dd.from_delayed(frames, meta=grid.run(0, 0, lambda f: f[:0], frames[0]).result())

    def run_remotely(self, _name: str, arguments: dict[str, Any]) -> None:
        """Answer `gs.write`."""
        path = str(arguments["path"])
        if not path.endswith(".parquet") or arguments.keys() - {"path", "id_column"}:
            raise InputError("a result on a cluster is written in parts; name a folder *.parquet")
        frame = self.to_dask(arguments.get("id_column", "node"))
        system, folder = url_to_fs(path)
        if system.exists(folder):  # old parts that outlast the new ones would be read with them
            raise InputError(f"{path} exists; remove it, or choose another name")
        frame.to_parquet(system.unstrip_protocol(folder), write_index=False)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"a result on a cluster has no {name!r}; to_dask() gives its rows")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._summary}>"


class DistributedSpectrum(DistributedResult):
    """Eigenvectors in columns v0, v1, …, with their `values` and `residuals`."""

    def __init__(
        self, graph: TiledGraph, shards: list[Future], values: Array, residuals: Array
    ) -> None:
        self.values, self.residuals = values, residuals
        summary = f"{counted(len(values), 'eigenvalue')}: {listing(values.round(6).tolist(), 6)}"
        super().__init__(graph, shards, [f"v{i}" for i in range(len(values))], summary)


class DistributedPartition(DistributedResult):
    """The columns community and confidence. Communities go largest first, and then strays.

    It has the `n_communities`, `sizes`, `modularity`, `normalized_cut` and `conductance` of a
    `Partition`.
    """

    def __init__(
        self, graph: TiledGraph, shards: list[Future], n_communities: int, totals: Totals
    ) -> None:
        self.n_communities, self.totals = n_communities, totals
        self.sizes, self.conductance = totals.sizes, totals.conductance()
        self.modularity, self.normalized_cut = totals.modularity(), totals.normalized_cut()
        summary = (
            f"{counted(n_communities, 'community', 'communities')} of "
            f"{listing(self.sizes[:n_communities].tolist(), 8)} nodes; "
            f"{counted(len(self.sizes) - n_communities, 'stray')}; "
            f"modularity {self.modularity:.3f}, normalized cut {self.normalized_cut:.3g}"
        )
        super().__init__(graph, shards, ["community", "confidence"], summary)


def part_totals(graph: TiledGraph, labels: list[Future], n_parts: int) -> Totals:
    """Add up the parts of sharded labels."""
    grid = graph.grid
    cuts = grid.tiles(lambda i, j: (_tile_cuts, graph.tiles[i][j], labels[i], labels[j]))
    by_shard = list(map(tuple, cuts))
    sums = grid.each(_shard_totals, labels, graph.degrees, by_shard, graph.sizes, n_parts)
    sizes, volumes, outward = np.sum(grid.gather(sums), axis=0)
    return Totals(sizes.astype(np.int64), volumes, outward)


def _tile_cuts(tile: sp.csr_array, own: Array, theirs: Array) -> Array:
    rows = np.repeat(np.arange(len(own)), np.diff(tile.indptr))
    return np.bincount(rows, tile.data * (own[rows] != theirs[tile.indices]), len(own))


def _shard_totals(labels: Array, degrees: Array, cuts: Any, size: int, n_parts: int) -> Array:
    amounts = np.ones(size), degrees[:size], np.sum(cuts, axis=0)[:size]
    return np.array([np.bincount(labels[:size], amount, n_parts) for amount in amounts])


def _frame(names: Array, values: Any, columns: tuple[str, ...]) -> pd.DataFrame:
    """`values` is a matrix, or a tuple of columns."""
    own = (column[: len(names)] for column in (values if isinstance(values, tuple) else values.T))
    return pd.DataFrame(dict(zip(columns, (names, *own), strict=True)))
