"""Other libraries' ways to divide a graph. Each prepares its input and returns the call to time."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import igraph
import networkit as nk
import numpy as np
import pymetis
from sklearn.cluster import spectral_clustering

from benchmarks import graphs

SKLEARN_SOLVERS = ["lobpcg", "amg", "arpack"]
_KAMINPAR = """
import array, sys, kaminpar
graph = kaminpar.load_graph(sys.argv[1], kaminpar.GraphFileFormat.METIS)
print(flush=True)
for seed in sys.stdin:
    kaminpar.reseed(int(seed))
    solver = kaminpar.KaMinPar(2, kaminpar.default_context())
    labels = solver.compute_partition(graph, int(sys.argv[2]), float(sys.argv[3]))
    sys.stdout.buffer.write(array.array("i", labels))
    sys.stdout.flush()
"""


def sklearn(graph, k, solver, rounding="cluster_qr"):
    matrix = graphs.matrix(graph)
    options = {"n_clusters": k, "eigen_solver": solver, "assign_labels": rounding}
    return lambda seed: spectral_clustering(matrix, random_state=seed, **options)


def leiden(graph, n_iterations=2):
    native = graphs.igraph_graph(graph)

    def call(seed):
        igraph.set_random_number_generator(None)  # its own C generator, which is the fastest
        weights = "weight" if graph.weight else None
        return native.community_leiden("modularity", weights, n_iterations=n_iterations).membership

    return call


def louvain(graph):
    native, weights = graphs.igraph_graph(graph), "weight" if graph.weight else None
    igraph.set_random_number_generator(None)
    return lambda seed: native.community_multilevel(weights).membership


def plm(graph):
    native = graphs.networkit_graph(graph)
    return lambda seed: nk.community.PLM(native, refine=False).run().getPartition().getVector()


def metis(graph, k, imbalance=None):
    adjacency = pymetis.CSRAdjacency(graph.adjacency.indptr, graph.adjacency.indices)
    weights = {"vweights": graph.degrees.astype(np.int64)}
    if graph.weight:
        weights["eweights"] = np.ceil(10 * graph.adjacency.data).astype(np.int64)

    def call(seed):
        options = pymetis.Options(seed=seed)
        if imbalance is not None:
            options.ufactor = round(1000 * imbalance)
        return pymetis.part_graph(k, adjacency, options=options, recursive=False, **weights)[1]

    return call


def kaminpar_cut(graph, k, imbalance=None):
    """KaMinPar loads only files, so the graph goes through one in METIS's format.

    It has no wheel for the latest Pythons, so it runs in the one that KAMINPAR_PYTHON names.
    """
    matrix, rows = graph.adjacency, [f"{graph.n_nodes} {graph.n_edges} 11"]
    weights = np.ceil((10 if graph.weight else 1) * matrix.data).astype(int)
    entries = np.split(np.column_stack([matrix.indices + 1, weights]), matrix.indptr[1:-1])
    for degree, row in zip(np.ceil(graph.degrees).astype(int).tolist(), entries, strict=True):
        rows.append(" ".join(map(str, [degree, *row.ravel().tolist()])))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "graph")).write_text("\n".join(rows) + "\n")
        python = os.environ.get("KAMINPAR_PYTHON", sys.executable)
        command = [python, "-c", _KAMINPAR, path, str(k), str(imbalance or 0.03)]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        child.stdout.readline()

    def call(seed):
        os.write(child.stdin.fileno(), f"{seed}\n".encode())
        return np.frombuffer(child.stdout.read(4 * graph.n_nodes), np.int32)

    return call
