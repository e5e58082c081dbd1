"""Positional encodings, against LAPACK on each graph."""

import networkx as nx
import numpy as np
import pytest

import graphspectral as gs

GRAPHS = [
    *(nx.gnm_random_graph(5 + 3 * seed, 4 + 4 * seed, seed) for seed in range(25)),
    nx.path_graph(2),
    nx.empty_graph(3),
    nx.empty_graph(0),
    nx.random_labeled_tree(300, seed=0),
    nx.les_miserables_graph(),
]


@pytest.mark.parametrize("form", [lambda g: g, nx.to_numpy_array, gs.as_graph])
def test_the_lowest_nontrivial_eigenpairs(form):
    encodings, values = gs.positional_encodings(map(form, GRAPHS), 6, return_eigenvalues=True)
    for graph, rows, found in zip(GRAPHS, encodings, values, strict=True):
        assert (rows.shape, rows.dtype) == ((len(graph), 6), np.float32)
        matrix = nx.normalized_laplacian_matrix(graph).toarray() if graph else np.zeros((0, 0))
        exact = np.linalg.eigvalsh(matrix)[nx.number_connected_components(graph) :][:6]
        np.testing.assert_allclose(found, np.pad(exact, (0, 6 - len(exact))), atol=1e-6)
        np.testing.assert_allclose(matrix @ rows, rows * found, atol=1e-5)
        np.testing.assert_allclose(rows.T @ rows, np.diag(found > 0), atol=1e-5)


def shuffled(graph, seed):
    order = np.random.default_rng(seed).permutation(len(graph))
    rows = gs.positional_encodings([nx.to_numpy_array(graph, order)], 4)[0]
    return rows[np.argsort(order)]


@pytest.mark.parametrize("seed", range(5))
def test_signs_ignore_the_order_of_nodes(seed):
    graph = nx.connected_watts_strogatz_graph(30, 4, 0.4, seed=seed)
    np.testing.assert_allclose(shuffled(graph, 1), shuffled(graph, 2), atol=1e-5)


@pytest.mark.parametrize("seed", range(1, 8))
def test_a_symmetry_flips_all_vectors_together(seed):
    first, second = shuffled(nx.path_graph(11), 0), shuffled(nx.path_graph(11), seed)
    assert min(abs(first - second).max(), abs(first - second[::-1]).max()) < 1e-5


def test_a_fault_names_its_graph():
    with pytest.raises(gs.InputError, match=r"graph 1: .* negative"):
        gs.positional_encodings([np.ones((2, 2)), -np.ones((2, 2))], 2)
    with pytest.raises(gs.InputError, match=r"pass \[graph\]"):
        gs.positional_encodings(nx.path_graph(3), 2)
    assert gs.positional_encodings([], 2) == []
