import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

import graphspectral as gs
from tests.families import (
    as_sets,
    bridged_cliques,
    dense_laplacian,
    path_matrix,
    rings,
    torus_matrix,
    weighted,
)

KINDS = ["symmetric", "random_walk", "combinatorial"]


def irregular(n, seed=0):
    graph = weighted(nx.powerlaw_cluster_graph(n, 2, 0.3, seed), seed)
    graph.add_nodes_from(["lone", "alone"])
    nx.add_path(graph, "abc", weight=2.5)
    return graph


@pytest.mark.parametrize("kind", KINDS)
def test_laplacian_equals_networkx(kind):
    graph = irregular(60)
    found = gs.laplacian(graph, kind)
    assert isinstance(found, sp.csr_array)
    np.testing.assert_allclose(found.toarray(), dense_laplacian(graph, kind), atol=1e-14)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "k"), [(40, 45), (40, 1), (700, 12), (700, 100), (300, 305)])
def test_eigenpairs_equal_lapack(kind, n, k):
    graph = irregular(n)
    exact = np.linalg.eigvalsh(dense_laplacian(graph, kind.replace("random_walk", "symmetric")))
    found = gs.spectrum(graph, k, kind=kind)
    assert not found.values[:4].any()
    np.testing.assert_allclose(found.values[4:], exact[4:k], rtol=1e-6)
    errors = dense_laplacian(graph, kind) @ found.vectors - found.vectors * found.values
    np.testing.assert_allclose(np.linalg.norm(found.vectors, axis=0), 1)
    assert np.linalg.norm(errors, axis=0).max() < 2e-3
    if kind != "random_walk":
        np.testing.assert_allclose(found.vectors.T @ found.vectors, np.eye(k), atol=1e-10)
        np.testing.assert_allclose(np.linalg.norm(errors, axis=0), found.residuals, atol=1e-10)


@pytest.mark.parametrize("tol", [1e-2, 1e-9, 1e-12])
@pytest.mark.parametrize("graph", [nx.grid_2d_graph(20, 31), nx.barabasi_albert_graph(600, 3, 0)])
def test_tol_sets_the_error(graph, tol):
    exact = np.linalg.eigvalsh(dense_laplacian(graph, "symmetric"))[1:6]
    np.testing.assert_allclose(
        gs.spectrum(graph, 6, tol=tol).values[1:], exact, rtol=tol, atol=1e-14
    )


def test_first_clear_entry_is_negative():
    graph = nx.Graph([(1, 0), (1, 2)])  # the middle node comes first, and is zero in one vector
    for vector in gs.spectrum(graph, 3).vectors.T:
        assert vector[abs(vector) > 1e-9][0] < 0


def test_ring_with_one_odd_weight():
    graph = nx.cycle_graph(12)
    graph[0][1]["weight"] = 1.00001
    assert gs.fiedler(graph, "combinatorial").value == pytest.approx(2 - 3**0.5, rel=1e-9)


@pytest.mark.parametrize("n", [3000, 1_000_000])
def test_long_path(n):
    found = gs.fiedler(path_matrix(n))
    assert found.value == pytest.approx(2 * np.sin(np.pi / (2 * (n - 1))) ** 2, rel=1e-6, abs=0)
    assert np.array_equal(found.cut().labels, np.arange(n) >= n // 2)


@pytest.mark.parametrize("side", [14, 300])
def test_torus_has_a_fourfold_eigenvalue(side):
    values = gs.spectrum(torus_matrix(side), 6).values
    step = (1 - np.cos(2 * np.pi / side)) / 2
    np.testing.assert_allclose(values, step * np.array([0, 1, 1, 1, 1, 2]), rtol=1e-6)


def test_each_ring_gives_an_exact_zero():
    values = gs.spectrum(rings(), 10).values
    assert not values[:8].any()
    np.testing.assert_allclose(values[8:], 1 - np.cos(2 * np.pi / 69))


@pytest.mark.parametrize("size", [15, 150])
@pytest.mark.parametrize("bridge", [1e-12, 1e-7, 1e-3])
def test_faint_bridge_is_not_zero(size, bridge):
    value = gs.fiedler(bridged_cliques(size, bridge=bridge)).value
    expected = 2 * bridge / (size * (size - 1))  # exact to first order in the bridge
    assert value == pytest.approx(expected, rel=max(1e-6, bridge), abs=1e-18)
    assert value > 0


@pytest.mark.parametrize("size", [10, 100])
@pytest.mark.parametrize("weight", [1e-10, 1e30, 1e-300, 1e290])
def test_the_scale_of_weights_is_irrelevant(size, weight):
    plain, scaled = bridged_cliques(size), bridged_cliques(size, weight)
    assert gs.fiedler(scaled).value == pytest.approx(gs.fiedler(plain).value)
    value = gs.fiedler(scaled, "combinatorial").value / weight
    assert value == pytest.approx(gs.fiedler(plain, "combinatorial").value)
    cliques = as_sets([range(size), range(size, 2 * size)])
    for found in (gs.communities(scaled), gs.communities(scaled, 2), gs.partition(scaled, 2)):
        assert as_sets(found) == cliques


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, bool, np.int64])
@pytest.mark.parametrize("k", [5, 201])
def test_star_in_narrow_types(dtype, k):
    star = nx.to_scipy_sparse_array(nx.star_graph(200)).astype(dtype)
    star.indices, star.indptr = star.indices.astype(np.int64), star.indptr.astype(np.int64)
    values = gs.spectrum(star, k, kind="combinatorial").values
    np.testing.assert_allclose(values, [0, *[1] * 199, 201][:k], rtol=1e-6)


def test_path_of_three():
    np.testing.assert_allclose(gs.spectrum(nx.path_graph(3), 3).values, [0, 1, 2])
    with pytest.raises(gs.InputError, match="one eigenvalue a node"):
        gs.spectrum(nx.path_graph(3), 4)


@pytest.mark.parametrize("n", [2, 5, 400])
def test_complete_graph(n):
    assert gs.fiedler(nx.complete_graph(n)).value == pytest.approx(n / (n - 1))


@pytest.mark.parametrize("n", [1, 4])
def test_no_edges(n):
    found = gs.spectrum(nx.empty_graph(n), n)
    assert not found.values.any()
    np.testing.assert_array_equal(found.vectors, -np.eye(n))
    with pytest.raises(gs.InputError, match="Fiedler vector needs"):
        gs.fiedler(nx.empty_graph(n))


def test_thousands_of_components():
    sizes = np.random.default_rng(0).integers(2, 8, 2000)
    graph = sp.block_diag([path_matrix(size) for size in sizes])
    exact = np.sort(np.concatenate([1 - np.cos(np.pi * np.arange(s) / (s - 1)) for s in sizes]))
    found = gs.spectrum(graph, 2500)
    np.testing.assert_allclose(found.values, exact[:2500], rtol=1e-9)
    assert abs(gs.laplacian(graph) @ found.vectors - found.vectors * found.values).max() < 1e-12


def test_fiedler_names_the_components():
    with pytest.raises(gs.InputError, match=r"69, 62, .*largest_component\(\)"):
        gs.fiedler(rings())


@pytest.mark.parametrize("kind", KINDS)
def test_sweep_cut_is_the_best_prefix_and_within_cheeger(kind):
    graph = weighted(nx.connected_watts_strogatz_graph(50, 4, 0.1, seed=1))
    found = gs.fiedler(graph, kind)
    order = found.order()
    best = min(nx.conductance(graph, order[:i], weight="weight") for i in range(1, 50))
    assert found.cut().conductance[0] == pytest.approx(best)
    assert found.cheeger_bounds[0] <= best <= found.cheeger_bounds[1]


@pytest.mark.parametrize(
    "options", [{"k": 0}, {"k": 1.5}, {"k": True}, {"kind": "x"}, {"tol": 0}, {"n_jobs": 0}]
)
def test_bad_arguments_are_named(options):
    with pytest.raises(gs.InputError, match=next(iter(options))):
        gs.spectrum(nx.path_graph(4), **{"k": 2} | options)


def test_vectors_that_cannot_fit_are_refused():
    with pytest.raises(gs.InputError, match="GB of memory"):
        gs.spectrum(path_matrix(1_000_000), 900_000)


def test_an_eigenmap_of_a_large_graph_stops_at_a_few_percent(monkeypatch):
    graph = gs.planted_partition(5000, 1).largest_component()
    laplacian = gs.laplacian(graph, "combinatorial")
    exact = gs.eigenmap(graph).vectors
    monkeypatch.setattr("graphspectral.embedding.eigenmap._MOST_EXACT_NODES", 1000)
    rough, asked = gs.eigenmap(graph).vectors, gs.eigenmap(graph, tol=1e-6).vectors
    ratios = np.diag(rough.T @ laplacian @ rough) / np.diag(exact.T @ laplacian @ exact)
    assert 1 + 1e-6 < ratios.max() < 1.03
    np.testing.assert_array_equal(asked, exact)
