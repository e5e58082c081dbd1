from math import lgamma, log

import networkx as nx
import numpy as np
import pytest

import graphspectral as gs
from graphspectral.blockmodel.borders import judge_borders
from graphspectral.blockmodel.counts import counts_of
from graphspectral.blockmodel.evidence import evidence
from graphspectral.multilevel.levels import finest_level


def groups_of(graph, labels):
    return counts_of(finest_level(gs.as_graph(graph).csr)).contracted(np.asarray(labels))


def test_two_cliques_have_the_evidence_of_the_closed_form():
    # All 90 edges fall on 90 of the 190 pairs. Labels cost a binomial, and rates ½ ln m each.
    graph = nx.disjoint_union(nx.complete_graph(10), nx.complete_graph(10))
    cost = lgamma(21) - 2 * lgamma(11) + log(45) - log(90) / 2
    assert evidence(groups_of(graph, np.arange(20) // 10)) == pytest.approx(
        90 * log(190 / 90) - cost
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_gains_along_the_tree_add_up_to_the_evidence(seed):
    graph = gs.planted_partition(600, 7, mixing=0.2, rng=seed).largest_component()
    groups = groups_of(graph, graph.columns["block"])
    verdict = judge_borders(groups)
    assert verdict.owners.tolist() == list(range(7))
    assert verdict.gains.sum() == pytest.approx(evidence(groups))


def test_a_strong_border_does_not_pay_for_a_false_one():
    labels = np.repeat([0, 1, 2], [20, 20, 40])
    groups = groups_of(nx.barbell_graph(40, 0), labels)
    assert evidence(groups) > 0
    assert judge_borders(groups).owners.tolist() == [0, 0, 1]


def test_a_clique_outlives_the_false_groups_around_it():
    graph = nx.random_regular_graph(3, 6000, 0)
    graph.add_edges_from(nx.complete_graph(range(6000, 6010)).edges)
    graph.add_edges_from((6000 + i, 7 * i) for i in range(10))
    false = gs.communities(graph.subgraph(range(6000)), objective="modularity").to_dict()
    labels = [false.get(node, -1) + 1 for node in graph]
    owners = judge_borders(groups_of(graph, labels)).owners
    assert np.bincount(owners[labels]).tolist() == [10, 6000]


def test_bare_edges_prove_what_a_few_heavy_ones_would_hide():
    graph = nx.ring_of_cliques(4, 12)
    for start in range(0, 48, 12):
        graph[start + 2][start + 3]["weight"] = 1e4
    assert judge_borders(groups_of(graph, np.arange(48) // 12)).owners.max() == 3
