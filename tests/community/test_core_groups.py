import networkx as nx
import numpy as np
import pytest

import graphspectral as gs
from graphspectral.community import core_groups as module
from graphspectral.multilevel.levels import finest_level


@pytest.mark.parametrize(("size", "mixing"), [(40, 0.1), (60, 0.6)], ids=["tight", "loose"])
def test_communities_that_the_first_search_joins_are_parted(monkeypatch, size, mixing):
    graph = nx.planted_partition_graph(
        80, size, 0.5, size / 2 * mixing / (1 - mixing) / (80 * size), 0
    )
    blocks, improve, searches = np.arange(80 * size) // size, module.improve, []

    def joining_pairs_at_first(level, labels, *others):
        if searches:
            improve(level, labels, *others)
        else:
            labels[:] = blocks // 2
        searches.append(labels)

    monkeypatch.setattr(module, "improve", joining_pairs_at_first)
    monkeypatch.setattr(module, "_MOST_NODES", 0)
    groups = module.core_groups(finest_level(gs.as_graph(graph).csr), 1, np.random.default_rng(0))
    majorities = [np.bincount(blocks[groups == group]).max() for group in np.unique(groups)]
    assert sum(majorities) > 0.97 * len(blocks)


def test_plain_communities_are_not_searched_again(monkeypatch):
    graph, improve, visited = gs.planted_partition(20_000, 40, mixing=0.2), module.improve, []

    def counting(level, labels, objective, order, tolerance):
        visited.append(len(order))
        improve(level, labels, objective, order, tolerance)

    monkeypatch.setattr(module, "improve", counting)
    assert gs.communities(graph).n_communities == 40
    assert sum(visited) < 1.3 * graph.n_nodes
