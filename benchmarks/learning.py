"""Other steps of a machine-learning pipeline: encodings, recommendation, and a kernel on pixels."""

from functools import partial

import networkx as nx
import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import eigsh
from sklearn.datasets import load_sample_image

import graphspectral as gs
from benchmarks import baselines, graphs
from benchmarks.harness import OURS, Case

_DIM, _N_USERS, _N_OFFERS = 8, 600, 10


def encodings(name):
    sizes = np.random.default_rng(0).integers(12, 40, 3000).tolist()
    shapes = (nx.connected_watts_strogatz_graph(n, 4, 0.3, seed=i) for i, n in enumerate(sizes))
    matrices = [nx.to_scipy_sparse_array(shape, dtype=float) for shape in shapes]

    def loop(solve):
        return lambda: lambda seed: [solve(matrix)[1][:, 1 : _DIM + 1] for matrix in matrices]

    contenders = {
        OURS: lambda: lambda seed: gs.positional_encodings(matrices, _DIM),
        "eigsh": loop(lambda a: eigsh(laplacian(a, normed=True), _DIM + 1, which="SA")),
        "dense eigh": loop(lambda a: np.linalg.eigh(laplacian(a.toarray(), normed=True))),
    }
    return Case(name, name, contenders)


def recommendation(graph_name, name):
    rest, held, _ = baselines.hold_out_edges(graphs.load(graph_name).adjacency)
    held = sp.csr_array((np.ones(held.shape[1]), held), rest.shape)
    users = np.flatnonzero((held + held.T).sum(axis=1))[:_N_USERS]
    wanted = (held + held.T)[users].toarray()

    def ours():
        found = gs.embed(rest)
        offer = partial(found.most_similar, users, _N_OFFERS, exclude_neighbors=True)
        return lambda seed: [[node for node, _ in own] for own in offer()]

    def resource_allocation(seed):
        scores = (rest[users] / rest.sum(axis=1) @ rest).toarray()
        scores[(rest + sp.eye_array(rest.shape[0], format="csr"))[users].nonzero()] = -1
        return np.argpartition(-scores, _N_OFFERS, axis=1)[:, :_N_OFFERS]

    def recall(offers):
        shares = [row[own].sum() / row.sum() for row, own in zip(wanted, offers, strict=True)]
        return {"recall": float(np.mean(shares))}

    contenders = {OURS: ours, "resource allocation": lambda: resource_allocation}
    return Case(name, "recommendation", contenders, recall)


def pixels(name):
    colours = np.resize(load_sample_image("china.jpg").reshape(-1, 3), (512 * 512, 3)) / 255
    model = partial(gs.estimators.SpectralClustering, 4, affinity="rbf")
    return Case(name, name, {OURS: lambda: lambda seed: model(random_state=seed).fit(colours)})


def cases():
    yield "positional encodings", encodings
    for graph in graphs.names("feature"):
        yield f"recommendation {graph}", partial(recommendation, graph)
    yield "pixels", pixels
