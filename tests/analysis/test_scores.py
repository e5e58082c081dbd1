import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphspectral as gs
from tests.families import weighted


@pytest.fixture(params=range(3))
def case(request):
    graph = weighted(nx.powerlaw_cluster_graph(60, 3, 0.2, request.param), request.param)
    labels = np.random.default_rng(request.param).integers(0, 4, 60)
    return graph, labels, [set(np.flatnonzero(labels == i).tolist()) for i in range(4)]


def test_scores_equal_networkx(case):
    graph, _, parts = case
    cuts = np.array([nx.cut_size(graph, part, weight="weight") for part in parts])
    volumes = [nx.volume(graph, part, "weight") for part in parts]
    assert gs.normalized_cut(graph, parts) == pytest.approx((cuts / volumes).sum())
    assert gs.ratio_cut(graph, parts) == pytest.approx((cuts / list(map(len, parts))).sum())
    for resolution in (1, 2.5):
        expected = nx.community.modularity(graph, parts, resolution=resolution)
        assert gs.modularity(graph, parts, resolution=resolution) == pytest.approx(expected)
    expected = [nx.conductance(graph, part, weight="weight") for part in parts]
    np.testing.assert_allclose(gs.conductance(graph, parts), expected)


def test_every_way_to_write_parts(case):
    graph, labels, parts = case
    nx.set_node_attributes(graph, dict(enumerate("abcd"[i] for i in labels)), "side")
    shuffled = pd.Series(labels).sample(frac=1, random_state=0)
    clustering = igraph.VertexClustering(igraph.Graph(60), labels.tolist())
    forms = [labels, list(labels), "side", shuffled, shuffled.to_dict(), iter(parts), clustering]
    for form in forms:
        np.testing.assert_allclose(gs.conductance(graph, form), gs.conductance(graph, parts))


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([{0, 1}], "no part holds 1 node: 2"),
        ([{0, 1}, {1, 2}], "1 is listed twice"),
        ({"0": 0, "1": 0, "2": 1}, "the types differ"),
        ([0, 1], "2 labels for 3 nodes"),
        ([None] * 3, "every node's value is missing"),
        ("colour", "no attribute 'colour'"),
        (3, "parts must be"),
    ],
)
def test_bad_parts(parts, message):
    with pytest.raises(gs.InputError, match=message):
        gs.modularity(nx.path_graph(3), parts)


def test_a_part_without_volume_adds_nothing():
    graph = nx.Graph([(0, 1)])
    graph.add_node(2)
    assert gs.normalized_cut(graph, [0, 1, 2]) == 2
    assert gs.conductance(graph, [0, 0, 1]).tolist() == [0, 0]


@pytest.mark.parametrize("values", [[5, 0, 3], [-1, 7, 2], [10**12, 0, 1]])
def test_an_array_of_labels_scores_like_a_list(values):
    graph, labels = nx.karate_club_graph(), np.resize(values, 34)
    np.testing.assert_array_equal(
        gs.conductance(graph, labels), gs.conductance(graph, labels.tolist())
    )
