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


@pytest.mark.parametrize("spread", [1, 2, 3])
def test_groups_that_only_such_weights_carry_are_found(spread):
    edges, blocks = (
        sp.triu(with_wild_weights(1, spread)[0].adjacency, format="coo"),
        np.arange(1000) % 3,
    )
    edges.data = edges.data * np.where(blocks[edges.row] == blocks[edges.col], 1e6, 1)
    found = gs.communities(edges + edges.T)
    assert gs.compare(found, blocks).ami > 0.85
    assert gs.significance(found.graph, blocks, n_samples=4).z_score > 10
