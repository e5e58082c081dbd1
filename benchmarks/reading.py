"""Reading files and converting networkx graphs, up to a finished graph, and writing vectors."""

import tempfile
from functools import cache, partial
from pathlib import Path

import igraph
import networkit as nk
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow.csv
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


def case(name, ours, peers):
    calls = {OURS: ours} | peers
    return Case(
        name, name, {key: partial(lambda call: lambda _: call(), own) for key, own in calls.items()}
    )


def through_pyarrow(path):
    """Do what `read` does for a clean file, with libraries alone."""
    table = pd.read_csv(path, sep=" ", header=None, engine="pyarrow")
    codes, names = pd.factorize(pd.concat([table[0], table[1]]))
    arcs = sp.csr_array((np.ones(len(table)), codes.reshape(2, -1)), (len(names),) * 2)
    return arcs + arcs.T


def integers(name):
    path = edge_file(10_000_000)
    peers = {"NetworKit": lambda: nk.graphio.EdgeListReader(" ", 0).read(path)}
    return case(name, partial(gs.read, path), peers | {"pyarrow": partial(through_pyarrow, path)})


def names(name):
    path = edge_file(10_000_000, named=True)
    peers = {"igraph": partial(igraph.Graph.Read_Ncol, path, directed=False)}
    return case(name, partial(gs.read, path), peers | {"pyarrow": partial(through_pyarrow, path)})


def floats(name):
    rows = np.random.default_rng(0).standard_normal((100_000, 64), np.float32)
    found, path = gs.Embedding(rows, range(len(rows)), "features"), Path(FOLDER.name, "rows.csv")
    peers = {
        "pandas": lambda: found.to_pandas().to_csv(path),
        "pyarrow": lambda: pyarrow.csv.write_csv(pyarrow.table(found.to_columns()), path),
    }
    return case(name, partial(gs.write, found, path), peers)


def graphml(name):
    path = Path(FOLDER.name, "graph.graphml")
    gs.write(gs.planted_partition(100_000, 20), path)
    return case(name, partial(gs.read, path), {"networkx": partial(nx.read_graphml, path)})


def conversion(name, weighted=False):
    native = graphs.networkx_graph(graphs.load("planted_100k"))
    if weighted:
        weights = np.random.default_rng(0).random(native.number_of_edges()).tolist()
        nx.set_edge_attributes(native, dict(zip(native.edges, weights, strict=True)), "weight")
    return case(
        name, partial(gs.as_graph, native), {"networkx": partial(nx.to_scipy_sparse_array, native)}
    )


def cases():
    yield "10 million integer edges", integers
    yield "10 million named edges", names
    yield "GraphML, 1 million edges", graphml
    yield "networkx, 1 million edges", conversion
    yield "networkx, 1 million weighted edges", partial(conversion, weighted=True)
    yield "writing 100,000 rows of 64 floats", floats
