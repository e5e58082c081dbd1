"""Groups that anyone can see, and graphs in which nobody can."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphspectral as gs
from tests.families import as_sets, bridged_cliques, weighted


def regular_groups(sizes, n_bridges=1, seed=0):
    """Return random 14-regular graphs, each joined to the first, and their sets of nodes."""
    rng, starts = np.random.default_rng(seed), np.cumsum([0, *sizes]).tolist()
    graph = nx.disjoint_union_all(nx.random_regular_graph(14, size, seed) for size in sizes)
    for start, size in zip(starts[1:], sizes[1:], strict=False):
        ends = rng.integers([0, start], [sizes[0], start + size], (n_bridges, 2))
        graph.add_edges_from(ends.tolist())
    return graph, as_sets(map(range, starts, starts[1:], strict=False))


def chained_stars(count, size):
    graph = nx.disjoint_union_all([nx.star_graph(size - 1)] * count)
    nx.add_path(graph, range(0, count * size, size))
    return graph


def runs(count, size):
    return as_sets(range(start, start + size) for start in range(0, count * size, size))


@pytest.mark.parametrize(
    ("sizes", "n_bridges"), [((1000, 50), 1), ((1000, 100), 1), ((2000, 100, 100), 40)]
)
@pytest.mark.parametrize("given", [True, False])
def test_a_large_random_group_beside_small_ones(sizes, n_bridges, given):
    graph, groups = regular_groups(sizes, n_bridges)
    assert as_sets(gs.communities(graph, len(sizes) if given else None)) == groups


@pytest.mark.parametrize("seed", range(16))
def test_two_groups_at_any_ratio_of_sizes(seed):
    rng, ratio = np.random.default_rng(seed), 100 ** (seed / 15)
    small = int(rng.integers(20, 50))
    graph, groups = regular_groups((round(ratio * small), small), rng.integers(0, 12), seed)
    graph = gs.as_graph(graph, nodes=rng.permutation(len(graph)).tolist())
    assert as_sets(gs.communities(graph, rng=seed)) == groups
    assert as_sets(gs.communities(graph, 2, rng=seed)) == groups


@pytest.mark.parametrize("sizes", [(100, 20), (400, 30)])
def test_a_small_component_is_a_community_before_half_a_clique_is(sizes):
    found = gs.communities(nx.disjoint_union_all(map(nx.complete_graph, sizes)), 2)
    assert (found.sizes.tolist(), found.n_communities) == (list(sizes), 2)


def test_a_strong_border_comes_before_a_small_component():
    graph = nx.disjoint_union(bridged_cliques(15), nx.complete_graph(5))
    assert [gs.communities(graph, k).is_stray.sum() for k in (2, 3)] == [5, 0]


@pytest.mark.parametrize(
    ("make", "count", "size"),
    [
        (nx.ring_of_cliques, 300, 4),
        (nx.ring_of_cliques, 2000, 5),
        (nx.ring_of_cliques, 6000, 4),
        (nx.connected_caveman_graph, 100, 4),
        (chained_stars, 20, 50),
        (chained_stars, 3, 30),
        (chained_stars, 300, 10),
    ],
)
def test_small_groups_in_a_row(make, count, size):
    found = gs.communities(make(count, size))
    assert as_sets(found) == runs(count, size)
    assert found.evidence is None or max(found.evidence, key=found.evidence.get) == count


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "make",
    [
        lambda seed: nx.gnm_random_graph(60, 180, seed),
        lambda seed: nx.gnm_random_graph(1000, 1500, seed),
        lambda seed: nx.gnm_random_graph(500, 5000, seed),
        lambda seed: weighted(nx.gnm_random_graph(500, 1500, seed), seed, 3),
        lambda seed: weighted(nx.gnm_random_graph(300, 3000, seed), seed, 3),
        lambda seed: nx.random_regular_graph(3, 1000, seed),
        lambda seed: nx.random_regular_graph(14, 1000, seed),
        lambda seed: nx.barabasi_albert_graph(1000, 1, seed),
        lambda seed: nx.barabasi_albert_graph(1000, 2, seed),
        lambda seed: nx.barabasi_albert_graph(1000, 5, seed),
    ],
)
def test_a_random_graph_is_one_community_and_says_why(make, seed):
    found = gs.communities(make(seed), rng=seed)
    assert found.n_communities == max(found.evidence, key=found.evidence.get) == 1
    assert "rewirings" in repr(found)
    assert "give k" in repr(found)


def test_the_order_of_nodes_does_not_decide_whether_there_are_communities():
    graph, rng = nx.powerlaw_cluster_graph(400, 3, 0.5, seed=1), np.random.default_rng(0)
    orders = (gs.as_graph(graph, nodes=rng.permutation(400).tolist()) for _ in range(8))
    assert all(gs.communities(shuffled).n_communities > 1 for shuffled in orders)


@pytest.mark.parametrize(("k", "degree", "mixing"), [(2, 6, 0.4), (4, 12, 0.6)])
def test_faint_blocks_show_in_the_eigenvalues(k, degree, mixing):
    graph = gs.planted_partition(6000, k, mean_degree=degree, mixing=mixing).largest_component()
    found = gs.communities(graph)
    assert found.n_communities == k
    assert gs.compare(found, "block").ami > 0.3


@pytest.mark.parametrize(
    ("graph", "count"),
    [(nx.barbell_graph(4, 0), 2), (nx.ring_of_cliques(3, 4), 3), (nx.complete_graph(400), 1)],
)
def test_the_finest_level_of_cliques(graph, count):
    assert gs.hierarchy(graph).finest.n_communities == count


@pytest.mark.parametrize("seed", range(6))
def test_blocks_of_correlated_variables(seed):
    rng = np.random.default_rng(seed)
    samples = 3 * np.repeat(rng.normal(size=(3, 200)), 10, axis=0) + rng.normal(size=(30, 200))
    assert as_sets(gs.communities(gs.as_graph(np.corrcoef(samples), signed=True))) == runs(3, 10)


@pytest.mark.parametrize("k", [2, 3])
def test_a_tree_of_enemies_has_no_frustration(k):
    tree = -nx.to_scipy_sparse_array(nx.random_labeled_tree(3000, seed=0))
    assert gs.communities(gs.as_graph(tree, signed=True), k).frustration == 0


@pytest.mark.parametrize("seed", range(3))
def test_game_of_thrones(data, seed):
    found = gs.communities(data / "formats/csv/got-edges.csv", rng=seed)
    assert 5 <= found.n_communities <= 8
    assert found.label_of("Daenerys") != found.label_of("Tyrion")
    found = gs.communities(data / "graphs/asoiaf/book2.csv", rng=seed)
    assert found.label_of("Jon-Snow") != found.label_of("Daenerys-Targaryen")


@pytest.mark.parametrize("seed", range(3))
def test_the_quakers(data, seed):
    assert gs.communities(data / "formats/csv/quaker-edges.csv", rng=seed).n_communities > 2


def test_tiny_components_are_not_counted(data):
    found = gs.communities(data / "formats/edgelist/snap_wiki-Vote.txt.gz")
    assert found.n_communities == len(found.summary()) <= 7
    assert f"{found.n_communities} communities" in repr(found)


def test_dorne(data):
    books = pd.concat(map(pd.read_csv, sorted((data / "graphs/asoiaf").glob("book*.csv"))))
    found = gs.local_community(books, ["Doran-Martell"])
    assert 15 <= len(found) <= 35
    assert {"Arianne-Martell", "Areo-Hotah", "Obara-Sand"} <= found


@pytest.mark.parametrize(("large", "small"), [(200, 4), (300, 5), (500, 6), (1000, 4)])
def test_a_small_clique_does_not_take_the_hub_that_it_hangs_from(large, small):
    graph = nx.disjoint_union(nx.complete_graph(large), nx.complete_graph(small))
    graph.add_edge(0, large)
    assert list(gs.communities(graph)) == [set(range(large)), set(range(large, large + small))]
