import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment

import graphspectral as gs


def is_right(found):
    table = found.crosstab("block").to_numpy()
    blocks = np.full(len(table), -1)
    rows, columns = linear_sum_assignment(table, maximize=True)
    blocks[rows] = columns
    return blocks[found.labels] == found.graph.columns["block"]


@pytest.mark.parametrize(
    ("k", "degree", "mixing"), [(2, 5, 0.3), (8, 8, 0.45), (20, 20, 0.4), (150, 8, 0.35)]
)
@pytest.mark.parametrize("given", [True, False])
def test_confidence_is_calibrated(k, degree, mixing, given):
    graph = gs.planted_partition(15_000, k, mean_degree=degree, mixing=mixing).largest_component()
    found = gs.communities(graph, k if given else None)
    right, confidence = is_right(found), found.confidence
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.03)
    doubtful = confidence < 0.8
    assert confidence[doubtful].mean() == pytest.approx(right[doubtful].mean(), abs=0.08)
    assert np.mean(found.probabilities.argmax(axis=1) == found.labels) > 0.999
    assert found.probabilities.sum(axis=1).max() < 1 + 1e-5


def test_beliefs_place_nodes_better_than_moves():
    graph = gs.planted_partition(8000, 8, mean_degree=8, mixing=0.45).largest_component()
    by_moves = gs.compare(gs.communities(graph, 8, objective="modularity"), "block").ami
    assert gs.compare(gs.communities(graph, 8), "block").ami > by_moves + 0.015


def test_a_node_between_equal_groups_is_a_coin_toss_whatever_hangs_on_it():
    graph = nx.disjoint_union(nx.complete_graph(30), nx.complete_graph(30))
    graph.add_edges_from([("between", 0), ("between", 30)])
    graph.add_edges_from(("between", leaf) for leaf in "ab")
    found = gs.communities(graph, 2)
    assert found.confidence[:60].min() > 0.99
    assert found.confidence[60] < 0.75


def test_thousands_of_communities_keep_the_rows_sparse():
    found = gs.communities(gs.planted_partition(60_000, 2000, mean_degree=12, mixing=0.2))
    assert found.n_communities > 1850
    assert found.probabilities.shape == (60_000, len(found))
    assert found.probabilities.nnz < 2 * 60_000


@pytest.mark.parametrize("k", [3, 9])
def test_communities_that_beliefs_would_drain_are_kept(k):
    found = gs.communities(nx.gnm_random_graph(300, 3000, 0), k)
    assert found.n_communities == k
    assert found.confidence.mean() < 0.9


def test_confidence_is_written_and_saved(tmp_path):
    found = gs.communities(gs.planted_partition(500, 4, mean_degree=8, mixing=0.3))
    gs.write(found, tmp_path / "found.csv")
    table = pd.read_csv(tmp_path / "found.csv", index_col="node")
    np.testing.assert_allclose(table["confidence"], found.confidence, rtol=1e-6)
    assert gs.compare(table, found).ari == 1
    gs.save(found, tmp_path / "found.npz")
    assert (gs.load(tmp_path / "found.npz").probabilities != found.probabilities).nnz == 0


def test_any_partition_has_probabilities():
    graph = nx.disjoint_union(nx.barbell_graph(6, 0), nx.empty_graph(2))
    grown = gs.communities(graph).with_nodes([(0, "new"), (1, "new")])
    for found in (grown, gs.partition(graph, 2), gs.hierarchy(graph).cut(1)):
        assert found.probabilities.shape == (len(found.nodes), len(found))
        assert found.confidence.min() > 0.9


def test_weights_of_any_scale_give_probabilities():
    graph = nx.Graph()
    graph.add_weighted_edges_from([(0, 1, 1), (1, 2, 1), (2, 3, 1e-310), (3, 4, 1e-310)])
    wild = nx.connected_watts_strogatz_graph(500, 8, 0.2, seed=0)
    weights = 10 ** np.random.default_rng(0).uniform(-200, 200, len(wild.edges))
    nx.set_edge_attributes(wild, dict(zip(wild.edges, weights, strict=True)), "weight")
    for found in (gs.communities(graph, 2), gs.communities(wild, objective="modularity")):
        assert ((found.confidence >= 0) & (found.confidence <= 1)).all()
