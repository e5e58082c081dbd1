import networkx as nx
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import graphspectral as gs
from tests.families import accuracy, labelled


def test_features_tell_planted_blocks():
    graph = gs.planted_partition(3000, 8)
    features = gs.embed(graph, 32)
    assert (features.vectors.dtype, features.vectors.shape) == (np.float32, (3000, 32))
    assert accuracy(features, graph.attributes["block"]) > 0.97


def test_features_tell_roles_as_well_as_groups():
    graph = nx.bipartite.random_graph(400, 400, 0.03, seed=0)
    assert accuracy(gs.embed(graph, 16), np.arange(800) // 400) > 0.98


def test_the_basis_spans_the_strongest_eigenvectors():
    graph = gs.planted_partition(800, 5, mixing=0.2)
    scales = (graph.degrees + graph.degrees.mean() / 4) ** -0.5
    exact = np.linalg.eigh(graph.adjacency.toarray() * np.outer(scales, scales))[1][:, :-6:-1]
    basis = gs.embed(graph, 16).basis[:, :5] / 800**0.5
    np.testing.assert_allclose(abs(exact.T @ basis), np.eye(5), atol=0.01)


def test_small_components_and_isolated_nodes():
    graph = gs.planted_partition(2000, 20).to_networkx()
    graph.add_edges_from(["ab", "cd", "de"])
    graph.add_node("z")
    features = gs.embed(graph, 16)
    assert not features["z"].any()
    assert features.most_similar("a", 1)[0][0] == "b"
    assert {node for node, _ in features.most_similar("c", 2)} == {"d", "e"}


@pytest.mark.parametrize(
    "graph", [nx.empty_graph(2), nx.path_graph(2), nx.star_graph(900), nx.complete_graph(400)]
)
def test_any_graph_gets_finite_rows_of_full_width(graph):
    vectors = gs.embed(graph).vectors
    assert vectors.shape == (len(graph), 128)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1.6 * bool(graph.edges), rtol=1e-4)


def test_held_out_nodes_classify_nearly_as_well_as_after_a_refit(data):
    graph, classes = labelled(data, "lastfm_asia")
    is_new = np.random.default_rng(0).random(graph.n_nodes) < 0.1
    old, new = (np.array(graph.nodes)[chosen].tolist() for chosen in (~is_new, is_new))
    early = gs.embed(graph.to_networkx().subgraph(old))
    scores = []
    for features in (early.with_nodes(graph), gs.embed(graph)):
        model = LogisticRegression(max_iter=300).fit(features.rows(old), classes[~is_new])
        scores.append(model.score(features.rows(new), classes[is_new]))
    assert scores[0] > scores[1] - 0.02


def test_eigenmap_extension_is_nystrom():
    graph = nx.grid_2d_graph(6, 9)
    layout = gs.eigenmap(graph)
    twin = layout.with_nodes([("twin", other) for other in graph[1, 2]])
    np.testing.assert_allclose(twin["twin"], layout[1, 2])


def test_rows_are_smoothed_only_where_neighbours_agree(monkeypatch):
    local = nx.random_geometric_graph(1500, 0.05, seed=0)
    mixed = nx.random_regular_graph(30, 1500, seed=0)
    smoothed = [gs.embed(graph).vectors for graph in (local, mixed)]
    monkeypatch.setattr("graphspectral.embedding.features._LEAST_AGREEMENT", 1)
    np.testing.assert_array_equal(smoothed[1], gs.embed(mixed).vectors)
    sources, targets = np.array(local.edges).T
    gaps = [np.linalg.norm(v[sources] - v[targets]) for v in (smoothed[0], gs.embed(local).vectors)]
    assert gaps[0] < 0.9 * gaps[1]


@pytest.mark.parametrize(("dim", "directed"), [(1, False), (2, True)])
def test_one_dimension_tells_two_groups_apart(dim, directed):
    rows = gs.embed(nx.barbell_graph(6, 0), dim, directed=directed).vectors
    assert rows.shape == (12, dim)
    assert (rows[:6] * rows[6:] < 0).all()
