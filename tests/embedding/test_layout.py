"""`layout`: exact forces, near neighbours, and no groups where there are none."""

import networkx as nx
import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors

import graphspectral as gs
from graphspectral.embedding.repulsion import Repulsion


@pytest.mark.parametrize("size", [2, 17, 1500])
def test_the_tree_gives_the_exact_forces_nearly(size):
    points = (np.random.default_rng(0).standard_normal((size, 2)) * 9).round().astype(np.float32)
    differences = points[:, None] - points
    closeness = 1 / (1 + np.sum(differences**2, axis=2))
    exact = np.sum(closeness[:, :, None] ** 2 * differences, axis=1)
    found = np.zeros_like(points)
    total = Repulsion(size, 0.0).forces(points, found)
    assert total == pytest.approx(closeness.sum() / size - 1, rel=0.05)
    assert np.linalg.norm(found - exact) < 0.15 * np.linalg.norm(exact)


def test_a_grid_unfolds_on_any_number_of_threads():
    graph = gs.as_graph(nx.grid_2d_graph(40, 50))
    points = gs.layout(graph, n_jobs=1).vectors
    nearest = NearestNeighbors(n_neighbors=4).fit(points).kneighbors_graph()
    assert graph.adjacency.multiply(nearest).sum() > 0.97 * graph.adjacency.sum()
    np.testing.assert_array_equal(gs.layout(graph, n_jobs=2).vectors, points)


def test_groups_show_only_where_they_exist():
    def clumping(graph):
        points = gs.layout(graph).vectors
        return silhouette_score(points, KMeans(6, n_init=2, random_state=0).fit_predict(points))

    assert clumping(nx.gnm_random_graph(1800, 12_000, seed=0)) < 0.38  # a plain disc has 0.36
    assert clumping(nx.planted_partition_graph(6, 300, 0.04, 0.001, seed=0)) > 0.55


def test_small_components_stand_apart_and_below():
    pieces = [nx.barbell_graph(30, 0), nx.empty_graph(40), *[nx.path_graph(3)] * 30]
    points = gs.layout(nx.disjoint_union_all(pieces)).vectors
    assert points[60:, 1].max() < points[:60, 1].min()
    assert NearestNeighbors(n_neighbors=1).fit(points).kneighbors()[0].min() > 0.1


@pytest.mark.parametrize("graph", [nx.empty_graph(0), nx.empty_graph(1), nx.star_graph(3000)])
def test_odd_graphs_get_distinct_places(graph):
    points = gs.layout(graph).vectors
    assert np.isfinite(points).all()
    assert len(np.unique(points, axis=0)) == len(graph)


def test_the_tree_is_grouped_again_only_once_its_leaves_have_spread():
    rng, repulsion = np.random.default_rng(0), Repulsion(2000, 0.0)
    points, orders = rng.random((2000, 2), np.float32), []
    for moved in (points, points + 1e-3 * rng.random((2000, 2), np.float32), points[::-1].copy()):
        repulsion.forces(moved, np.zeros_like(points))
        orders.append(repulsion._tree.order.tolist())
    assert orders[0] == orders[1] != orders[2]


def test_many_groups_of_a_large_graph_stay_apart():
    graph = gs.planted_partition(6000, 60, mean_degree=12, mixing=0.3).largest_component()
    blocks = graph.attributes["block"].to_numpy()
    nearest = NearestNeighbors(n_neighbors=5).fit(gs.layout(graph).vectors).kneighbors()[1]
    assert np.mean(blocks[nearest] == blocks[:, None]) > 0.85
