"""Explaining, following and laying out communities."""

from dataclasses import replace
from functools import lru_cache, partial
from itertools import product

import igraph
import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_mutual_info_score

import graphspectral as gs
from benchmarks import families, graphs
from benchmarks.harness import OURS, Case

_DRAWN = "football polblogs cora amherst power_grid lastfm_asia mesh_4elt"
_WITHOUT_GROUPS = ("hubs", "tree")


def neighbours_kept(graph, points):
    """Return the mean share of a node's d neighbours that are among its d nearest points."""
    tree, edges = KDTree(points), graph.adjacency
    rows = np.random.default_rng(0).permutation(graph.n_nodes)[:1000]
    neighbours = (edges.indices[edges.indptr[row] : edges.indptr[row + 1]] for row in rows)
    shares = [
        np.isin(own, tree.query(points[row], len(own) + 1)[1]).mean()
        for row, own in zip(rows, neighbours, strict=True)
    ]
    return {"neighbours kept": float(np.mean(shares))}


def layout(graph_name, name):
    return drawing(name, "layout" if graph_name in _DRAWN else name, graphs.load(graph_name))


def drawing(name, group, graph):
    def drl():
        native = graphs.igraph_graph(graph)
        return lambda seed: np.array(native.layout_drl().coords)

    contenders = {OURS: lambda: lambda seed: gs.layout(graph.adjacency, rng=seed).vectors}
    return Case(name, group, contenders | {"DrL": drl}, partial(neighbours_kept, graph))


@lru_cache(maxsize=1)
def solved(family, size):
    """Return our partition of a graph with two attributes, and the same labels in igraph."""
    graph, rng = families.load(family, size), np.random.default_rng(0)
    columns = {"team": rng.integers(7, size=graph.n_nodes), "age": rng.random(graph.n_nodes)}
    graph = replace(graph, columns={name: own.tolist() for name, own in columns.items()})
    found = gs.communities(graph, 8 if family in _WITHOUT_GROUPS else None)
    return found, igraph.VertexClustering(graphs.igraph_graph(graph), found.labels.tolist())


def explain(found, _clustering):
    team, age = found.graph.columns.values()
    return [adjusted_mutual_info_score(found.labels, own) for own in (team, pd.qcut(age, 8).codes)]


def roles(found, _clustering):
    labels, graph = found.labels, found.graph
    links = graph.adjacency @ sp.csr_array((np.ones(len(labels)), (range(len(labels)), labels)))
    inner = pd.Series(links[range(len(labels)), labels])
    means, spreads = (inner.groupby(labels).transform(how) for how in ("mean", "std"))
    return 1 - links.power(2).sum(axis=1) / graph.degrees**2, (inner - means) / spreads


def bridges(found, _clustering):
    edges = sp.triu(found.graph.adjacency, format="coo")
    table = pd.DataFrame({"source": edges.row, "target": edges.col, "weight": edges.data})
    return table[found.labels[edges.row] != found.labels[edges.col]].sort_values("weight")


# Ours takes a `Partition`. The peer is a user's script, which may also use igraph's clustering.
TABLES = {
    "explain": (gs.Partition.explain, explain),
    "roles": (gs.Partition.roles, roles),
    "mixing": (gs.Partition.mixing, lambda _, own: own.cluster_graph(combine_edges="sum")),
    "bridges": (gs.Partition.bridges, bridges),
    "subgraph": (
        lambda found: found.graph.subgraph(np.flatnonzero(found.labels == 0).tolist()),
        lambda _, own: own.subgraph(0),
    ),
}


def table(method, family, size, name):
    (found, clustering), (ours, theirs) = solved(family, size), TABLES[method]
    contenders = {
        OURS: lambda: lambda _: ours(replace(found)),  # a copy has no cached views
        "a script": lambda: lambda _: theirs(found, clustering),
    }
    return Case(name, f"{method} {size}", contenders)


def cases():
    for graph in [*_DRAWN.split(), "planted_100k"]:
        if graph in graphs.PLANTED or (graphs.FOLDER / f"{graph}.edges.gz").exists():
            yield f"layout {graph}", partial(layout, graph)
    for size, family, method in product(families.SIZES, families.FAMILIES, TABLES):
        if (method, family, size) != ("mixing", "components", 10**6):  # too many pairs to hold
            yield f"{method} {family} n={size}", partial(table, method, family, size)
