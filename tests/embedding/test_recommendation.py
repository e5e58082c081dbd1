"""`most_similar` for many nodes, and as a recommender."""

import networkx as nx
import numpy as np
import pandas as pd

import graphspectral as gs


def test_many_nodes_get_the_answers_of_each():
    found = gs.embed(nx.les_miserables_graph(), 8)
    nodes = ["Valjean", "Javert"]
    for many, node in zip(found.most_similar(np.array(nodes), 3), nodes, strict=True):
        assert [other for other, _ in many] == [other for other, _ in found.most_similar(node, 3)]
    assert found.most_similar([]) == []


def test_held_out_edges_come_back_as_often_as_by_resource_allocation():
    graph = nx.random_geometric_graph(600, 0.07, seed=0)
    held = list(graph.edges)[::10]
    graph.remove_edges_from(held)
    found, ours, theirs = gs.embed(graph, 32), 0, 0
    for node, other in held:
        pairs = [(node, stranger) for stranger in nx.non_neighbors(graph, node)]
        ranked = sorted(nx.resource_allocation_index(graph, pairs), key=lambda row: -row[2])
        theirs += other in [row[1] for row in ranked[:3]]
        chosen = [name for name, _ in found.most_similar(node, 3, exclude_neighbors=True)]
        assert not set(chosen) & {node, *graph[node]}
        ours += other in chosen
    assert ours >= 0.97 * theirs > 0


def test_a_user_gets_new_items():
    likes = pd.DataFrame({"user": list("aabbbcc"), "item": [1, 2, 1, 2, 3, 4, 5]})
    found = gs.embed(likes, 4, two_mode=True).with_nodes([("user:d", "item:4")])
    first, second = found.most_similar(["user:a", "user:d"], exclude_neighbors=True)
    assert (first[0][0], second[0][0]) == ("item:3", "item:5")
    assert {node for node, _ in first} == {"item:3", "item:4", "item:5"}


def test_link_scores_follow_their_formula():
    graph = gs.as_graph(nx.les_miserables_graph())
    found, edges = gs.embed(graph, 8), graph.adjacency.toarray()
    second = edges / graph.degrees @ edges
    paths = second + 0.3 * second / graph.degrees @ edges + 1e-9
    exact = paths * ((1 + found.vectors @ found.vectors.T / 1.6**2) / 2) ** 3
    exact[(edges + np.eye(77)) > 0] = 0
    answers = found.most_similar(list(graph.nodes), 5, exclude_neighbors=True)
    scores = [[score for _, score in answer] for answer in answers]
    np.testing.assert_allclose(scores, -np.sort(-exact)[:, :5], rtol=1e-4)
