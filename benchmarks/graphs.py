"""The graphs that the benchmarks run on. Real ones come from $GRAPHSPECTRAL_DATA/graphs."""

import os
import re
from functools import lru_cache
from pathlib import Path

import networkx as nx
import numpy as np
import scipy.sparse as sp

import graphspectral as gs

FOLDER = Path(os.environ.get("GRAPHSPECTRAL_DATA", "")) / "graphs"
PLANTED = {"planted_100k": (100_000, 20), "planted_1m": (1_000_000, 32)}
THIN = {
    "path": lambda: nx.path_graph(10_000),
    "random_tree": lambda: nx.random_labeled_tree(20_000, seed=1),
    "tree_with_hubs": lambda: nx.barabasi_albert_graph(10_000, 1, seed=1),
    "grid": lambda: nx.grid_2d_graph(100, 100),
    "small_world": lambda: nx.connected_watts_strogatz_graph(10_000, 6, 0.02, seed=1),
    "geometric": lambda: nx.random_geometric_graph(10_000, 0.018, seed=1),
}
_SETS = {
    "labelled": [
        "karate", "dolphins", "polbooks", "football", "sp_school_day1", "email_eu_core",
        "polblogs", "cora", "lastfm_asia", "pubmed", "facebook_pages", "reed", "amherst",
        "sp_highschool", "twitter_uk_mps", "house_bills", "blogcatalog_small", "acm",
        "amazon_photo", "wiki_uai", "coauthor_cs", "internet_as", "openflights",
    ],
    "social": ["ego_facebook", "blogcatalog", "facebook_pages", "deezer_hu", "com_dblp"],
    "mesh": ["power_grid", "mesh_4elt", "road_usroads", "mesh_wave"],
    "attributed": ["cora", "acm", "blogcatalog_small", "amazon_photo", "wiki_uai", "coauthor_cs"],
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
    if match := re.fullmatch(r"planted_(\d+)_(\d+)", name):
        return gs.planted_partition(int(match[1]), int(match[2])).largest_component()
    if name in THIN:
        return gs.as_graph(THIN[name]()).largest_component()
    if match := re.fullmatch(r"lfr_(\d+)_([\d.]+)", name):
        return lfr(int(match[1]), float(match[2]))
    return gs.read(FOLDER / f"{name}.edges.gz").largest_component()


def lfr(n_nodes, mixing):
    """Return a graph of Lancichinetti, Fortunato and Radicchi, with its truth as `block`."""
    import networkit as nk
    import pandas as pd

    nk.setNumberOfThreads(1)  # an OpenMP pool would not survive the fork
    nk.setSeed(0, False)
    generator = nk.generators.LFRGenerator(n_nodes)
    is_tiny = n_nodes < 1000
    generator.generatePowerlawDegreeSequence(*((8, 15) if is_tiny else (20, 100)), -2)
    generator.generatePowerlawCommunitySizeSequence(*((15, 30) if is_tiny else (30, 300)), -1)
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
    """Return a networkx graph on the nodes 0, 1, …"""
    if graph.weight:
        return nx.from_scipy_sparse_array(sp.triu(graph.adjacency))
    result = nx.empty_graph(graph.n_nodes)
    result.add_edges_from(np.column_stack(sp.triu(graph.adjacency).coords).tolist())
    return result


def igraph_graph(graph):
    import igraph

    edges = sp.triu(graph.adjacency)
    weights = {"weight": edges.data.tolist()} if graph.weight else {}
    return igraph.Graph(graph.n_nodes, np.column_stack(edges.coords), edge_attrs=weights)


def networkit_graph(graph):
    import networkit as nk

    edges, result = sp.triu(graph.adjacency), nk.Graph(graph.n_nodes, bool(graph.weight))
    ends = tuple(end.astype(np.uint64) for end in edges.coords)
    result.addEdges((edges.data, ends) if graph.weight else ends)
    return result
