import networkx as nx
import numpy as np

import graphspectral as gs

NEWCOMERS = [("far", "near"), ("near", 7), ("near", 8), ("x", "y"), (0, 13)]


def test_newcomers_in_an_embedding():
    features = gs.embed(nx.ring_of_cliques(4, 6), 4)
    grown = features.with_nodes(NEWCOMERS)
    np.testing.assert_array_equal(grown.vectors[:24], features.vectors)
    assert max(range(24), key=lambda node: grown[node] @ grown["far"]) in range(6, 12)
    assert grown.unplaced == ("x", "y")
    assert grown.with_nodes([("w", "x")]).unplaced == ("x", "y", "w")


def test_newcomers_in_a_partition():
    found = gs.communities(nx.ring_of_cliques(4, 6))
    grown = found.with_nodes([("near", 0), *NEWCOMERS])
    np.testing.assert_array_equal(grown.labels[:24], found.labels)
    assert grown.label_of("far") == grown.label_of("near") == found.label_of(7)
    assert (grown.unplaced, grown.n_communities, grown[4]) == (("x", "y"), 4, {"x", "y"})


def test_a_cut_stays_a_cut_when_it_grows():
    grown = gs.partition(nx.barbell_graph(4, 0), 2).with_nodes([(7, "new")])
    assert (grown.kind, grown.lower_bound) == ("parts", None)
    assert "2 parts" in repr(grown)
