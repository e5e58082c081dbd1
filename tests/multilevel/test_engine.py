import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

import graphspectral as gs
from graphspectral.core.numbering import indicator, renumber
from graphspectral.multilevel import stack
from graphspectral.multilevel.batches import visiting_order
from graphspectral.multilevel.coarsening import contract
from graphspectral.multilevel.levels import finest_level
from graphspectral.multilevel.moves import improve
from graphspectral.multilevel.objectives import cut_objective, modularity_objective
from graphspectral.multilevel.refinement import refine
from graphspectral.runtime.threads import using_threads


def weighted_planted(scale=1.0, n_nodes=8000):
    edges = sp.triu(gs.planted_partition(n_nodes, 8).largest_component().adjacency, format="csr")
    edges.data = scale * np.random.default_rng(0).lognormal(size=edges.nnz)
    return gs.as_graph(edges + edges.T)


@pytest.mark.parametrize("size", [1, 2, 4095, 4096, 10_001])
def test_a_visiting_order_has_every_node_once(size):
    order = visiting_order(size, np.random.default_rng(0))
    np.testing.assert_array_equal(np.sort(order), np.arange(size))


@pytest.mark.parametrize("n_jobs", [1, 3])
@pytest.mark.parametrize("n_groups", [1, 5, 3000])
def test_contraction_is_a_triple_product(n_jobs, n_groups):
    graph = weighted_planted()
    groups, count = renumber(np.random.default_rng(0).integers(n_groups, size=graph.n_nodes))
    with using_threads(n_jobs):
        coarse = contract(finest_level(graph.csr), groups, count)
    indptr, indices, weights, _ = coarse.graph
    found = sp.csr_array((weights, indices.view(np.int32), indptr), (count, count))
    expected = indicator(groups, count).T @ graph.adjacency @ indicator(groups, count)
    np.testing.assert_allclose(coarse.volumes, expected.sum(axis=1))
    assert abs(found + sp.diags_array(expected.diagonal()) - expected).max() < 1e-6


@pytest.mark.parametrize("scale", [1e-150, 1, 1e150])
def test_batches_end_where_no_single_move_gains(scale):
    graph, rng = weighted_planted(scale), np.random.default_rng(0)
    level, labels = finest_level(graph.csr), np.arange(graph.n_nodes, dtype=np.int32)
    objective = modularity_objective(1, graph.degrees.sum())
    for _ in range(5):  # a change in volume alone wakes no node
        improve(level, labels, objective, visiting_order(level.size, rng))
    labels, count = renumber(labels)
    own, shares = indicator(labels, count).toarray(), graph.degrees / graph.degrees.sum()
    gains = (graph.adjacency @ own) / graph.degrees[:, None] - (
        shares @ own - shares[:, None] * own
    )
    assert (gains.max(axis=1) <= (gains * own).sum(axis=1) + 1e-5).all()


def test_labels_that_share_a_slot_do_not_add_up():
    graph = nx.empty_graph(3 * 4096)
    graph.add_edges_from((5, other) for other in range(7))
    labels = np.arange(3 * 4096, dtype=np.int32)
    labels[:7] = 9, 9, 9, 1, 1 + 4096, 1, 1 + 2 * 4096
    graph.add_edge(5, 7)
    labels[7] = 1 + 4096
    level = finest_level(gs.as_graph(graph).csr)
    improve(level, labels, modularity_objective(1e-3, 14), np.array([5], np.int32))
    assert labels[5] == 9


@pytest.mark.parametrize("objective", [cut_objective(), modularity_objective(1, 3e4)])
def test_a_cycle_that_runs_out_of_room_goes_on(monkeypatch, objective):
    graph = weighted_planted(n_nodes=1000)

    def cycle():
        start, level = np.arange(graph.n_nodes) % 7, finest_level(graph.csr)
        return refine(level, start, objective, np.random.default_rng(0))

    expected = cycle()
    for name, least in (("_FIRST_ROOM", 1), ("_LEAST_ROOM", 1), ("_FIRST_DEPTHS", 2)):
        monkeypatch.setattr(stack, name, least)
    np.testing.assert_array_equal(cycle(), expected)


@pytest.mark.parametrize("make", [weighted_planted, lambda: nx.grid_graph([12, 30, 50])])
def test_the_number_of_threads_changes_no_label_and_no_chance(make):
    graph = gs.as_graph(make())
    one, *others = (gs.communities(graph, n_jobs=n_jobs) for n_jobs in (1, 2, 16))
    for other in others:
        np.testing.assert_array_equal(other.labels, one.labels)
        assert (other.probabilities != one.probabilities).nnz == 0
