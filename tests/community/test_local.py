import pickle

import networkx as nx
import numpy as np
import pytest

import graphspectral as gs


def test_a_local_community_holds_its_planted_block():
    graph = gs.planted_partition(20_000, 200, mixing=0.1)
    blocks = graph.attributes["block"]
    found = gs.local_community(graph, [5])
    truth = set(blocks.index[blocks == blocks[5]])
    assert len(found & truth) > 0.95 * len(truth)
    assert found.conductance == pytest.approx(nx.conductance(graph.to_networkx(), found))
    assert gs.local_community(graph, [6]) != found == gs.local_community(graph, 5)
    assert pickle.loads(pickle.dumps(found)).conductance == found.conductance


def test_a_local_community_is_the_best_sweep_of_pagerank():
    graph = (
        gs.planted_partition(300, 5, mean_degree=8, mixing=0.2).largest_component().to_networkx()
    )
    ranks = nx.pagerank(graph, 0.9 / 1.1, {5: 1}, tol=1e-12, max_iter=500)
    order = sorted(graph, key=lambda node: -ranks[node] / graph.degree(node))
    n_light = np.sum(np.cumsum([graph.degree(node) for node in order]) <= len(graph.edges))
    best = min(range(1, n_light + 1), key=lambda size: nx.conductance(graph, order[:size]))
    assert gs.local_community(graph, [5], epsilon=1e-10) == set(order[:best])


def test_local_edge_cases():
    graph = nx.Graph(["ab", "cd", "de", "ec"])
    graph.add_node("z")
    assert gs.local_community(graph, ["z"]) == {"z"}
    assert gs.local_community(graph, ["a", "z"]) == {"a", "b", "z"}
    with pytest.raises(gs.InputError, match="no node 'q'"):
        gs.local_community(graph, ["q"])


def test_the_nearest_clear_community_comes_before_a_larger_and_better_one():
    family = nx.ring_of_cliques(4, 8)
    graph = nx.disjoint_union(family, nx.complete_graph(60))
    graph.add_edges_from([(20, 40), *((node, node + 8) for node in range(4))])
    assert gs.local_community(graph, [6]) == set(range(8))


@pytest.mark.parametrize("bridges", [[], [(0, 30)]])
def test_a_community_may_hold_most_of_the_graph(bridges):
    graph = nx.disjoint_union(nx.complete_graph(30), nx.complete_graph(10))
    graph.add_edges_from(bridges)
    assert gs.local_community(graph, [3]) == set(range(30))


def test_the_search_ends_whatever_the_range_of_the_weights():
    edges = [(0, 1, 1e-100), (1, 2, 1e-100), (0, 2, 1e-100), (3, 4, 1e200)]
    assert gs.local_community(edges, [0]) == {0, 1, 2}
