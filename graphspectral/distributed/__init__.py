"""Graphs on a Dask cluster. `communities`, `spectrum`, `embed` and the scores take them."""

from graphspectral.runtime.extras import import_extra

import_extra("distributed", "distributed")

from graphspectral.distributed.graph import DistributedGraph  # noqa: E402
from graphspectral.distributed.reading import from_dask, read  # noqa: E402

__all__ = ["DistributedGraph", "from_dask", "read"]
