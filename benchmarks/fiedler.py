"""`fiedler` on a networkx graph, conversion included, against each of networkx's methods."""

from functools import partial

import networkx as nx
import numpy as np

import graphspectral as gs
from benchmarks import graphs
from benchmarks.harness import OURS, Case

METHODS = ["lobpcg", "lanczos", "tracemin_lu", "tracemin_pcg"]


def build(group, graph_name, name):
    graph = graphs.load(graph_name)
    native, laplacian = graphs.networkx_graph(graph), gs.laplacian(graph)
    exact = gs.fiedler(graph, tol=1e-8).value

    def peer(method):
        def call(tol, seed):
            return nx.fiedler_vector(native, normalized=True, method=method, tol=tol, seed=seed)

        return [partial(call, tol) for tol in (1e-4, 1e-5, 1e-6, 1e-8)]

    def quality(vector):
        return {"error": abs(vector @ (laplacian @ vector) / np.dot(vector, vector) / exact - 1)}

    methods = METHODS if group == "social" or graph.n_edges > 10**6 else METHODS[2:] + METHODS[:2]
    racing = {f"networkx {method}": partial(peer, method) for method in methods}
    ours = {OURS: lambda: lambda seed: gs.fiedler(native, rng=seed).vector}
    return Case(name, group, ours | racing, quality, lambda q: q["error"] <= 1e-6, racing)


def backend(method, graph_name, name):
    native = graphs.networkx_graph(graphs.load(graph_name))

    def call(backend, seed):
        return nx.fiedler_vector(native, method=method, seed=seed, backend=backend)

    return Case(name, method, {key: partial(partial, call, key) for key in (OURS, "networkx")})


def cases():
    for group in ("social", "mesh"):
        for graph in graphs.names(group):
            yield f"{group} {graph}", partial(build, group, graph)
            yield f"backend {graph}", partial(backend, "tracemin_pcg", graph)
    for graph in [*graphs.names("mesh")[:2], *graphs.THIN]:
        yield f"backend tracemin_lu {graph}", partial(backend, "tracemin_lu", graph)
