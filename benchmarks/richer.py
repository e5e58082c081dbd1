"""Two-mode, signed, nested, overlapping, local and changing networks.

Where no library does the job, the comparison is with one plain call of ours.
"""

from functools import partial

import networkit as nk
import numpy as np
import scipy.sparse as sp
from sklearn.cluster import SpectralCoclustering

import graphspectral as gs
from benchmarks import graphs
from benchmarks.harness import OURS, Case

PLAIN = "one plain call"


def case(name, calls, quality=lambda found: {}):
    return Case(name, name, {key: partial(partial, call) for key, call in calls.items()}, quality)


def planted():
    return graphs.load("planted_100k"), graphs.truth("planted_100k")[0]


def against(classes):
    return lambda labels: {"AMI": gs.compare(labels, classes).ami}


def coclusters(name):
    graph = gs.planted_partition(100_000, 10, mean_degree=40)
    matrix = graph.adjacency[:50_000][:, 50_000:]
    kept = matrix.sum(axis=1) > 0
    matrix = sp.csr_matrix(matrix[kept][:, matrix.sum(axis=0) > 0])
    blocks = np.array(graph.columns["block"])[:50_000][kept]

    def theirs(method, seed):
        model = SpectralCoclustering(10, svd_method=method, n_init=1, random_state=seed)
        return model.fit(matrix).row_labels_

    calls = {OURS: lambda seed: gs.coclusters(matrix, 10, rng=seed).rows.labels}
    calls |= {f"scikit-learn {m}": partial(theirs, m) for m in ("arpack", "randomized")}
    return case(name, calls, against(blocks))


def signed(name):
    graph, blocks = planted()
    edges = sp.triu(graph.adjacency, format="coo")
    is_flipped = np.random.default_rng(0).random(edges.nnz) < 0.15
    edges.data = np.where((blocks[edges.row] == blocks[edges.col]) != is_flipped, 1.0, -1.0)
    camps = gs.as_graph(edges, signed=True)
    calls = {OURS: camps, PLAIN: graph}
    calls = {
        key: partial(lambda g, seed: gs.communities(g, 20, rng=seed).labels, g)
        for key, g in calls.items()
    }
    return case(name, calls, against(blocks))


def hierarchy(graph_name, name):
    graph = graphs.load(graph_name)
    calls = {
        OURS: lambda seed: gs.hierarchy(graph, rng=seed),
        PLAIN: lambda seed: gs.communities(graph, rng=seed),
    }
    return case(name, calls)


def overlap(name):
    found = gs.communities(graph := planted()[0])
    return case(
        name,
        {OURS: lambda _: found.overlapping(), PLAIN: lambda seed: gs.communities(graph, rng=seed)},
    )


def local(graph_name, name):
    graph = graphs.load(graph_name)
    native = graphs.networkit_graph(graph)
    seeds = np.random.default_rng(0).integers(graph.n_nodes, size=30).tolist()

    def ours(_):
        return [gs.local_community(graph, [graph.nodes[row]]) for row in seeds]

    def theirs(_):
        nibble = nk.scd.PageRankNibble(native, 0.1, 1e-5)
        return [{graph.nodes[row] for row in nibble.expandOneCommunity(seed)} for seed in seeds]

    def conductance(nodes):
        rows = [graph.positions[node] for node in nodes]
        volume = graph.degrees[rows].sum()
        return (volume - graph.adjacency[rows][:, rows].sum()) / min(
            volume, 2 * graph.n_edges - volume
        )

    return case(
        name,
        {OURS: ours, "NetworKit": theirs},
        lambda found: {"conductance": np.mean([*map(conductance, found)])},
    )


def warm(find, name):
    graph, blocks = planted()
    edges, rng = sp.triu(graph.adjacency, format="coo"), np.random.default_rng(0)
    moved = rng.random(edges.nnz) < 0.01
    edges.col[moved] = rng.integers(graph.n_nodes, size=moved.sum())
    later, earlier = gs.as_graph(edges + edges.T, nodes=graph.nodes), find(graph)

    def quality(found):
        if isinstance(found, gs.Partition):
            return against(blocks)(found.labels)
        centres = np.array([found.vectors[blocks == block].mean(axis=0) for block in range(20)])
        return {"nearest centre": np.mean((found.vectors @ centres.T).argmax(axis=1) == blocks)}

    calls = {
        OURS: lambda seed: find(later, start=earlier, rng=seed),
        "cold": lambda seed: find(later, rng=seed),
    }
    return case(name, calls, quality)


def cases():
    yield "coclusters, 1 million edges", coclusters
    yield "signed planted_100k", signed
    yield "overlap planted_100k", overlap
    for graph in ["planted_100k", *graphs.names("social")[-2:]]:
        yield f"hierarchy {graph}", partial(hierarchy, graph)
        yield f"local {graph}", partial(local, graph)
    yield "warm communities", partial(warm, partial(gs.communities, k=20))
    yield "warm embed", partial(warm, gs.embed)
