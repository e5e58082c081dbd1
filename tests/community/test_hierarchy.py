from itertools import combinations, starmap

import networkx as nx
import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, is_monotonic, is_valid_linkage

import graphspectral as gs
from tests.families import block_model


@pytest.mark.parametrize("rates", [(12, 2, 0.15), (18, 4, 0.3)])
def test_both_levels_of_four_by_four(rates):
    families = np.kron(np.eye(4), np.ones((4, 4)))
    matrix, blocks = block_model(
        np.where(np.eye(16), rates[0], np.where(families, *rates[1:])), 100
    )
    tree = gs.hierarchy(matrix)
    assert tree.counts == (4, 16)
    assert gs.compare(tree[0], blocks // 4).ami > 0.95
    assert gs.compare(tree[1], blocks).ami > 0.95
    assert is_valid_linkage(tree.linkage)
    assert is_monotonic(tree.linkage)
    for k in range(1, 17):
        leaves = fcluster(tree.linkage, k, "maxclust")
        assert gs.compare(tree.cut(k), leaves[tree.finest.labels]).ari == 1


@pytest.mark.parametrize("seed", range(5))
def test_each_merge_joins_the_most_strongly_linked_pair(seed):
    rng, graph = np.random.default_rng(seed), nx.disjoint_union_all([nx.complete_graph(8)] * 20)
    for source, target in rng.integers(160, size=(25, 2)).tolist():
        graph.add_edge(source, target, weight=rng.uniform(0.5, 1))
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    tree, total = gs.hierarchy(graph), 2 * graph.size("weight")
    groups = dict(enumerate(tree.finest))

    def distance(one, other):
        link = nx.cut_size(graph, one, other, "weight")
        volumes = nx.volume(graph, one, "weight") * nx.volume(graph, other, "weight")
        return volumes / (total * link) if link else np.inf

    assert len(groups) == 20
    for merged, (first, second, height, _) in enumerate(tree.linkage, len(groups)):
        least = min(starmap(distance, combinations(groups.values(), 2)))
        halves = groups.pop(first), groups.pop(second)
        assert distance(*halves) == pytest.approx(least)
        assert least == np.inf or height == pytest.approx(least)
        groups[merged] = halves[0] | halves[1]
