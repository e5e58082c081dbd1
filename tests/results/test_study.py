"""Explaining communities and their connections, against closed forms and other libraries."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score

import graphspectral as gs

BLOCKS = np.repeat(np.arange(4), 100)
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "serial": RNG.permutation(400).astype(str),
        "noise": RNG.random(400),
        "constant": "x",
        "coin": RNG.integers(40, size=400),
        "income": np.exp(BLOCKS + RNG.normal(0, 0.5, 400)),
        "year": pd.Series(2006 + BLOCKS, dtype="Int64").mask(RNG.random(400) < 0.1),
        "rare": pd.Series(BLOCKS.astype(str)).where(np.arange(400) % 40 == 0),
        "tags": [["a", "b"]] * 400,
    }
).rename_axis("id")
PLANTED = gs.as_graph(nx.planted_partition_graph(4, 100, 0.15, 0.005, seed=0), nodes=TABLE)
NOVEL = nx.les_miserables_graph()


def test_attributes_are_ranked_beyond_chance():
    found = gs.communities(PLANTED)
    table = found.explain(TABLE)
    assert list(table.index[:2]) == ["year", "income"]
    assert table.loc["income", "kind"] == "number"
    assert table["score"][2:].abs().max() < 0.04
    truth = adjusted_mutual_info_score(found.labels, TABLE["coin"])
    assert found.explain(TABLE[["coin"]].astype(str))["ami"].item() == pytest.approx(truth)
    pd.testing.assert_frame_equal(found.explain(TABLE[::-1]), table)
    with pytest.raises(gs.InputError, match="no attribute"):
        gs.communities(NOVEL).explain()


def test_descriptions_name_only_what_is_over_represented():
    def described(*names):
        graph = gs.as_graph(PLANTED.adjacency, nodes=TABLE[list(names)])
        return sorted(gs.communities(graph).summary()["description"])

    assert described("year", "noise") == [f"100% year {year}" for year in range(2006, 2010)]
    assert described("serial", "noise", "constant", "coin", "tags") == [""] * 4
    assert [text[:4] for text in described("income")] == ["high", "high", "low ", "low "]


def test_roles_follow_their_definition():
    found = gs.communities(NOVEL)
    links = nx.to_pandas_adjacency(NOVEL).groupby(found.labels).sum().T
    inner = pd.Series(links.to_numpy()[np.arange(77), found.labels], links.index)
    z = inner.groupby(found.labels).transform(lambda own: (own - own.mean()) / own.std(ddof=0))
    roles = found.roles()
    shares = links.div(links.sum(axis=1), axis=0)
    np.testing.assert_allclose(roles["participation"], 1 - (shares**2).sum(axis=1), atol=1e-12)
    np.testing.assert_allclose(roles["inner_degree_z"], z, atol=1e-12)
    assert list(roles["role"].str.endswith("hub")) == list(z >= 2.5)


def test_equal_and_isolated_nodes_have_plain_roles():
    graph = nx.disjoint_union(nx.complete_graph(7), nx.empty_graph(1))
    nx.set_edge_attributes(graph, 0.1, "weight")
    roles = gs.communities(graph).roles()
    assert set(roles["role"]) == {"ultra-peripheral"}
    assert not roles["inner_degree_z"].any()


def test_mixing_bridges_and_subgraphs_agree_with_networkx():
    found = gs.communities(NOVEL)
    mixing, bridges = found.mixing(), found.bridges()
    for i, members in enumerate(found):
        assert mixing.loc[i, i] == NOVEL.subgraph(members).size("weight")
        assert nx.utils.edges_equal(
            found.graph.subgraph(members).to_networkx().edges(data=True),
            NOVEL.subgraph(members).edges(data=True),
        )
    assert mixing.loc[1, 0] == nx.cut_size(NOVEL, found[0], found[1], "weight")
    across = {frozenset(e) for e in NOVEL.edges if len(set(map(found.label_of, e))) == 2}
    assert set(map(frozenset, bridges[["source", "target"]].to_numpy())) == across
    assert len(bridges) == len(across)
    assert bridges["weight"].is_monotonic_decreasing


def test_a_subgraph_keeps_the_attributes():
    assert PLANTED.subgraph([7, 3]).attributes["serial"].tolist() == [*TABLE["serial"][[3, 7]]]


def test_scores_leave_out_nodes_without_a_value():
    known = TABLE["year"].dropna()
    graph, parts = PLANTED.to_networkx().subgraph(known.index), known.groupby(known).groups.values()
    truth = nx.community.modularity(graph, list(map(set, parts)))
    assert gs.modularity(PLANTED, "year") == pytest.approx(truth)
    assert gs.modularity(PLANTED, TABLE["year"]) == pytest.approx(truth)
    assert gs.significance(PLANTED, "year", n_samples=2).modularity == pytest.approx(truth)


def test_the_summary_of_camps_counts_friends():
    graph = gs.as_graph([(0, 1, 2), (2, 3, 2), (0, 2, -1), (1, 3, -1)], signed=True)
    assert gs.communities(graph, 2).summary()["density"].tolist() == [2, 2]


def test_dates_are_numbers():
    days = pd.to_datetime(400 * BLOCKS + np.arange(400) % 100, unit="D")
    table = gs.communities(PLANTED).explain(pd.DataFrame({"day": days.date, "stamp": days}))
    assert table["score"].tolist() == [1, 1]


def test_a_list_of_booleans_is_a_mask():
    assert PLANTED.subgraph([node > 397 for node in PLANTED.nodes]).nodes == (398, 399)
    assert gs.as_graph([(0, 1)]).subgraph([True, False]).nodes == (0,)
    assert gs.as_graph([(True, "x"), ("x", "y")]).subgraph([True]).nodes == (True,)


def test_bridges_follow_arcs():
    arcs = nx.DiGraph(list(NOVEL.edges))
    assert all(arcs.has_edge(*row[:2]) for row in gs.communities(arcs).bridges().to_numpy())
