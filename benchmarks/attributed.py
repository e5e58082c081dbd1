"""`features=` against the graph alone, on the attributed set."""

from functools import partial

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression

import graphspectral as gs
from benchmarks import baselines, graphs
from benchmarks.harness import OURS, Case


def accuracy(rows, classes, per_class):
    """Learn from so many nodes of each class, or from half of all, and test on the rest."""
    scores, labelled = [], np.flatnonzero(classes >= 0)
    for seed in range(5 if per_class else 3):
        order = np.random.default_rng(seed).permutation(labelled)
        train = order[: len(order) // 2]
        if per_class:
            members = [order[classes[order] == c] for c in np.unique(classes[order])]
            train = np.concatenate([own[: min(per_class, len(own) // 2)] for own in members])
        test = np.setdiff1d(order, train)
        model = LogisticRegression(max_iter=200).fit(rows[train], classes[train])
        scores.append(100 * model.score(rows[test], classes[test]))
    return float(np.mean(scores))


def build(task, graph_name, name):
    graph, (classes, k) = graphs.load(graph_name), graphs.truth(graph_name)
    counts = sp.load_npz(graphs.FOLDER / f"{graph_name}.features.npz").tocsr()[list(graph.nodes)]
    shuffled = counts[np.random.default_rng(0).permutation(graph.n_nodes)]

    def call(features, seed):
        if task == "embed":
            return gs.embed(graph, features=features, rng=seed).vectors
        return gs.communities(
            graph, k if task == "given" else None, features=features, rng=seed
        ).labels

    def quality(found):
        if task == "embed":
            return {"few": accuracy(found, classes, 20), "half": accuracy(found, classes, None)}
        return {"AMI": gs.compare(found[classes >= 0], classes[classes >= 0]).ami}

    inputs = {OURS: counts, "graph alone": None}
    contenders = {key: partial(partial, call, own) for key, own in inputs.items()}
    if task == "given":
        contenders["shuffled"] = partial(partial, call, shuffled)
        script = partial(baselines.filtered_kmeans, graph.adjacency.copy(), counts, k)
        contenders["filtered k-means"] = lambda: script
    return Case(name, task, contenders, quality)


def million(task, name):
    graph, (blocks, k) = graphs.load("planted_1m"), graphs.truth("planted_1m")
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((graph.n_nodes, 100), np.float32)
    rows += (0.3 * rng.standard_normal((k, 100), np.float32))[blocks]
    call = partial(gs.embed, graph) if task == "embed" else partial(gs.communities, graph, k)
    return Case(name, name, {OURS: lambda: lambda seed: call(features=rows, rng=seed)})


def cases():
    for task in ("given", "chosen", "embed"):
        for graph in graphs.names("attributed"):
            yield f"{task} {graph}", partial(build, task, graph)
    for task in ("communities", "embed"):
        yield f"1,000,000 nodes, {task}", partial(million, task)
