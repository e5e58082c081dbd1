"""Explaining, following and laying out communities."""

from functools import partial

import numpy as np
from scipy.spatial import KDTree

import graphspectral as gs
from benchmarks import graphs
from benchmarks.harness import OURS, Case

_DRAWN = "football polblogs cora amherst power_grid lastfm_asia mesh_4elt"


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


def table(method, name):
    graph = graphs.load("planted_100k")

    def prepared():
        found = gs.communities(graph)
        if method == "subgraph":
            return lambda seed: graph.subgraph(found[seed])
        return lambda seed: getattr(found, method)()

    return Case(name, name, {OURS: prepared})


def cases():
    for graph in [*_DRAWN.split(), "planted_100k"]:
        if graph in graphs.PLANTED or (graphs.FOLDER / f"{graph}.edges.gz").exists():
            yield f"layout {graph}", partial(layout, graph)
    for method in ("explain", "summary", "roles", "mixing", "bridges", "subgraph"):
        yield f"{method}, a million edges", partial(table, method)
