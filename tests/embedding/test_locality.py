"""Large graphs are solved in another order, which must not show in the results."""

import numpy as np
import scipy.sparse as sp

import graphspectral as gs
from graphspectral.embedding.locality import local_order
from tests.families import accuracy

LARGE = gs.planted_partition(52_000, 500, mean_degree=8, mixing=0.1)


def test_neighbours_come_near_and_components_stay_whole():
    order, (sources, targets) = local_order(LARGE), LARGE.adjacency.nonzero()
    places = np.argsort(order)
    assert np.median(abs(places[sources] - places[targets])) < 200
    labels = LARGE.components.labels
    np.testing.assert_array_equal(labels[order], labels[LARGE.components.order])


def test_features_return_to_their_nodes_cold_and_warm():
    graph = gs.planted_partition(52_000, 4, mean_degree=12, mixing=0.1)
    cold = gs.embed(graph, 4)
    assert accuracy(cold.vectors, graph.attributes["block"]) > 0.97
    assert not cold.vectors[graph.degrees == 0].any()
    assert abs(gs.embed(graph, 4, start=cold).vectors - cold.vectors).mean() < 0.02


def test_a_large_graph_without_edges_keeps_its_order():
    graph = gs.as_graph(sp.csr_array((52_000, 52_000)))
    np.testing.assert_array_equal(local_order(graph), np.arange(52_000))
