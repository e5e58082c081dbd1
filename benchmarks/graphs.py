"""The graphs that the benchmarks run on. Real ones come from $GRAPHSPECTRAL_DATA/graphs."""

import os
import re
from functools import lru_cache
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import graphspectral as gs

FOLDER = Path(os.environ.get("GRAPHSPECTRAL_DATA", "")) / "graphs"
PLANTED = {"planted_100k": (100_000, 20), "planted_1m": (1_000_000, 32)}
_SETS = {
    "labelled": [
        "karate", "dolphins", "polbooks", "football", "sp_school_day1", "email_eu_core",
        "polblogs", "cora", "lastfm_asia", "pubmed", "facebook_pages",
    ],
    "social": ["ego_facebook", "blogcatalog", "facebook_pages", "deezer_hu", "com_dblp"],
    "mesh": ["power_grid", "mesh_4elt", "road_usroads", "mesh_wave"],
    "feature": ["blogcatalog", "ppi", "wikipedia_pos", "cora", "lastfm_asia"],
}  # fmt: skip


def names(group):
    """Return the graphs of a set that are at hand."""
    if group == "planted":
        return list(PLANTED)
    return [name for name in _SETS[group] if (FOLDER / f"{name}.edges.gz").exists()]


@lru_cache(maxsize=1)
def load(name):
    """Return a graph's largest component."""
    if name in PLANTED:
        return gs.planted_partition(*PLANTED[name]).largest_component()
    if match := re.fullmatch(r"lfr_(\d+)_([\d.]+)", name):
        return _lfr(int(match[1]), float(match[2]))
    return gs.read(FOLDER / f"{name}.edges.gz").largest_component()


def _lfr(n_nodes, mixing):
    import networkit as nk
    import pandas as pd

    nk.setNumberOfThreads(1)  # an OpenMP pool would not survive the fork
    nk.setSeed(0, False)
    generator = nk.generators.LFRGenerator(n_nodes)
    generator.generatePowerlawDegreeSequence(20, 100, -2)
    generator.generatePowerlawCommunitySizeSequence(30, 300, -1)
    generator.setMu(mixing)
    edges = pd.DataFrame(generator.generate().iterEdges())
    nk.setNumberOfThreads(2)
    blocks = pd.DataFrame({"id": range(n_nodes), "block": generator.getPartition().getVector()})
    return gs.as_graph(edges, nodes=blocks).largest_component()


def label_rows(name):
    """Return the (node, label) rows of a real graph."""
    return np.loadtxt(FOLDER / f"{name}.labels.gz", dtype=int)


def truth(name):
    """Return each node's class or -1, and the number of classes of 3 nodes and 0.2% or more."""
    graph = load(name)
    if "block" in graph.columns:
        classes = np.array(graph.columns["block"])
        return classes, len(np.unique(classes))
    known = dict(label_rows(name).tolist())
    classes = np.array([known.get(node, -1) for node in graph.nodes])
    sizes = np.bincount(classes[classes >= 0])
    return classes, int(np.sum((sizes >= 3) & (sizes >= 0.002 * sizes.sum())))


def matrix(graph):
    """Return the adjacency matrix as SciPy's and scikit-learn's users hold it."""
    return sp.csr_matrix(graph.adjacency, copy=True)


def networkx_graph(graph):
    """Return an unweighted networkx graph on the nodes 0, 1, …"""
    import networkx as nx

    result = nx.empty_graph(graph.n_nodes)
    result.add_edges_from(np.column_stack(sp.triu(graph.adjacency).coords).tolist())
    return result


def igraph_graph(graph):
    """Return an unweighted igraph graph."""
    import igraph

    return igraph.Graph(graph.n_nodes, np.column_stack(sp.triu(graph.adjacency).coords))


def networkit_graph(graph):
    """Return an unweighted NetworKit graph."""
    import networkit as nk

    result = nk.Graph(graph.n_nodes)
    result.addEdges(tuple(ends.astype(np.uint64) for ends in sp.triu(graph.adjacency).coords))
    return result
