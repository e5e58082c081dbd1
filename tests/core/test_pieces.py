import numpy as np
import pytest
import scipy.sparse as sp

import graphspectral as gs
from graphspectral.core.pieces import connected_pieces
from graphspectral.core.subgraphs import subgraph
from graphspectral.runtime.threads import using_threads


@pytest.mark.parametrize("n_labels", [1, 3, 40])
def test_pieces_agree_with_scipy(n_labels):
    graph = gs.planted_partition(30_000, 3, mean_degree=4)
    labels, edges = (
        np.random.default_rng(0).integers(n_labels, size=30_000),
        graph.adjacency.tocoo(),
    )
    inner = graph.adjacency * sp.coo_array(
        (labels[edges.row] == labels[edges.col], edges.coords), edges.shape
    )
    inner.eliminate_zeros()
    with using_threads(3):
        found = connected_pieces(graph.csr, labels)
    np.testing.assert_array_equal(found, sp.csgraph.connected_components(inner)[1])


@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_subgraph_agrees_with_scipy(is_weighted):
    matrix, rng = gs.planted_partition(10_000, 3).adjacency, np.random.default_rng(0)
    scales = sp.diags_array(rng.random(10_000) if is_weighted else np.full(10_000, 0.3))
    graph, members = gs.as_graph(scales @ matrix @ scales), rng.permutation(10_000)[:7000]
    with using_threads(3):
        indptr, indices, weights, is_even = subgraph(graph.csr, members)
    found = sp.csr_array((weights, indices.view(np.int32), indptr), (7000, 7000))
    assert abs(found - graph.adjacency[members][:, members]).max() == 0
    assert is_even != is_weighted
