"""`partition` against METIS, KaMinPar and scikit-learn's three roundings."""

from functools import partial

import numpy as np

import graphspectral as gs
from benchmarks import graphs, peers
from benchmarks.harness import OURS, Case


def build(group, graph_name, k, imbalance, name):
    graph = graphs.load(graph_name)

    def ours():
        matrix = graphs.matrix(graph)
        return lambda seed: gs.partition(matrix, k, imbalance=imbalance, rng=seed).labels

    def quality(labels):
        volumes = np.bincount(labels, graph.degrees, k)
        figures = {"cut": gs.normalized_cut(graph, np.asarray(labels))}
        return figures | (
            {"imbalance": abs(volumes / volumes.mean() - 1).max()} if imbalance else {}
        )

    contenders = {OURS: ours, "METIS": partial(peers.metis, graph, k, imbalance)}
    contenders["KaMinPar"] = partial(peers.kaminpar_cut, graph, k, imbalance)
    racing = {}
    if imbalance is None:
        solvers = ["arpack", "amg", "lobpcg"] if group == "mesh" else peers.SKLEARN_SOLVERS
        solvers = solvers[::-1] if group == "mesh" and graph.n_edges > 10**6 else solvers
        racing = {f"scikit-learn {s}": partial(peers.sklearn, graph, k, s) for s in solvers}
        for rounding in ("kmeans", "discretize"):
            contenders[f"scikit-learn {rounding}"] = partial(
                peers.sklearn, graph, k, solvers[0], rounding
            )
    group = group if imbalance is None else f"{group} balanced"
    return Case(name, group, contenders | racing, quality, racing=racing)


def cases():
    for group, imbalance in (("mesh", None), ("social", None), ("mesh", 0.05)):
        for graph in graphs.names(group):
            for k in (2, 8, 32):
                name = f"{'free' if imbalance is None else 'balanced'} {group} {graph} k={k}"
                yield name, partial(build, group, graph, k, imbalance)
