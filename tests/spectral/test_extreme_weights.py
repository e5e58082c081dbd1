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
