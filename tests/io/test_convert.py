import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import graphspectral as gs
from tests.families import edge_weights, weighted

AB, BC = frozenset("ab"), frozenset("bc")


@pytest.mark.parametrize(
    ("kind", "edges", "expected"),
    [
        (nx.Graph, ["ab2", "bc1"], {AB: 2, BC: 1}),
        (nx.MultiGraph, ["ab2", "ba2", "bc1"], {AB: 4, BC: 1}),
        (nx.DiGraph, ["ab2", "ba2"], {AB: 2}),
        (nx.DiGraph, ["ab2", "ba2", "bc1"], {AB: 4, BC: 1}),
        (nx.MultiDiGraph, ["ab1", "ab1", "ba2"], {AB: 2}),
        (nx.Graph, ["ab1", "bb5", "bc0"], {AB: 1}),
    ],
)
def test_direction_repeats_loops_and_zeros(kind, edges, expected):
    source = kind()
    source.add_weighted_edges_from((u, v, int(w)) for u, v, w in edges)
    for graph in map(gs.as_graph, (source, igraph.Graph.from_networkx(source))):
        assert edge_weights(graph) == expected
        assert graph.nodes == tuple(source)
        assert graph.arcs is None or (graph.arcs + graph.arcs.T != graph.adjacency).nnz == 0


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia", "dense"])
@pytest.mark.parametrize("dtype", [bool, np.int8, np.float32, float])
def test_every_matrix(form, dtype):
    dense = np.array([[1, 1, 0], [1, 0, 1], [0, 1, 0]], dtype)
    source = dense.copy() if form == "dense" else sp.coo_matrix(dense).asformat(form)
    graph = gs.as_graph(source)
    assert graph.adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert "1 self-loop" in repr(graph)
    assert (source == dense).all()


def test_the_graph_does_not_share_the_callers_arrays():
    source = sp.csr_array(1 - np.eye(3))
    graph = gs.as_graph(source)
    source.data[:] = source.indices[:] = 0
    assert graph.degrees.tolist() == [2, 2, 2]


def test_repeated_narrow_entries_do_not_wrap():
    source = sp.coo_array((np.full(2, 100, np.int8), ([0, 0], [1, 1])), shape=(2, 2))
    assert gs.as_graph(source).degrees.tolist() == [200, 200]


def test_symmetry_up_to_rounding():
    assert gs.as_graph(np.array([[0, 0.1 + 0.2], [0.3, 0]])).degrees[0] == pytest.approx(0.3)
    assert gs.as_graph(np.array([[0, 0.31], [0.3, 0]])).degrees[0] == pytest.approx(0.61)


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, "heavy"])
def test_bad_weights_name_the_edge(bad):
    with pytest.raises(gs.InputError, match="from 'b' to 'c'"):
        gs.as_graph(nx.Graph([("a", "b", {"weight": 1}), ("b", "c", {"weight": bad})]))


def test_choosing_the_weight():
    source = nx.Graph([("a", "b", {"Weight": 3, "km": 7}), ("b", "c", {})])
    assert edge_weights(gs.as_graph(source)) == {AB: 3, BC: 1}
    assert "weighted by 'Weight'; unused: 'km'" in repr(gs.as_graph(source))
    assert edge_weights(gs.as_graph(source, weight="km")) == {AB: 7, BC: 1}
    for either in (source, gs.as_graph(source)):
        assert edge_weights(gs.as_graph(either, weight=None)) == {AB: 1, BC: 1}
    with pytest.raises(gs.InputError, match="no edge has the weight 'miles'"):
        gs.as_graph(source, weight="miles")


def test_round_trips():
    source = weighted(nx.karate_club_graph())
    graph = gs.as_graph(source)
    assert dict(graph.to_networkx().nodes) == dict(source.nodes)
    assert graph.attributes["club"].to_dict() == dict(source.nodes(data="club"))
    others = [
        graph.to_networkx(),
        graph.to_igraph(),
        nx.to_pandas_edgelist(source),
        nx.to_pandas_adjacency(source).iloc[:, ::-1],
        source.subgraph(source),
        list(source.edges(data="weight")),
    ]
    for other in others:
        assert edge_weights(gs.as_graph(other)) == edge_weights(graph)


def test_no_frame_id_passes_through_a_float():
    frame = pd.DataFrame({"to": np.array([2**53 + 1], np.uint64), "from": [2**53], "w": [0.5]})
    graph = gs.as_graph(frame)
    assert (graph.nodes, graph.degrees[0]) == ((2**53, 2**53 + 1), 0.5)
    with pytest.raises(gs.InputError, match="row 1 has no target"):
        gs.as_graph(pd.DataFrame({"source": ["a", "b"], "target": ["b", None]}))


def test_an_unhashable_id_is_refused():
    with pytest.raises(gs.InputError, match="must be hashable"):
        gs.as_graph(pd.DataFrame({"source": [[1]], "target": [2]}))


def test_nodes_set_order_and_attributes():
    table = pd.DataFrame({"Id": ["c", "z", "a"], "age": [3, 9, 1]})
    for nodes in (table, table.set_index("Id")):
        graph = gs.as_graph(nx.path_graph("abc"), nodes=nodes)
        assert graph.nodes == ("c", "z", "a", "b")
        assert graph.columns["age"] == [3, 9, 1, None]
        assert edge_weights(graph) == {AB: 1, BC: 1}
        assert "in no edge: 'z'; 1 node in edges but not listed: 'b'" in repr(graph)
    with pytest.raises(gs.InputError, match="none of the listed nodes"):
        gs.as_graph(nx.path_graph(3), nodes=["0", "1"])
    with pytest.raises(gs.InputError, match="repeats 1"):
        gs.as_graph(nx.path_graph(3), nodes=[1, 1])


def test_largest_component_keeps_names_and_attributes():
    source = nx.DiGraph([("x", "y"), ("c", "b"), ("a", "b")])
    source.nodes["a"]["age"] = 4
    graph = gs.as_graph(source).largest_component()
    assert (graph.nodes, graph.columns["age"], graph.arcs.nnz) == (tuple("cba"), [None, None, 4], 2)


@pytest.mark.parametrize("source", [np.ones((5, 4)), np.eye(2) * 1j, np.ones(3), None, {1: 2}, [1]])
def test_things_that_are_not_graphs(source):
    with pytest.raises(gs.InputError):
        gs.as_graph(source)
