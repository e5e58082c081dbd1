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
    with pytest.raises(gs.InputError, match="raise imbalance"):
        gs.partition(nx.star_graph(30), 3, imbalance=0.05)
