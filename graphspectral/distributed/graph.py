"""The graph that users hold, which hands their calls to the cluster."""

from functools import cached_property
from inspect import signature
from typing import Any

import scipy.sparse as sp
from distributed import Future

from graphspectral.core.graph import Graph
from graphspectral.distributed.calls import CALLS
from graphspectral.distributed.levels import Band, ShardedLevel, first_level
from graphspectral.distributed.tiles import TiledGraph
from graphspectral.runtime.errors import InputError, counted, listing


class DistributedGraph(TiledGraph):
    """An undirected graph from `read` or `from_dask`. Nodes are in no particular order."""

    @cached_property
    def first_level(self) -> ShardedLevel:
        """The edges in bands of rows, for the search for communities."""
        return first_level(self)

    @cached_property
    def whole(self) -> Future:
        """The `Graph` on one worker, where the nodes are numbered shard by shard."""
        return self.grid.once(_whole, self.first_level.bands)

    def run_remotely(self, name: str, arguments: dict[str, Any]) -> Any:
        """Answer one of the package's public calls, given the arguments that are not defaults."""
        if unknown := arguments.keys() - signature(CALLS[name]).parameters.keys():
            raise InputError(f"{name} does not support {listing(sorted(unknown))} on a cluster")
        return CALLS[name](self, **arguments)

    def __repr__(self) -> str:
        weights = "unweighted" if self.weight is None else f"weighted by {self.weight}"
        loops = f"; {counted(self.n_loops, 'self-loop')} dropped" * bool(self.n_loops)
        size = f"{counted(self.n_nodes, 'node')}, {counted(self.n_edges, 'edge')}, {weights}"
        return f"<DistributedGraph: {size}, in {counted(self.grid.n_shards**2, 'tile')}{loops}>"


def _whole(bands: list[Band]) -> Graph:
    adjacency = sp.vstack([band.filled(0) for band in bands], format="csr")
    return Graph(adjacency, range(adjacency.shape[0]))
