import pickle
from dataclasses import FrozenInstanceError

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphspectral as gs


def test_a_partition_is_at_home_in_networkx_and_igraph():
    graph = nx.les_miserables_graph()
    found = gs.communities(graph)
    assert nx.community.modularity(graph, found) == pytest.approx(found.modularity)
    assert found.to_igraph().modularity == pytest.approx(found.modularity)
    assert all(node in found[label] for node, label in found.to_dict().items())
    assert list(map(len, found)) == sorted(map(len, found), reverse=True)


def test_summary_margin_and_crosstab():
    graph = nx.karate_club_graph()
    found = gs.communities(graph, 3)
    for part, row in zip(found, found.summary().itertuples(), strict=True):
        inner = graph.subgraph(part)
        assert (row.size, row.volume) == (len(part), nx.volume(graph, part, "weight"))
        assert row.density == pytest.approx(inner.size("weight") / len(part) / (len(part) - 1) * 2)
        strengths = dict(inner.degree(weight="weight"))
        assert strengths[row.top_members[0]] == max(strengths.values())
    for node, margin in zip(graph, found.margin, strict=True):
        links = [sum(d["weight"] for v, d in graph[node].items() if v in part) for part in found]
        own = links.pop(found.label_of(node))
        assert margin == pytest.approx((own - max(links)) / graph.degree(node, "weight"))
    expected = pd.crosstab(found.labels, np.array([club for _, club in graph.nodes(data="club")]))
    assert found.crosstab("club").to_dict() == expected.to_dict()


def test_results_are_immutable_and_pickle():
    graph = gs.as_graph(nx.karate_club_graph())
    results = {
        "labels": gs.communities(graph),
        "values": gs.spectrum(graph, 3),
        "vector": gs.fiedler(graph),
        "vectors": gs.eigenmap(graph),
        "degrees": graph,
    }
    for name, result in results.items():
        copy = pickle.loads(pickle.dumps(result))
        assert repr(copy) == repr(result)
        np.testing.assert_array_equal(getattr(copy, name), getattr(result, name))
        with pytest.raises(ValueError, match="read-only"):
            getattr(copy, name)[0] = 1
        with pytest.raises(FrozenInstanceError):
            setattr(copy, name, None)


def test_embedding_is_indexed_by_node():
    layout = gs.eigenmap(nx.cycle_graph("abcdefgh"))
    np.testing.assert_array_equal(layout.to_pandas().loc[["c", "a"]], layout.rows("ca"))
    assert np.asarray(layout).shape == (8, 2)
    assert {node for node, _ in layout.most_similar("a", 2)} == {"b", "h"}
    with pytest.raises(gs.InputError, match="no node 'z'"):
        layout["z"]
