"""`communities` against scikit-learn, NetworKit's PLM, and igraph's and networkx's searches."""

from functools import partial

import networkx as nx
import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

import graphspectral as gs
from benchmarks import graphs, peers
from benchmarks.harness import OURS, Case

LFR = [f"lfr_10000_{mixing}" for mixing in (0.2, 0.4, 0.5, 0.6)]


def build(group, graph_name, mode, name):
    graph = graphs.load(graph_name)
    classes, k = graphs.truth(graph_name) if group not in ("social", "mesh") else (None, 8)
    options = {"given": {"k": k}, "chosen": {}, "modularity": {"objective": "modularity"}}[mode]

    def ours():
        matrix = graphs.matrix(graph)
        return lambda seed: gs.communities(matrix, rng=seed, **options).labels

    def quality(labels):
        labels = np.asarray(labels)
        figures = {"k": len(np.unique(labels)), "modularity": gs.modularity(graph, labels)}
        if classes is not None and mode != "modularity":
            figures["AMI"] = adjusted_mutual_info_score(classes[classes >= 0], labels[classes >= 0])
        return figures

    contenders, racing = {OURS: ours}, {}
    if mode == "given" and classes is not None:
        racing = {
            f"scikit-learn {solver}": partial(peers.sklearn, graph, k, solver)
            for solver in peers.SKLEARN_SOLVERS
        }
    if mode == "modularity":
        contenders["Leiden until stable"] = partial(peers.leiden, graph, -1)
    elif mode == "chosen" or group != "labelled":
        contenders["igraph Louvain"] = partial(peers.louvain, graph)
        contenders["igraph Leiden"] = partial(peers.leiden, graph)
        contenders["NetworKit PLM"] = partial(peers.plm, graph)
    return Case(name, f"{group} {mode}", contenders | racing, quality, racing=racing)


def build_many_small(name):
    rng = np.random.default_rng(0)
    sizes = zip(
        rng.integers(30, 301, 1000).tolist(), rng.integers(2, 7, 1000).tolist(), strict=True
    )
    planted = [gs.planted_partition(n, k, mean_degree=8, mixing=0.2, rng=rng) for n, k in sizes]
    natives = list(map(graphs.networkx_graph, planted))

    def quality(found):
        scores = (
            gs.compare(parts, g.attributes["block"]).ami
            for parts, g in zip(found, planted, strict=True)
        )
        return {"AMI": np.mean(list(scores))}

    def each(find):
        return lambda: lambda seed: [find(graph, seed) for graph in natives]

    contenders = {
        OURS: each(lambda graph, seed: list(gs.communities(graph, rng=seed))),
        "networkx Louvain": each(
            lambda graph, seed: nx.community.louvain_communities(graph, seed=seed)
        ),
    }
    return Case(name, "small graphs", contenders, quality)


def build_prepared(graph_name, name):
    graph = graphs.load(graph_name)
    contenders = {
        OURS: lambda: lambda seed: gs.communities(graph, rng=seed).labels,
        "igraph Leiden": partial(peers.leiden, graph),
    }
    return Case(name, "prepared", contenders)


def build_threads(graph_name, name):
    graph = graphs.load(graph_name)

    def on(n_jobs):
        return lambda seed: gs.communities(graph, rng=seed, n_jobs=n_jobs).labels

    return Case(name, "threads", {OURS: partial(on, 2), "one thread": partial(on, 1)})


def cases():
    sets = {
        "given": ["labelled", "social", "mesh", "planted"],
        "chosen": ["labelled", "social", "mesh", "lfr", "planted"],
        "modularity": ["labelled", "social"],
    }
    for mode, groups in sets.items():
        for group in groups:
            for graph in LFR if group == "lfr" else graphs.names(group):
                yield f"{mode} {group} {graph}", partial(build, group, graph, mode)
    yield "1,000 small graphs", build_many_small
    for graph in graphs.names("labelled")[1:4]:
        yield f"prepared {graph}", partial(build_prepared, graph)
    for graph in [*graphs.names("social")[-1:], *graphs.names("mesh")[-1:], *graphs.PLANTED]:
        yield f"threads {graph}", partial(build_threads, graph)
