"""Whole processes, from an edge list to written communities; and growth with the graph's size."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import graphspectral as gs
from benchmarks.harness import OURS, Case
from benchmarks.reading import FOLDER, edge_file

SCRIPTS = {
    "igraph Leiden": """
import igraph
graph = igraph.Graph.Read_Edgelist(path, directed=False)
labels = enumerate(graph.community_leiden("modularity").membership)
""",
    "networkx Louvain": """
import networkx as nx
parts = nx.community.louvain_communities(nx.read_edgelist(path), seed=0)
labels = ((node, label) for label, part in enumerate(parts) for node in part)
""",
    "scikit-learn": """
import numpy as np, scipy.sparse as sp
from sklearn.cluster import spectral_clustering
ends = np.loadtxt(path, dtype=np.int32).T
edges = sp.csr_matrix((np.ones(ends.shape[1]), ends), shape=(ends.max() + 1,) * 2)
labels = enumerate(spectral_clustering(edges + edges.T, n_clusters=4))
""",
}
FRAME = """
import sys
path, out = sys.argv[1:]
{}
open(out, "w").writelines(f"{{node}},{{label}}\\n" for node, label in labels)
"""


def process(n_edges, peer, name):
    path, out = edge_file(n_edges), Path(FOLDER.name, "found.csv")
    commands = {
        OURS: ["-m", "graphspectral", "communities", path, "-o", out],
        peer: ["-c", FRAME.format(SCRIPTS[peer]), path, out],
    }

    def call(arguments, _seed):
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True, timeout=59)

    return Case(name, name, {key: partial(partial, call, value) for key, value in commands.items()})


def growth(n_edges, name):
    graph = gs.planted_partition(n_edges // 10, 12)
    return Case(
        name,
        name,
        {OURS: lambda: lambda seed: gs.communities(graph, 12, rng=seed).labels},
        lambda labels: {"AMI": gs.compare(labels, graph.columns["block"]).ami},
    )


def cases():
    for n_edges, peer in zip((10_000_000, 1_000_000, 1000), SCRIPTS, strict=True):
        yield f"process, {n_edges:,} edges", partial(process, n_edges, peer)
    for n_edges in (10**6, 10**7, 10**8):
        yield f"growth, {n_edges:,} edges", partial(growth, n_edges)
