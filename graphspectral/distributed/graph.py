"""The graph that users hold, which hands their calls to the cluster."""

from collections.abc import Callable
from inspect import signature
from typing import Any

from graphspectral.distributed.communities import communities
from graphspectral.distributed.features import embed
from graphspectral.distributed.scores import totals_of
from graphspectral.distributed.spectrum import spectrum
from graphspectral.distributed.whole import BandedGraph
from graphspectral.runtime.errors import InputError, counted, listing

_CALLS: dict[str, Callable[..., Any]] = {
    call.__name__: call for call in (communities, spectrum, embed, totals_of)
}


class DistributedGraph(BandedGraph):
    """An undirected graph from `read` or `from_dask`. Nodes are in no particular order."""

    def run_remotely(self, name: str, arguments: dict[str, Any]) -> Any:
        """Answer one of the package's public calls, given the arguments that are not defaults."""
        if unknown := arguments.keys() - signature(_CALLS[name]).parameters.keys():
            raise InputError(f"{name} does not support {listing(sorted(unknown))} on a cluster")
        return _CALLS[name](self, **arguments)

    def __repr__(self) -> str:
        weights = "unweighted" if self.weight is None else f"weighted by {self.weight}"
        loops = f"; {counted(self.n_loops, 'self-loop')} dropped" * bool(self.n_loops)
        size = f"{counted(self.n_nodes, 'node')}, {counted(self.n_edges, 'edge')}, {weights}"
        return f"<DistributedGraph: {size}, in {counted(self.grid.n_shards**2, 'tile')}{loops}>"
