from itertools import product

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

import graphspectral as gs
from tests.families import accuracy, labelled


@pytest.fixture(scope="module")
def before_and_after():
    before = gs.planted_partition(4000, 8, mixing=0.3)
    after, rng = before.to_networkx(), np.random.default_rng(0)
    after.remove_edges_from(list(after.edges)[::100])
    after.add_edges_from(rng.integers(4000, size=(380, 2)).tolist())
    after.remove_node(7)
    after.add_edges_from([("new", other) for other in after[9]] + [("x", "y")])
    return before, gs.as_graph(after, nodes=list(after)[::-1])


@pytest.mark.parametrize("k", [8, None])
def test_warm_communities_keep_labels_and_quality(before_and_after, k):
    before, after = before_and_after
    earlier = gs.communities(before, k)
    found = gs.communities(after, k, start=earlier)
    assert np.mean([found.label_of(v) == earlier.label_of(v) for v in range(8, 4000)]) > 0.99
    assert found.label_of("new") == found.label_of(9)
    assert found.n_communities == 8
    assert found.modularity > gs.communities(after, k).modularity - 1e-3


def test_warm_features_keep_their_axes(before_and_after):
    before, after = before_and_after
    earlier, shared = gs.embed(before, 16), range(8, 4000)
    found = gs.embed(after, 16, start=earlier)
    assert np.median((found.rows(shared) * earlier.rows(shared)).sum(axis=1)) > 0.95 * 1.6**2
    assert accuracy(found.rows(shared), before.columns["block"][8:]) > 0.98


def test_communities_merge_split_and_dissolve_and_the_others_keep_their_labels():
    graph = nx.ring_of_cliques(6, 12)
    earlier = gs.communities(graph)
    graph.add_edges_from(product(range(12), range(12, 24)))
    graph.remove_edges_from(product(range(26, 31), range(31, 36)))
    graph.remove_edges_from(product(range(24, 26), range(31, 36)))
    graph.add_edge(25, 35)
    graph.remove_nodes_from(range(38, 48))
    found = gs.communities(graph, start=earlier)
    assert found.label_of(5) == found.label_of(17)
    assert found.label_of(28) != found.label_of(33)
    assert found.n_communities == 5
    assert [found.label_of(node) for node in (5, 28, 54)] == [0, 2, 4]


def test_k_stays_when_a_community_has_gone():
    graph = nx.ring_of_cliques(4, 8)
    earlier = gs.communities(graph, 4)
    assert gs.communities(graph.subgraph(range(24)), 4, start=earlier).n_communities == 4


def test_twenty_small_steps_end_as_well_as_a_cold_search(data):
    edges = sp.triu(labelled(data, "lastfm_asia")[0].adjacency, format="coo")
    order, found = np.random.default_rng(0).permutation(edges.nnz), None
    for percent in range(80, 101):
        kept = order[: edges.nnz * percent // 100]
        graph = sp.coo_array((edges.data[kept], (edges.row[kept], edges.col[kept])), edges.shape)
        found = gs.communities(graph, start=found)
    cold = gs.communities(graph)
    assert found.modularity > cold.modularity - 0.003
    assert abs(found.n_communities - cold.n_communities) <= 5


def test_the_books_in_turn(data):
    found = None
    for book in range(1, 5):
        graph = gs.read(data / f"graphs/asoiaf/book{book}.csv")
        found = gs.communities(graph, start=found)
        assert found.modularity > gs.communities(graph).modularity - 0.02
        assert all(nx.is_connected(graph.to_networkx().subgraph(part)) for part in found)


def test_edges_that_move_are_noticed_though_no_degree_changes():
    before = nx.ring_of_cliques(4, 20)
    after = nx.relabel_nodes(before, {5: 25, 25: 5})
    found = gs.communities(after, start=gs.communities(before, 4))
    assert found.label_of(5) == found.label_of(22) != found.label_of(25) == found.label_of(2)


def test_a_large_new_component_is_no_stray():
    graph = nx.ring_of_cliques(4, 10)
    earlier = gs.communities(graph, 4)
    graph.remove_nodes_from(range(10))
    graph.add_edges_from(nx.complete_graph(range(100, 130)).edges)
    assert sorted(map(len, gs.communities(graph, start=earlier))) == [10, 10, 10, 30]


def test_k_may_differ_from_the_earlier_one():
    graph = nx.ring_of_cliques(4, 10)
    assert gs.communities(graph, 4, start=gs.communities(graph, 2)).sizes.tolist() == [10] * 4
