"""Every public call, on each generated family at each size, beside its fastest peers."""

from functools import partial

import igraph
import networkit as nk
import numpy as np
import scipy.sparse as sp
from scipy.sparse import csgraph
from sklearn.cluster import SpectralCoclustering
from sklearn.manifold import spectral_embedding

import graphspectral as gs
from benchmarks import baselines, families, graphs, peers, spectrum, study
from benchmarks.harness import OURS, Case

K = 8
N_SAMPLES = 4


def on_matrix(graph, call):
    """Prepare a call that takes a SciPy matrix and a seed."""
    return lambda: partial(call, graphs.matrix(graph))


def modularity_of(graph):
    return lambda labels: {"modularity": gs.modularity(graph, np.asarray(labels))}


def sklearn_race(graph):
    return {f"scikit-learn {s}": partial(peers.sklearn, graph, K, s) for s in peers.SKLEARN_SOLVERS}


def communities(name, group, graph):
    contenders = {
        OURS: on_matrix(graph, lambda matrix, seed: gs.communities(matrix, rng=seed).labels),
        "NetworKit PLM": partial(peers.plm, graph),
        "igraph Leiden": partial(peers.leiden, graph),
        "igraph Louvain": partial(peers.louvain, graph),
    }
    return Case(name, group, contenders, modularity_of(graph))


def given_k(name, group, graph):
    ours = on_matrix(graph, lambda matrix, seed: gs.communities(matrix, K, rng=seed).labels)
    racing = sklearn_race(graph)
    return Case(name, group, {OURS: ours} | racing, modularity_of(graph), racing=racing)


def partition(name, group, graph):
    def quality(labels):
        return {"cut": gs.normalized_cut(graph, np.asarray(labels))}

    contenders = {
        OURS: on_matrix(graph, lambda matrix, seed: gs.partition(matrix, K, rng=seed).labels),
        "METIS": partial(peers.metis, graph, K),
    }
    racing = sklearn_race(graph)
    return Case(name, group, contenders | racing, quality, racing=racing)


def eigenpairs(k, name, group, graph):
    return spectrum.race(name, group, graph, k, is_deep=graph.components.depths[0] > 20)


def eigenmap(name, group, graph):
    def theirs(solver, matrix, seed):
        return spectral_embedding(matrix, n_components=2, eigen_solver=solver, random_state=seed)

    def quality(vectors):
        """The exact eigenmap has the least sum of Rayleigh quotients."""
        scaled = graph.degrees[:, None] * vectors
        inner = np.sum(vectors * (graph.adjacency @ vectors), axis=0)
        return {"energy": np.sum(1 - inner / np.sum(vectors * scaled, axis=0))}

    racing = {
        f"scikit-learn {solver}": on_matrix(graph, partial(theirs, solver))
        for solver in peers.SKLEARN_SOLVERS
    }
    ours = on_matrix(graph, lambda matrix, seed: gs.eigenmap(matrix, rng=seed).vectors)
    return Case(name, group, {OURS: ours} | racing, quality, racing=racing)


def embed(name, group, graph):
    dim = 128 if graph.n_nodes > 200 else 16
    contenders = {
        OURS: on_matrix(graph, lambda matrix, seed: gs.embed(matrix, dim, rng=seed)),
        "ProNE": on_matrix(graph, partial(baselines.prone, dim=dim)),
    }
    return Case(name, group, contenders)


def laplacian(name, group, graph):
    contenders = {
        OURS: on_matrix(graph, lambda matrix, _: gs.laplacian(matrix)),
        "SciPy": on_matrix(graph, lambda matrix, _: csgraph.laplacian(matrix, normed=True).tocsr()),
    }
    return Case(name, group, contenders)


def hierarchy(name, group, graph):
    def louvain():
        native, weights = graphs.igraph_graph(graph), "weight" if graph.weight else None
        igraph.set_random_number_generator(None)
        return lambda _: native.community_multilevel(weights, return_levels=True)

    ours = on_matrix(graph, lambda matrix, seed: list(gs.hierarchy(matrix, rng=seed)))
    return Case(name, group, {OURS: ours, "igraph Louvain": louvain})


def coclusters(name, group, graph):
    def theirs(matrix, seed):
        return SpectralCoclustering(K, n_init=1, random_state=seed).fit(matrix).row_labels_

    ours = on_matrix(graph, lambda matrix, seed: gs.coclusters(matrix, K, rng=seed).rows.labels)
    contenders = {OURS: ours, "scikit-learn": on_matrix(graph, theirs)}
    return Case(name, group, contenders, modularity_of(graph))


def local_community(name, group, graph):
    seeds = np.random.default_rng(0).integers(graph.n_nodes, size=10).tolist()

    def ours():
        return lambda _: [gs.local_community(graph, [seed]) for seed in seeds]

    def theirs():
        native = graphs.networkit_graph(graph)
        return lambda _: [*map(nk.scd.PageRankNibble(native, 0.1, 1e-5).expandOneCommunity, seeds)]

    return Case(name, group, {OURS: ours, "NetworKit": theirs})


def refitting(check, name, group, graph):
    """The peer is what one would script: perturb an igraph graph, and run Leiden again."""

    def ours():
        found = gs.communities(graph)
        return lambda seed: check(graph, found, n_samples=N_SAMPLES, rng=seed)

    def refit(native, rng):
        sample = native.copy()
        if check is gs.significance:
            sample.rewire(5 * sample.ecount())
        else:
            sample.delete_edges(np.flatnonzero(rng.random(sample.ecount()) < 0.2).tolist())
        return sample.community_leiden("modularity")

    def theirs():
        native = graphs.igraph_graph(graph)
        igraph.set_random_number_generator(None)
        return lambda seed: [refit(native, r) for r in np.random.default_rng(seed).spawn(N_SAMPLES)]

    return Case(name, group, {OURS: ours, "igraph script": theirs})


def track(name, group, graph):
    """The peer only divides each snapshot, and matches nothing."""
    edges, rng = sp.triu(graph.adjacency, format="coo"), np.random.default_rng(0)
    snapshots = [_sampled(edges, rng) for _ in range(3)]

    def theirs():
        searches = [peers.plm(gs.as_graph(matrix)) for matrix in snapshots]
        return lambda seed: [search(seed) for search in searches]

    ours = {OURS: lambda: lambda seed: gs.track(snapshots, rng=seed).events}
    return Case(name, group, ours | {"NetworKit PLM": theirs})


def _sampled(edges, rng):
    kept = rng.random(edges.nnz) < 0.9
    upper = sp.csr_array((edges.data[kept], (edges.row[kept], edges.col[kept])), edges.shape)
    return upper + upper.T


CALLS = {
    "communities": communities,
    "given k": given_k,
    "partition": partition,
    "fiedler": partial(eigenpairs, 2),
    "spectrum": partial(eigenpairs, K),
    "eigenmap": eigenmap,
    "embed": embed,
    "laplacian": laplacian,
    "hierarchy": hierarchy,
    "coclusters": coclusters,
    "local_community": local_community,
    "stability": partial(refitting, gs.stability),
    "significance": partial(refitting, gs.significance),
    "layout": study.drawing,
    "track": track,
}
NEED_ONE_COMPONENT = ("given k", "fiedler", "spectrum", "coclusters")


def build(call, family, size, name):
    return CALLS[call](name, f"{call} {size}", families.load(family, size))


def cases():
    for size in families.SIZES:
        for family in families.FAMILIES:
            for call in CALLS:
                if family != "components" or call not in NEED_ONE_COMPONENT:
                    yield f"{call} {family} n={size}", partial(build, call, family, size)
