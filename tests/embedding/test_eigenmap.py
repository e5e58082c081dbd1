import networkx as nx
import numpy as np
import pytest
import scipy.linalg

import graphspectral as gs
from tests.families import (
    dense_laplacian,
    rings,
    weighted,
)


@pytest.mark.parametrize("n", [50, 500])
def test_eigenmap_solves_the_generalized_problem(n):
    graph = weighted(nx.powerlaw_cluster_graph(n, 2, 0.3, 0))
    laplacian = dense_laplacian(graph, "combinatorial")
    degrees = np.diag(laplacian.diagonal())
    vectors = gs.eigenmap(graph, 3).vectors
    np.testing.assert_allclose(vectors.T @ degrees @ vectors, np.eye(3), atol=1e-10)
    exact = scipy.linalg.eigh(laplacian, degrees)[0][1:4]
    np.testing.assert_allclose(vectors.T @ laplacian @ vectors, np.diag(exact), atol=1e-6)


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_eigenmap_sets_components_apart(dim):
    graph = nx.disjoint_union_all([rings(), nx.path_graph(2), nx.path_graph(2), nx.empty_graph(2)])
    layout = gs.eigenmap(graph, dim)
    points = [layout.rows(nodes) for nodes in nx.connected_components(graph)]
    for i, first in enumerate(points):
        assert len(first) == 1 or np.ptp(first) > 0
        for second in points[:i]:
            assert ((first.min(0) > second.max(0)) | (second.min(0) > first.max(0))).any()
