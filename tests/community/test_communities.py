import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_mutual_info_score as ami

import graphspectral as gs
from tests.families import as_sets, bridged_cliques, groups_with_tail, labelled, rings, weighted

CLIQUES = [set(range(15)), set(range(15, 30))]


@pytest.mark.parametrize("find", [gs.communities, gs.partition])
@pytest.mark.parametrize("seed", range(8))
def test_bridged_cliques_for_every_seed(find, seed):
    found = find(bridged_cliques(15), 2, rng=seed)
    assert list(found) == CLIQUES
    assert found.normalized_cut == pytest.approx(2 / 211)


@pytest.mark.parametrize("find", [gs.communities, gs.partition])
def test_disjoint_rings(find):
    found = find(rings(), 8)
    assert as_sets(found) == as_sets(nx.connected_components(rings()))
    assert found.normalized_cut == 0


def test_strays_are_no_community():
    graph = nx.Graph([("x", "y"), *bridged_cliques(15).edges])
    graph.add_nodes_from("pq")
    found = gs.communities(graph, 2)
    assert list(found) == [*CLIQUES, {"x", "y"}, {"p"}, {"q"}]
    assert (found.n_communities, found.is_stray.sum()) == (2, 4)
    assert "3 strays" in repr(found)
    chosen = gs.communities(graph)
    assert (list(chosen), chosen.n_communities) == (list(found), 2)


@pytest.mark.parametrize("seed", range(3))
def test_a_tail_is_a_cut_but_no_community(seed):
    graph = groups_with_tail(seed)
    found = gs.communities(graph, 2)
    assert ami([found.label_of(v) for v in range(200)], np.arange(200) // 100) > 0.9
    assert gs.partition(graph, 2)[1] == set(range(200, 212))


@pytest.mark.parametrize("find", [gs.communities, gs.partition])
def test_tiny_graphs(find):
    assert list(find(nx.path_graph(3), 3)) == [{0}, {1}, {2}]
    assert list(find(nx.path_graph(2), 2)) == [{0}, {1}]
    assert list(find(nx.empty_graph(1), 1)) == [{0}]
    assert len(find(nx.complete_graph(6), 3)) == 3
    for graph, k in ((nx.path_graph(3), 4), (nx.Graph(), 1)):
        with pytest.raises(gs.InputError, match="needs a node"):
            find(graph, k)


def test_no_edges():
    found = gs.communities(nx.empty_graph(3))
    assert (found.n_communities, len(found), found.modularity, found.normalized_cut) == (0, 3, 0, 0)
    assert gs.partition(nx.empty_graph(4), 2).sizes.tolist() == [2, 2]
    with pytest.raises(gs.InputError, match="no nodes"):
        gs.communities(nx.Graph())


@pytest.mark.parametrize("names", [[1, 2, 3, "x", "y", "z"], [(i, "t") for i in range(6)]])
def test_parts_hold_the_callers_objects(names):
    found = gs.communities(nx.relabel_nodes(nx.barbell_graph(3, 0), dict(enumerate(names))))
    assert list(found) == [set(names[:3]), set(names[3:])]
    assert found.to_pandas().index.tolist() == names


@pytest.mark.parametrize("seed", range(60))
def test_exactly_k_on_any_graph(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([5, 12, 40, 260]))
    graph = nx.gnm_random_graph(n, int(n * rng.uniform(0.5, 3)), seed)
    graph = weighted(graph, seed, rng.choice([0, 2, 12]))
    k = int(rng.integers(1, n + 1))
    parts = gs.partition(graph, k, rng=seed)
    assert len(parts) == k
    assert nx.community.is_partition(graph, parts)
    assert parts.lower_bound <= parts.normalized_cut + 1e-12
    components = list(nx.connected_components(graph))
    k = min(k, len(max(components, key=lambda nodes: nx.volume(graph, nodes, "weight"))))
    for options in ({}, {"objective": "modularity"}, {"assign": "qr"}, {"assign": "discretize"}):
        found = gs.communities(graph, k, rng=seed, **options)
        assert found.n_communities == k
        assert all(any(part <= nodes for nodes in components) for part in found)
        assert all(part in components for part in found[k:])
    assert nx.community.is_partition(graph, gs.communities(graph, rng=seed))


@pytest.mark.parametrize("k", [1, 2, 9, 70])
@pytest.mark.parametrize("given", [True, False])
def test_planted_blocks_are_found(k, given):
    graph = gs.planted_partition(8000, k, mixing=0.3, rng=k)
    found = gs.communities(graph, k if given else None)
    assert found.n_communities == k
    assert k == 1 or ami(graph.attributes["block"], found.labels) > 0.94


@pytest.mark.parametrize("graph", [nx.gnm_random_graph(500, m, 0) for m in (1500, 5000)])
@pytest.mark.parametrize("orders", [0, 3])
def test_a_random_graph_has_one_community(graph, orders):
    found = gs.communities(gs.as_graph(weighted(graph, 0, orders)).largest_component())
    assert found.n_communities == 1
    assert "description length" in repr(found)


def test_thousands_of_cliques_beat_the_resolution_limit():
    assert gs.communities(nx.ring_of_cliques(2000, 5)).sizes.tolist() == [5] * 2000


def test_groups_that_only_weights_show():
    blocks = np.arange(90) // 30
    noise = np.random.default_rng(0).uniform(0.8, 1.2, (90, 90))
    found = gs.communities(np.where(blocks == blocks[:, None], 4, 1) * (noise + noise.T))
    assert ami(blocks, found.labels) == pytest.approx(1)


def test_faint_groups_in_a_similarity_matrix():
    blocks = np.arange(80) // 20
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, (80, 80))
    similarity = np.where(blocks == blocks[:, None], 0.5, 0.3) + noise + noise.T
    assert ami(blocks, gs.communities(similarity).labels) == pytest.approx(1)
    assert len(gs.communities(0.4 + noise + noise.T)) == 1


@pytest.mark.parametrize("n_points", [600, 12_000])
@pytest.mark.parametrize("options", [{}, {"assign": "qr"}])
def test_a_large_cloud_is_not_halved_for_the_sake_of_even_sizes(n_points, options):
    sizes = [n_points * share // 10 for share in (7, 2, 1)]
    points, classes = make_blobs(sizes, centers=[[0, 0], [6, 0], [0, 6]], random_state=0)
    assert ami(classes, gs.communities(gs.knn_graph(points), 3, **options).labels) > 0.9


def test_faint_groups_within_clear_ones_on_a_large_graph():
    rng, size = np.random.default_rng(0), 800
    sources = rng.integers(6 * size, size=100_000)
    reach = rng.choice([size, 3 * size, 6 * size], len(sources), p=[0.35, 0.55, 0.1])
    targets = sources // reach * reach + rng.integers(reach)
    graph = gs.as_graph(pd.DataFrame({"source": sources, "target": targets}), weight=None)
    assert ami(np.array(graph.nodes) // size, gs.communities(graph, 6).labels) > 0.9


@pytest.mark.parametrize("find", [gs.communities, lambda graph: gs.hierarchy(graph).finest])
def test_a_large_graph_in_any_order_keeps_its_names(find):
    graph = nx.ring_of_cliques(5200, 10)
    graph.add_node("alone")
    shuffled = np.random.default_rng(0).permutation(52_000).tolist()
    found = find(gs.as_graph(graph, nodes=["alone", *shuffled]))
    assert gs.compare(found, {node: node // 10 for node in shuffled}).ari > 0.99
    assert found[-1] == {"alone"}


def test_a_large_grid_is_divided_into_compact_communities():
    side = sp.diags_array([np.ones(249)] * 2, offsets=[-1, 1])
    found = gs.communities(sp.kronsum(side, side), 4)
    assert found.normalized_cut < 1.3 * 4 * 250 / (250 * 249)  # that of the four quadrants


def test_modularity_reaches_the_known_optima():
    for graph, best in ((nx.karate_club_graph(), 0.41979), (nx.les_miserables_graph(), 0.56001)):
        found = gs.communities(gs.as_graph(graph, weight=None), objective="modularity")
        assert found.modularity == pytest.approx(best, abs=1e-5)


def test_resolution_sets_the_scale():
    graph = nx.les_miserables_graph()
    counts = [len(gs.communities(graph, objective="modularity", resolution=r)) for r in (0, 1, 4)]
    assert counts[0] == 1 < counts[1] < counts[2]


@pytest.mark.parametrize("assign", ["kmeans", "discretize", "qr"])
@pytest.mark.parametrize("regularization", [0, 1])
def test_each_rounding_alone(assign, regularization):
    graph = gs.planted_partition(1000, 4, mixing=0.2).largest_component()
    found = gs.communities(graph, 4, assign=assign, regularization=regularization, refine=False)
    assert ami(graph.attributes["block"], found.labels) > 0.95


def test_shi_malik_falls_for_the_tail():
    options = {"regularization": 0, "normalize_rows": False, "refine": False}
    assert gs.communities(groups_with_tail(), 2, **options)[1] <= set(range(200, 212))


@pytest.mark.parametrize(
    "options", [{"resolution": 2}, {"assign": "qr"}, {"k": 2, "assign": "x"}, {"objective": "x"}]
)
def test_bad_options_are_named(options):
    with pytest.raises(gs.InputError, match=list(options)[-1]):
        gs.communities(nx.path_graph(5), **options)


def test_political_blogs(data):
    """Modularity misplaces 58; the further three are nodes whose odds are under 55 to 45."""
    graph, sides = labelled(data, "polblogs")
    misplaced = np.count_nonzero(gs.communities(graph, 2).labels != sides)
    assert min(misplaced, 1222 - misplaced) <= 61


def test_football_conferences(data):
    graph, conferences = labelled(data, "football")
    assert ami(conferences, gs.communities(graph).labels) > 0.85


def test_an_option_at_its_default_value_changes_nothing():
    graph = gs.planted_partition(1500, 6, mean_degree=6, mixing=0.45).largest_component()
    plain = gs.communities(graph, 9)
    assert (
        plain == gs.communities(graph, 9, assign="kmeans") == gs.communities(graph, 9, n_vectors=9)
    )


def test_small_blocks_are_split_off_at_an_eigengap():
    graph = gs.planted_partition(20_000, 400, mean_degree=10, mixing=0.3).largest_component()
    assert gs.communities(graph, objective="modularity").n_communities < 250
    assert gs.communities(graph).n_communities == pytest.approx(400, abs=8)


def test_groups_that_nest_without_a_gap_are_not_split():
    grid = nx.grid_2d_graph(60, 60)
    assert len(gs.communities(grid)) < 1.3 * len(gs.communities(grid, objective="modularity"))


@pytest.mark.parametrize("seed", range(20))
def test_the_evidence_peaks_at_the_k_returned(seed):
    rng = np.random.default_rng(seed)
    options = {"mean_degree": rng.uniform(2, 10), "mixing": rng.uniform(0, 0.6), "rng": rng}
    graph = gs.planted_partition(int(rng.integers(20, 600)), int(rng.integers(1, 12)), **options)
    found = gs.communities(graph)
    assert max(found.evidence, key=found.evidence.get) == found.n_communities


def test_a_star_with_k_given_keeps_its_leaves():
    assert gs.communities(nx.star_graph(48), 8).sizes[0] == 42
