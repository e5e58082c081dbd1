"""Weights that span most of floating point's range."""

import networkx as nx
import numpy as np
import pytest

import graphspectral as gs


def path(*weights):
    return nx.Graph((i, i + 1, {"weight": weight}) for i, weight in enumerate(weights))


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("kind", ["symmetric", "random_walk"])
@pytest.mark.parametrize(("heavy", "light"), [(1e140, 1e-140), (1e-60, 1e-315), (1e300, 1e40)])
def test_a_wide_range_is_solved(heavy, light, kind, copies):
    graph = nx.disjoint_union_all([path(heavy, heavy**0.5 * light**0.5, light, light)] * copies)
    found = gs.spectrum(graph, 5 * copies, kind=kind)
    exact = [0, 1 - 0.5**0.5, 1, 1 + 0.5**0.5, 2]
    np.testing.assert_allclose(found.values, np.repeat(exact, copies), 1e-6)
    np.testing.assert_allclose(np.linalg.norm(found.vectors, axis=0), 1)


@pytest.mark.parametrize("copies", [1, 3])
def test_a_wider_range_is_named(copies):
    graph = nx.disjoint_union_all([path(1e200, 1, 1e-200, 1e-200)] * copies)
    with pytest.raises(gs.InputError, match=r"range from 1e-200 to 1e\+200"):
        gs.spectrum(graph, 5 * copies)


@pytest.mark.parametrize("size", [40, 400])
@pytest.mark.parametrize("distance", [5, 8, 12, 20, 26.8])
def test_an_outlier_is_embedded_beside_its_neighbours(size, distance):
    points = np.random.default_rng(0).normal(0, 0.2, (2 * size + 2, 2))
    points[size:, 0] += 3
    points[-2:] = (3 + distance, 0), (3 + 2 * distance, 0)
    graph = gs.kernel_graph(points, gamma=1)
    rows = gs.embed(graph, 8).vectors
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), 1.6 * (graph.degrees > 0), 1e-5)
    for row in rows[-2:][graph.degrees[-2:] > 0]:
        assert np.argmax(rows[:-2] @ row) >= size
    assert gs.spectrum(graph, 3).values[0] == 0


@pytest.mark.parametrize("weak", [1e-10, 1e-12, 1e-16, 1e-20])
@pytest.mark.parametrize("k", [6, 20])
def test_a_tiny_eigenvalue_hides_no_others_in_a_symmetric_tree(weak, k):
    tree = nx.balanced_tree(3, 5)
    tree.edges[1, 4]["weight"] = weak
    exact = np.linalg.eigvalsh(nx.normalized_laplacian_matrix(tree).toarray())
    found = gs.spectrum(tree, k, tol=1e-10)
    np.testing.assert_allclose(found.values[2:], exact[2:k], 1e-9)
    assert found.n_iterations < 60


@pytest.mark.parametrize("seed", range(8))
def test_a_barely_tied_leaf_is_orthogonal_to_the_constant_vector(seed):
    star = nx.star_graph(400)
    star.edges[0, 51]["weight"] = 1e-20
    vectors = gs.spectrum(star, 2, kind="combinatorial", rng=seed).vectors
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(2), atol=1e-12)


def test_immovable_nodes_pin_a_ring_and_leave_its_arcs_whole():
    ring = nx.cycle_graph(700)
    for node in (0, 301):
        ring.edges[node, node + 1]["weight"] = 1e30
    arcs = [1 - np.cos(np.pi * np.arange(1, 7) / n_edges) for n_edges in (300, 398)]
    np.testing.assert_allclose(gs.spectrum(ring, 8).values[2:], np.sort(arcs, None)[:6], 1e-6)


def test_a_long_strip_whose_factor_is_rounded_too_roughly():
    # Each eigenvalue of a product adds one of each factor, and the rungs' lowest is 0.
    rails = path(*np.full(7999, 1e-6))
    strip = nx.cartesian_product(rails, nx.complete_graph(6))
    found = gs.spectrum(strip, 4, kind="combinatorial")
    np.testing.assert_allclose(
        found.values, 4e-6 * np.sin(np.pi * np.arange(4) / 16_000) ** 2, 1e-6
    )
    assert found.n_iterations < 40
