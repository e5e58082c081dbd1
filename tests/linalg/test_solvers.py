"""Each method on its own, against dense LAPACK or arbitrary-precision arithmetic."""

from decimal import Decimal, localcontext

import networkx as nx
import numpy as np
import pytest
from scipy.sparse.linalg import eigsh

import graphspectral as gs
from graphspectral.linalg import eigensolver
from graphspectral.linalg.operator import Laplacian
from tests.families import dense_laplacian, weighted

FAMILIES = {
    "tree": lambda seed: nx.random_labeled_tree(500, seed=seed),
    "binary tree": lambda seed: nx.balanced_tree(2, 8),
    "barbell": lambda seed: nx.barbell_graph(60, 250 + seed),
    "lollipop": lambda seed: nx.lollipop_graph(80, 300 + seed),
    "bipartite": lambda seed: nx.bipartite.random_graph(150, 250, 0.08, seed),
    "complete bipartite": lambda seed: nx.complete_bipartite_graph(20, 400),
    "star": lambda seed: nx.star_graph(450 + seed),
    "wheel": lambda seed: nx.wheel_graph(450 + seed),
    "windmill": lambda seed: nx.windmill_graph(150, 4),
    "grid": lambda seed: nx.grid_2d_graph(21, 21 + seed),
    "hypercube": lambda seed: nx.hypercube_graph(9),
    "power law": lambda seed: nx.barabasi_albert_graph(500, 1 + seed % 3, seed),
    "caves": lambda seed: nx.connected_caveman_graph(60, 7),
}


def solve(graph, k, kind, method, seed):
    operator = Laplacian(gs.as_graph(graph).csr, normalized=kind == "symmetric")
    rng = np.random.default_rng(seed)
    return (
        eigensolver.lowest_eigenpairs(operator, k, 1e-6, rng, method=method).values * operator.unit
    )


@pytest.mark.parametrize("kind", ["symmetric", "combinatorial"])
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("seed", "k", "orders"), [(0, 2, 0), (1, 9, 0), (2, 30, 2), (3, 6, 12)])
def test_every_method_agrees_with_lapack(kind, family, seed, k, orders):
    graph = weighted(FAMILIES[family](seed), seed, orders)
    exact = np.linalg.eigvalsh(dense_laplacian(graph, kind))
    for method in ("dense", "filtered", "preconditioned"):
        values = solve(graph, k, kind, method, seed)
        assert values[0] == 0 < values[1]
        np.testing.assert_allclose(
            values, exact[:k], rtol=1e-6, atol=1e-14 * exact[-1], err_msg=method
        )


def count_below(tree, kind, point):
    """Count a tree's eigenvalues below a point, from the signs of its pivots in 60 digits."""
    with localcontext(prec=60):
        degrees = {v: sum(Decimal(w) for *_, w in tree.edges(v, data="weight")) for v in tree}
        pivots = {
            v: d - Decimal(point) * (d if kind == "symmetric" else 1) for v, d in degrees.items()
        }
        for parent, child in reversed(list(nx.bfs_edges(tree, 0))):
            pivots[parent] -= Decimal(tree[parent][child]["weight"]) ** 2 / pivots[child]
        return sum(pivot < 0 for pivot in pivots.values())


@pytest.mark.parametrize("method", ["dense", "filtered", "preconditioned"])
@pytest.mark.parametrize("kind", ["symmetric", "combinatorial"])
@pytest.mark.parametrize("seed", range(3))
def test_tiny_eigenvalues_keep_their_digits(method, kind, seed):
    tree = weighted(nx.random_labeled_tree(400, seed=seed), seed, 12)
    for rank, value in enumerate(solve(tree, 12, kind, method, seed)[1:], 1):
        slack = max(1e-6 * value, 2e-18)
        assert (
            count_below(tree, kind, value - slack) <= rank < count_below(tree, kind, value + slack)
        )


@pytest.mark.parametrize("k", [2, 10])
@pytest.mark.parametrize(("kind", "unit"), [("symmetric", 3), ("combinatorial", 1)])
def test_a_cluster_far_wider_than_the_block(k, kind, unit):
    rim = 3 - 2 * np.cos(2 * np.pi * (np.arange(2, k + 1) // 2) / 4999)
    np.testing.assert_allclose(
        gs.spectrum(nx.wheel_graph(5000), k, kind=kind).values[1:], rim / unit, 1e-6
    )


@pytest.mark.parametrize("link", [1e-9, 1e-4, 1e-3])
def test_a_coarse_start_skips_no_small_cluster(link):
    graph = nx.grid_2d_graph(90, 80)
    graph.add_weighted_edges_from([((45, 40), "a", link), ("a", "b", 1)])
    exact = eigsh(nx.normalized_laplacian_matrix(graph), 9, sigma=-1e-6, return_eigenvectors=False)
    np.testing.assert_allclose(gs.spectrum(graph, 9).values, np.sort(exact), 1e-6, 1e-14)


def test_the_method_follows_from_the_graph():
    assert gs.spectrum(nx.karate_club_graph(), 3).solver == "dense"
    assert gs.spectrum(gs.planted_partition(5000, 5).largest_component(), 5).solver == "filtered"
    assert gs.spectrum(nx.path_graph(5000), 3).solver != "filtered"
    roads = nx.hexagonal_lattice_graph(30, 30)
    assert gs.spectrum(roads, 3).solver == "preconditioned"
    assert gs.spectrum(nx.random_regular_graph(3, 20_000, 0), 2, tol=0.1).solver == "filtered"


def test_a_sampled_factor_converges_on_widely_spread_eigenvalues():
    graph = nx.grid_graph([8, 8, 200])
    operator = Laplacian(gs.as_graph(weighted(graph, 0, 8)).csr)
    rng = np.random.default_rng(0)
    pairs = eigensolver.lowest_eigenpairs(operator, 32, 1e-6, rng, method="preconditioned")
    assert pairs.n_iterations < 60


def test_a_block_is_widened_to_span_a_band_of_communities():
    graph = gs.planted_partition(30_000, 24).largest_component()
    assert gs.spectrum(graph, 8).n_iterations < 70  # and over 90 inside the band


def test_a_spent_budget_says_what_was_reached(monkeypatch):
    monkeypatch.setattr(eigensolver._MatrixSearch, "most_effort", 1)
    with pytest.raises(gs.ConvergenceError, match=r"not certain to .* larger tol"):
        gs.spectrum(nx.random_regular_graph(6, 8000, 0), 8)
