"""`spectrum` against SciPy and PRIMME, each at the loosest tolerance that reaches 1e-6."""

from functools import partial

import numpy as np
import pyamg
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, eigsh, lobpcg, splu

import graphspectral as gs
from benchmarks import graphs
from benchmarks.harness import OURS, Case

TOLERANCES = [1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8]
SHIFT = 1e-8


def plain(laplacian, k, tol, seed):
    # ARPACK's tolerance is relative to the eigenvalue, so it is given I − L.
    start = np.random.default_rng(seed).standard_normal(laplacian.shape[0])
    adjacency = sp.identity(laplacian.shape[0], format="csr") - laplacian
    return 1 - eigsh(adjacency, k, which="LA", tol=tol, v0=start, ncv=max(2 * k + 1, 30))[0]


def shift_invert(laplacian, k, tol, seed):
    start = np.random.default_rng(seed).standard_normal(laplacian.shape[0])
    shifted = (laplacian + SHIFT * sp.identity(laplacian.shape[0])).tocsc()
    factor = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    inverse = LinearOperator(laplacian.shape, factor.solve, dtype=float)
    return eigsh(laplacian, k, sigma=-SHIFT, OPinv=inverse, tol=tol, v0=start)[0]


def davidson(laplacian, k, tol, seed):
    import primme

    start = np.random.default_rng(seed).standard_normal((laplacian.shape[0], 1))
    return primme.eigsh(laplacian, k, which="SA", tol=tol, v0=start)[0]


def block(laplacian, k, tol, seed, *, null, multigrid):
    start = np.random.default_rng(seed).standard_normal((laplacian.shape[0], k - 1))
    preconditioner = None
    if multigrid:
        shifted = laplacian + SHIFT * sp.identity(laplacian.shape[0])
        preconditioner = pyamg.smoothed_aggregation_solver(shifted, null).aspreconditioner()
    values, _ = lobpcg(
        laplacian, start, M=preconditioner, Y=null, tol=tol, largest=False, maxiter=5000
    )
    return np.append(0, values)


def build(group, graph_name, k, name):
    return race(name, group, graphs.load(graph_name), k, is_deep=group in ("mesh", "thin"))


def race(name, group, graph, k, is_deep):
    """Return the case for any connected graph. On a deep one, the inverting solvers go first."""
    exact = gs.spectrum(graph, k, tol=1e-10 if graph.n_nodes < 150_000 else 1e-7).values
    null = np.sqrt(graph.degrees)[:, None]

    def ours():
        adjacency = graphs.matrix(graph)
        return lambda seed: gs.spectrum(adjacency, k, rng=seed).values

    def peer(solver):
        laplacian = sp.csr_matrix(gs.laplacian(graph))
        return [partial(solver, laplacian, k, tol) for tol in TOLERANCES]

    solvers = {
        "eigsh": plain,
        "PRIMME": davidson,
        "lobpcg": partial(block, null=null, multigrid=False),
        "lobpcg + PyAMG": partial(block, null=null, multigrid=True),
        "eigsh shift-invert": shift_invert,
    }
    likely_first = list(solvers)[:: -1 if is_deep and graph.n_edges < 10**6 else 1]
    return Case(
        name,
        group,
        {OURS: ours} | {key: partial(peer, solvers[key]) for key in likely_first},
        quality=lambda values: {"error": abs(np.sort(values)[1:] / exact[1:] - 1).max()},
        good_enough=lambda quality: quality["error"] <= 1e-6,
        racing=solvers,
    )


def cases():
    for group in ("social", "mesh", "planted"):
        for graph in ["planted_60000_8"] * (group == "planted") + graphs.names(group):
            for k in (2, 8, 32):
                yield f"{group} {graph} k={k}", partial(build, group, graph, k)
    for graph in graphs.THIN:
        for k in (2, 8, 32):
            yield f"thin {graph} k={k}", partial(build, "thin", graph, k)
