"""`features=`, on planted graphs whose truth is known."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from click.testing import CliRunner
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import graphspectral as gs
from graphspectral.attributed.smoothing import Walk
from graphspectral.cli.commands import commands

BLOCKS = np.repeat(np.arange(4), 200)
FAINT = gs.as_graph(nx.planted_partition_graph(4, 200, 0.03, 0.008, seed=0))
CLEAR = gs.as_graph(nx.planted_partition_graph(4, 200, 0.08, 0.005, seed=0))
RNG = np.random.default_rng(0)
NUMBERS = np.eye(4, 12)[BLOCKS] * 2 + RNG.standard_normal((800, 12))
COUNTS = RNG.poisson(0.03 + 0.12 * (np.arange(200) % 4 == BLOCKS[:, None]))
TOWNS = np.where(RNG.random(800) < 0.75, BLOCKS, RNG.integers(4, size=800))
TABLE = pd.DataFrame(
    {
        "town": pd.Series(np.array(list("abcd"))[TOWNS]).mask(RNG.random(800) < 0.1),
        "income": pd.Series(1e9 * NUMBERS[:, 0]).mask(RNG.random(800) < 0.1),
        "tags": [[f"t{i}" for i in np.flatnonzero(row[:40])] for row in COUNTS],
        "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(NUMBERS[:, 1], "D"),
        "email": [f"user{i}" for i in range(800)],
    }
)


def agreement(found):
    return gs.compare(found.labels[:800], BLOCKS).ami


@pytest.mark.parametrize("k", [4, None])
@pytest.mark.parametrize(
    "features", [NUMBERS, sp.csr_array(COUNTS), TABLE], ids=["numbers", "counts", "table"]
)
def test_features_find_what_faint_edges_cannot(features, k):
    found = gs.communities(FAINT, k, features=features)
    assert agreement(found) > agreement(gs.communities(FAINT, 4)) + 0.2
    assert 0 < found.feature_weight < 1
    assert found.confidence[found.labels == found.labels[0]].mean() > 0.7


def test_neither_scale_nor_storage_nor_row_order_matters():
    def labels(features):
        return gs.communities(FAINT, 4, features=features).labels

    assert gs.compare(labels(NUMBERS), labels(NUMBERS * 10.0 ** np.arange(12) + 5)).ari > 0.98
    np.testing.assert_array_equal(labels(COUNTS), labels(sp.coo_matrix(COUNTS)))
    np.testing.assert_array_equal(labels(TABLE), labels(TABLE[::-1]))
    np.testing.assert_array_equal(labels(TABLE), labels(TABLE[::-1].reset_index(names="user_id")))


@pytest.mark.parametrize("k", [4, None])
def test_useless_or_coarse_features_do_no_harm(k):
    shuffled = gs.communities(CLEAR, k, features=RNG.permutation(NUMBERS))
    assert shuffled.feature_weight == 0
    assert agreement(shuffled) > 0.95
    assert agreement(gs.communities(CLEAR, k, features=BLOCKS // 2)) > 0.95
    assert agreement(gs.communities(CLEAR, k, features=TABLE[["town"]])) > 0.95
    assert agreement(gs.communities(CLEAR, k, features=np.ones(800))) > 0.95


@pytest.mark.parametrize(
    "features",
    [
        BLOCKS == 0,
        NUMBERS[:, 0],
        pd.DataFrame(NUMBERS)[::2],
        np.hstack([NUMBERS, RNG.standard_normal((800, 300))]),
    ],
    ids=["one class", "one column", "half the nodes", "mostly noise"],
)
def test_partial_features_leave_every_community_standing(features):
    found = gs.communities(FAINT, 4, features=features)
    assert found.sizes.min() > 120
    assert agreement(found) > agreement(gs.communities(FAINT, 4)) - 0.03


@pytest.mark.parametrize("seed", range(3))
def test_clustered_features_make_noise_no_more_significant(seed):
    noise = nx.gnm_random_graph(800, 3000, seed=seed)
    found = gs.communities(noise, 4, features=NUMBERS)
    assert gs.significance(noise, found, n_samples=5).z_score < 2


def test_isolated_nodes_are_placed_by_their_features():
    graph = gs.as_graph(CLEAR, nodes=range(803))
    features = np.vstack([NUMBERS, 3 * np.eye(2, 12), np.full(12, np.nan)])
    found = gs.communities(graph, 4, features=features)
    assert found.labels[800:802].tolist() == [
        np.bincount(found.labels[i : i + 200]).argmax() for i in (0, 200)
    ]
    assert np.flatnonzero(found.is_stray).tolist() == [802]
    assert gs.embed(graph, 8, features=features).vectors[800:].any(axis=1).tolist() == [1, 1, 0]


def test_a_stored_result_places_newcomers_by_their_features(tmp_path):
    newcomers = TABLE.iloc[[0, 0]].assign(town=["c", "d"], tags=[[], []]).set_axis(["x", "y"])
    gs.save(gs.communities(CLEAR, 4, features=TABLE[["town"]]), tmp_path / "found.npz")
    grown = gs.load(tmp_path / "found.npz").with_nodes(nx.empty_graph("xy"), newcomers)
    assert [grown.label_of(node) for node in "xy"] == grown.labels[[400, 600]].tolist()
    gs.save(gs.embed(CLEAR, 8, features=TABLE[["town"]]), tmp_path / "rows.npz")
    rows = gs.load(tmp_path / "rows.npz").with_nodes(nx.empty_graph("xy"), newcomers)
    assert [rows.most_similar(node, 1)[0][0] // 200 for node in "xy"] == [2, 3]
    assert grown.unplaced == rows.unplaced == ()


def test_a_start_and_the_checks_keep_the_features():
    found = gs.communities(FAINT, 4, features=NUMBERS)
    assert np.mean(gs.communities(FAINT, start=found, rng=1).labels == found.labels) > 0.95
    assert gs.stability(FAINT, found, n_samples=3).min() > 0.75
    assert gs.stability(FAINT, found.labels, n_samples=3).min() < 0.6
    first = gs.embed(FAINT, 8, features=NUMBERS)
    again = gs.embed(FAINT, 8, start=first)
    assert np.mean(np.sum(first.vectors * again.vectors, axis=1)) > 0.85 * 2.4**2


def test_features_in_a_pipeline():
    def accuracy(features):
        step = gs.estimators.NodeEmbedding(FAINT, 16, features=features)
        return cross_val_score(make_pipeline(step, LogisticRegression()), range(800), BLOCKS).mean()

    assert accuracy(NUMBERS) > accuracy(None) + 0.1


def test_the_command_takes_names_or_a_table(tmp_path):
    edges, nodes = tmp_path / "edges.csv", tmp_path / "nodes.csv"
    nx.to_pandas_edgelist(FAINT.to_networkx()).to_csv(edges, index=False)
    TABLE[["town", "income"]].rename_axis("id").to_csv(nodes)
    for options in ([nodes], ["town", "--features", "income", "--nodes", nodes]):
        arguments = ["communities", edges, "-k", 4, "--features", *options]
        assert "features weigh" in CliRunner().invoke(commands, list(map(str, arguments))).stderr


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (NUMBERS[1:], "a row for each"),
        ("age", "no attribute 'age'"),
        (TABLE.set_index("email"), "named after a node"),
        (TABLE[["email"]], "no category that two nodes share"),
        (np.full((800, 2), "a"), "matrix of numbers"),
    ],
)
def test_features_that_cannot_be_used(features, message):
    with pytest.raises(gs.InputError, match=message):
        gs.communities(FAINT, features=features)


def test_features_vouch_for_groups_that_the_edges_alone_cannot():
    graph = gs.as_graph(nx.planted_partition_graph(4, 200, 0.014, 0.0055, seed=0))
    found = gs.communities(graph, 4, features=1.5 * np.eye(4, 12)[BLOCKS] + NUMBERS)
    assert gs.significance(graph, found, n_samples=9).p_value == 0.1
    assert gs.significance(graph, found.labels, n_samples=9).p_value == 1


@pytest.mark.parametrize("reach", [0.02, 0.5, 0.8, 0.9])
def test_the_filter_is_near_pagerank(reach):
    graph = gs.as_graph(nx.cycle_graph(40))
    walk = (graph.adjacency.toarray() + np.eye(40)) / 3
    exact = (1 - reach) * np.linalg.inv(np.eye(40) - reach * walk)
    found = Walk(graph, 1).smoothed(np.eye(40, dtype=np.float32), reach)
    assert np.linalg.norm(found - exact, 2) < 0.1
    np.testing.assert_allclose(found.sum(axis=1), 1, rtol=1e-5)


def test_nodes_beyond_the_filter_take_the_nearest_features():
    rows = np.zeros((60, 2), np.float32)
    rows[0, 0] = rows[-1, 1] = 1
    smooth = Walk(gs.as_graph(nx.path_graph(60)), 1).smoothed(rows)
    assert smooth.argmax(axis=1).tolist() == [0] * 30 + [1] * 30


@pytest.mark.parametrize("k", [4, None])
def test_unrelated_features_change_no_label(k):
    noise = np.random.default_rng(5).standard_normal((800, 200))
    found = gs.communities(FAINT, k, features=noise)
    np.testing.assert_array_equal(found.labels, gs.communities(FAINT, k).labels)


def test_one_heavy_edge_does_not_outvote_clear_features():
    edges = sp.triu(CLEAR.adjacency, format="coo")
    edges.data = 10 ** np.random.default_rng(0).uniform(-5, 5, edges.nnz)
    assert agreement(gs.communities(edges + edges.T, 4, features=np.eye(4)[BLOCKS])) > 0.95


def test_a_few_sparse_columns_are_measurements():
    marks = np.eye(4)[BLOCKS, :1]
    dense, sparse = (gs.communities(FAINT, 4, features=m) for m in (marks, sp.csr_array(marks)))
    assert dense == sparse
