"""A local Dask cluster of one-thread workers, beside one machine's two threads."""

import logging
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from distributed import Client, LocalCluster

import graphspectral as gs
from benchmarks import graphs
from benchmarks.harness import OURS, Case
from benchmarks.reading import FOLDER


def on_cluster(graph, name, n_workers, memory_limit=0):
    """Write the edges as Parquet parts, start the workers, and read the parts there."""
    folder = Path(FOLDER.name, name)
    folder.mkdir(exist_ok=True)
    edges = pd.DataFrame(
        np.column_stack(sp.triu(graph.adjacency).coords), columns=["source", "target"]
    )
    for part in range(16):
        edges[part::16].to_parquet(folder / f"{part}.parquet", index=False)
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    Client(
        LocalCluster(
            n_workers=n_workers, threads_per_worker=1, memory_limit=memory_limit, **options
        )
    )
    return gs.distributed.read(folder)


def build(graph_name, task, n_workers, memory_limit, name):
    graph, (classes, k) = graphs.load(graph_name), graphs.truth(graph_name)
    find = partial(getattr(gs, task), k=k)

    def remote():
        sharded = on_cluster(graph, graph_name, n_workers, memory_limit)
        return lambda seed: find(sharded, rng=seed)

    def quality(found):
        if task == "spectrum":
            return {"1e4 × last value": 1e4 * found.values[-1]}
        labels = (
            found.labels
            if isinstance(found, gs.Partition)
            else found.to_dask().compute().set_index("node").sort_index()["community"].to_numpy()
        )
        return {"AMI": gs.compare(labels, classes).ami}

    return Case(
        name,
        name,
        {OURS: remote, "one machine": lambda: lambda seed: find(graph, rng=seed)},
        quality,
    )


def cases():
    for graph in ["planted_1m", *(name for name in graphs.names("labelled") if "lastfm" in name)]:
        yield f"communities {graph}, 2 workers", partial(build, graph, "communities", 2, 0)
    crowded = partial(build, "planted_2000000_32", "communities", 4, "1.2GB")
    yield "communities planted_2m, 4 workers of 1.2 GB", crowded
