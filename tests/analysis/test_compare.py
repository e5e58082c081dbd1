import igraph
import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import graphspectral as gs


def test_compare_matches_by_node():
    graph = nx.les_miserables_graph()
    ours, theirs = gs.communities(graph), nx.community.louvain_communities(graph, seed=0)
    labels = [next(i for i, part in enumerate(theirs) if node in part) for node in graph]
    clustering = igraph.VertexClustering(igraph.Graph.from_networkx(graph), labels)
    for other in (theirs, labels, clustering):
        found = gs.compare(ours, other)
        assert found.ami == pytest.approx(adjusted_mutual_info_score(ours.labels, labels))
        assert found.ari == pytest.approx(adjusted_rand_score(ours.labels, labels))
        assert found.crosstab.sum(axis=1).tolist() == ours.sizes.tolist()


@pytest.mark.parametrize("seed", range(40))
def test_compare_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([2, 7, 60, 3000]))
    first, second = (rng.zipf(1.4, n) % rng.choice([1, 2, 9, 400]) for _ in range(2))
    second = np.where(rng.random(n) < rng.choice([0, 0.7, 1]), first, second)
    found = gs.compare(first, second)
    # Older versions of scikit-learn give 0 where both put each node alone.
    expected = 1 if found.ari == 1 else adjusted_mutual_info_score(first, second)
    assert found.ami == pytest.approx(expected, abs=1e-9)
    assert found.ari == pytest.approx(adjusted_rand_score(first, second), abs=1e-12)


def test_compare_takes_a_hundred_thousand_parts():
    pairs = np.arange(200_000) // 2
    found = gs.compare(pairs, pairs // 2)
    assert (found.ami, found.ari) == pytest.approx(
        (2 / 3, 1 / 2), abs=1e-4
    )  # the limits for many nodes


def test_compare_counts_unmatched_nodes():
    found = gs.compare({"a": 0, "b": 1, "c": 1}, {"c": 5, "a": 2, "z": 2})
    assert (found.n_nodes, found.n_unmatched, found.ari) == (2, 2, 1)
    with pytest.raises(gs.InputError, match="share no node"):
        gs.compare({1: 0}, {"1": 0})
