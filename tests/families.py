"""Graphs that several test modules share."""

import networkx as nx
import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import graphspectral as gs


def weighted(graph, seed=0, orders=1):
    """Return a copy with weights spread over some orders of magnitude."""
    graph, rng = graph.copy(), np.random.default_rng(seed)
    for *_, record in graph.edges(data=True):
        record["weight"] = 10 ** rng.uniform(-orders, 0)
    return graph


def bridged_cliques(size, weight=1.0, bridge=None):
    graph = nx.barbell_graph(size, 0)
    nx.set_edge_attributes(graph, weight, "weight")
    graph[size - 1][size]["weight"] = weight if bridge is None else bridge
    return graph


def path_matrix(n):
    return sp.diags_array([np.ones(n - 1)] * 2, offsets=[-1, 1], format="csr")


def torus_matrix(side):
    ring = nx.to_scipy_sparse_array(nx.cycle_graph(side))
    return sp.kronsum(ring, ring)


def rings():
    return nx.disjoint_union_all([nx.cycle_graph(size) for size in range(20, 70, 7)])


def dense_laplacian(graph, kind):
    """Build a Laplacian with networkx alone."""
    if kind == "symmetric":
        return nx.normalized_laplacian_matrix(graph).toarray()
    matrix = nx.laplacian_matrix(graph).toarray().astype(float)
    if kind == "random_walk":
        matrix /= np.where(matrix.diagonal() > 0, matrix.diagonal(), 1)[:, None]
    return matrix


def as_sets(parts):
    return set(map(frozenset, parts))


def edge_weights(graph):
    return {frozenset((u, v)): w for u, v, w in graph.to_networkx().edges(data="weight")}


def labelled(data, name):
    """Return a real graph's largest component, and its classes by node."""
    graph = gs.read(data / "graphs" / f"{name}.edges.gz").largest_component()
    known = dict(np.loadtxt(data / "graphs" / f"{name}.labels.gz", dtype=int).tolist())
    return graph, np.array([known[node] for node in graph.nodes])


def block_model(rates, size, seed=0, directed=False):
    """Return a 0/1 matrix in which a node has about rates[a][b] edges from block a to block b."""
    blocks = np.arange(size * len(rates)) // size
    chances = np.asarray(rates)[blocks][:, blocks] / size
    drawn = np.random.default_rng(seed).random(chances.shape) < chances
    return sp.csr_array(
        drawn if directed else np.triu(drawn, 1) | np.triu(drawn, 1).T, dtype=float
    ), blocks


def accuracy(features, classes):
    return cross_val_score(
        LogisticRegression(max_iter=500), np.asarray(features), classes, cv=2
    ).mean()


def groups_with_tail(seed=0):
    graph = nx.Graph(nx.planted_partition_graph(2, 100, 0.15, 0.02, seed).edges)
    nx.add_path(graph, [0, *range(200, 212)])
    return graph
