import itertools

import networkx as nx
import numpy as np
import pytest

import graphspectral as gs
from tests.families import groups_with_tail, rings, weighted


@pytest.mark.parametrize("seed", range(10))
def test_partition_finds_the_optimum_of_small_graphs(seed):
    graph = weighted(nx.connected_watts_strogatz_graph(10, 4, 0.4, seed=seed), seed)
    sides = itertools.chain(*(itertools.combinations(graph, size) for size in range(1, 6)))
    best = min(nx.normalized_cut_size(graph, side, weight="weight") for side in sides)
    assert gs.partition(graph, 2).normalized_cut == pytest.approx(best)


def test_the_lower_bound_is_the_sum_of_eigenvalues():
    graph = nx.grid_2d_graph(20, 30)
    exact = nx.normalized_laplacian_spectrum(graph)[:4].sum()
    assert 0.98 * exact <= gs.partition(graph, 4).lower_bound <= exact


def test_components_are_grouped_evenly():
    found = gs.partition(rings(), 2)
    assert (found.normalized_cut, found.sizes.tolist()) == (0, [178, 178])


@pytest.mark.parametrize("k", [2, 3, 7])
@pytest.mark.parametrize(
    "graph",
    [nx.grid_2d_graph(20, 30), nx.barabasi_albert_graph(800, 2, 0), groups_with_tail(), rings(),
     nx.gnm_random_graph(400, 400, 0)],
)  # fmt: skip
def test_imbalance_bounds_every_volume(graph, k):
    volumes = np.array([nx.volume(graph, part) for part in gs.partition(graph, k, imbalance=0.05)])
    assert len(volumes) == k
    assert abs(volumes / volumes.mean() - 1).max() <= 0.05 + 1e-12


def test_a_balanced_grid_is_cut_straight():
    found = gs.partition(nx.grid_2d_graph(20, 40), 2, imbalance=0.01)
    assert nx.cut_size(nx.grid_2d_graph(20, 40), found[0]) == 20


def test_impossible_balance_is_refused():
    with pytest.raises(gs.InputError, match=r"one node alone.*raise imbalance"):
        gs.partition(nx.star_graph(30), 3, imbalance=0.05)


@pytest.mark.parametrize("k", [2, 3, 4])
def test_balance_is_met_on_tiny_graphs_whenever_it_can_be(k):
    labellings = np.eye(k)[np.array(list(itertools.product(range(k), repeat=8)))]
    for seed in range(40):
        graph = nx.connected_watts_strogatz_graph(8, 4, 0.7, seed=seed)
        graph = gs.as_graph(weighted(graph, seed) if seed % 2 else graph)
        mean = graph.degrees.sum() / k
        misses = abs(graph.degrees @ labellings / mean - 1).max(axis=1)
        if misses.min() <= 0.05:
            volumes = np.bincount(gs.partition(graph, k, imbalance=0.05).labels, graph.degrees)
            assert abs(volumes / mean - 1).max() <= 0.05 + 1e-12
        else:
            blames_a_hub = graph.degrees.max() > 1.05 * mean
            with pytest.raises(gs.InputError, match="one node" if blames_a_hub else "no way"):
                gs.partition(graph, k, imbalance=0.05)


def test_the_lower_bound_waits_until_it_is_read_and_is_stored(tmp_path):
    found = gs.partition(nx.grid_2d_graph(20, 30), 4)
    repr(found)
    assert callable(vars(found)["lower_bound"])
    gs.save(found, tmp_path / "parts.npz")
    assert gs.load(tmp_path / "parts.npz").lower_bound == found.lower_bound > 0


@pytest.mark.parametrize("imbalance", [None, 0.03])
def test_a_large_grid_is_cut_nearly_straight(imbalance):
    found = gs.partition(nx.grid_2d_graph(60, 240), 4, imbalance=imbalance)
    assert (
        found.conductance * np.bincount(found.labels, found.graph.degrees)
    ).sum() / 2 <= 1.1 * 180


@pytest.mark.parametrize("light", [1e-80, 1e-250])
def test_a_very_light_tail(light):
    graph = nx.path_graph(6)
    graph.add_weighted_edges_from([(0, 100, light), (100, 101, light)])
    assert gs.partition(graph, 2).normalized_cut <= 0.4 + 1e-12


def test_nearly_as_many_parts_as_nodes():
    found = gs.partition(nx.ladder_graph(2000), 3000)
    assert found.n_communities == 3000
    assert found.sizes.max() <= 4
