"""Weights that span many orders of magnitude."""

import numpy as np
import pytest
import scipy.sparse as sp

import graphspectral as gs


def with_wild_weights(mixing, spread):
    graph = gs.planted_partition(1000, 5, mixing=mixing)
    upper = sp.triu(graph.adjacency, format="csr")
    upper.data = np.random.default_rng(0).lognormal(0, spread, upper.nnz)
    return gs.as_graph(upper + upper.T), np.array(graph.columns["block"])


@pytest.mark.parametrize("k", [5, None])
@pytest.mark.parametrize("spread", [2, 4, 40])
def test_a_few_heavy_edges_hide_no_groups(k, spread):
    graph, blocks = with_wild_weights(0.2, spread)
    found = gs.communities(graph, k)
    assert found.graph is graph
    assert gs.compare(found, blocks).ami > 0.97
    assert gs.significance(graph, found, n_samples=4).z_score > 20


def test_they_make_none_either():
    graph, blocks = with_wild_weights(1, 4)
    assert gs.communities(graph).n_communities == 1
    assert gs.significance(graph, blocks, n_samples=4).z_score < 0
