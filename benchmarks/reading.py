"""Reading files and converting networkx graphs, up to a finished graph."""

import tempfile
from functools import cache, partial
from pathlib import Path

import igraph
import networkit as nk
import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse as sp

import graphspectral as gs
from benchmarks import graphs
from benchmarks.harness import OURS, Case

FOLDER = tempfile.TemporaryDirectory()


@cache
def edge_file(n_edges, named=False):
    """Write a planted graph's edges in random order, and return the path."""
    graph = gs.planted_partition(n_edges // 10, 32 if n_edges > 1000 else 4)
    ends = np.column_stack(sp.triu(graph.adjacency).coords)
    table = pd.DataFrame(np.random.default_rng(0).permutation(ends))
    path = Path(FOLDER.name, f"{n_edges}_{named}.txt")
    ("person_" + table.astype(str) if named else table).to_csv(
        path, sep=" ", header=False, index=False
    )
    return str(path)


def case(name, ours, peer_name, peer):
    return Case(name, name, {OURS: lambda: lambda _: ours(), peer_name: lambda: lambda _: peer()})


def integers(name):
    path = edge_file(10_000_000)
    return case(
        name,
        partial(gs.read, path),
        "NetworKit",
        lambda: nk.graphio.EdgeListReader(" ", 0).read(path),
    )


def names(name):
    path = edge_file(10_000_000, named=True)
    return case(
        name,
        partial(gs.read, path),
        "igraph",
        partial(igraph.Graph.Read_Ncol, path, directed=False),
    )


def graphml(name):
    path = Path(FOLDER.name, "graph.graphml")
    gs.write(gs.planted_partition(100_000, 20), path)
    return case(name, partial(gs.read, path), "networkx", partial(nx.read_graphml, path))


def conversion(name, weighted=False):
    native = graphs.networkx_graph(graphs.load("planted_100k"))
    if weighted:
        weights = np.random.default_rng(0).random(native.number_of_edges()).tolist()
        nx.set_edge_attributes(native, dict(zip(native.edges, weights, strict=True)), "weight")
    return case(
        name, partial(gs.as_graph, native), "networkx", partial(nx.to_scipy_sparse_array, native)
    )


def cases():
    yield "10 million integer edges", integers
    yield "10 million named edges", names
    yield "GraphML, 1 million edges", graphml
    yield "networkx, 1 million edges", conversion
    yield "networkx, 1 million weighted edges", partial(conversion, weighted=True)
