"""`embed` against NetMF, ProNE and node2vec, and the vector adapter against scikit-learn."""

import tempfile
from functools import partial

import numpy as np
import scipy.sparse as sp
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_blobs

import graphspectral as gs
from benchmarks import baselines, graphs, peers
from benchmarks.harness import OURS, Case


def node2vec(adjacency, seed):
    """PecanPy at its defaults: 10 walks of 80 steps, a window of 10, one epoch."""
    # One of its dependencies still looks up type aliases that NumPy 2 removed.
    removed = "bool8 object0 int0 uint0 void0 bytes0 str0 float_ longfloat singlecomplex complex_ "
    for alias in (removed + "cfloat clongfloat longcomplex string_ unicode_").split():
        vars(np).setdefault(alias, np.generic)
    from pecanpy.pecanpy import FirstOrderUnweighted

    with tempfile.NamedTemporaryFile("w") as file:
        np.savetxt(file.name, np.column_stack(sp.triu(adjacency).coords), "%d", "\t")
        walker = FirstOrderUnweighted(workers=2, random_state=seed)
        walker.read_edg(file.name, weighted=False, directed=False)
    return walker.embed()[np.argsort(list(map(int, walker.nodes)))]


METHODS = {
    OURS: lambda adjacency, seed: gs.embed(adjacency, rng=seed).vectors,
    "ProNE": baselines.prone,
    "NetMF": baselines.netmf,
    "node2vec": node2vec,
}


def contenders(adjacency):
    return {key: partial(partial, method, adjacency) for key, method in METHODS.items()}


def classification(graph_name, name):
    graph, pairs = graphs.load(graph_name), graphs.label_rows(graph_name)
    rows = np.array([graph.positions.get(node, -1) for node in pairs[:, 0].tolist()])
    targets = np.zeros((graph.n_nodes, pairs[:, 1].max() + 1))
    targets[rows[rows >= 0], pairs[rows >= 0, 1]] = 1

    def quality(features):
        return {"Micro-F1": baselines.micro_f1(features, targets[:, targets.any(axis=0)])}

    return Case(name, "classification", contenders(graph.adjacency.copy()), quality)


def links(graph_name, name):
    rest, *pairs = baselines.hold_out_edges(graphs.load(graph_name).adjacency)
    return Case(name, "links", contenders(rest), lambda found: baselines.link_auc(found, *pairs))


def million(name):
    return Case(name, name, {OURS: contenders(graphs.load("planted_1m").adjacency)[OURS]})


def points(name):
    vectors, classes = make_blobs(100_000, 8, centers=10, cluster_std=3, random_state=0)

    def theirs(solver, seed):
        options = {"eigen_solver": solver, "assign_labels": "cluster_qr", "n_jobs": 2}
        model = SpectralClustering(10, affinity="nearest_neighbors", random_state=seed, **options)
        return model.fit_predict(vectors)

    racing = {f"scikit-learn {s}": partial(partial, theirs, s) for s in peers.SKLEARN_SOLVERS}
    ours = {OURS: lambda: lambda seed: gs.communities(gs.knn_graph(vectors), 10, rng=seed).labels}
    return Case(
        name,
        name,
        ours | racing,
        lambda found: {"AMI": gs.compare(found, classes).ami},
        racing=racing,
    )


def cases():
    for task in (classification, links):
        for graph in graphs.names("feature"):
            yield f"{task.__name__} {graph}", partial(task, graph)
    yield "1,000,000 nodes", million
    yield "100,000 points", points
