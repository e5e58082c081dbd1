import datetime
import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import graphspectral as gs
from tests.families import edge_weights, labelled


def accuracy(features, classes):
    return cross_val_score(
        LogisticRegression(max_iter=500), np.asarray(features), classes, cv=2
    ).mean()


def test_features_tell_planted_blocks():
    graph = gs.planted_partition(3000, 8)
    features = gs.embed(graph, 32)
    assert (features.vectors.dtype, features.vectors.shape) == (np.float32, (3000, 32))
    assert accuracy(features, graph.attributes["block"]) > 0.97


def test_features_tell_roles_as_well_as_groups():
    graph = nx.bipartite.random_graph(400, 400, 0.03, seed=0)
    assert accuracy(gs.embed(graph, 16), np.arange(800) // 400) > 0.98


def test_the_basis_spans_the_strongest_eigenvectors():
    graph = gs.planted_partition(800, 5, mixing=0.2)
    scales = (graph.degrees + graph.degrees.mean() / 4) ** -0.5
    exact = np.linalg.eigh(graph.adjacency.toarray() * np.outer(scales, scales))[1][:, :-6:-1]
    basis = gs.embed(graph, 16).basis[:, :5] / 800**0.5
    np.testing.assert_allclose(abs(exact.T @ basis), np.eye(5), atol=0.01)


def test_small_components_and_isolated_nodes():
    graph = gs.planted_partition(2000, 20).to_networkx()
    graph.add_edges_from(["ab", "cd", "de"])
    graph.add_node("z")
    features = gs.embed(graph, 16)
    assert not features["z"].any()
    assert features.most_similar("a", 1)[0][0] == "b"
    assert {node for node, _ in features.most_similar("c", 2)} == {"d", "e"}


@pytest.mark.parametrize(
    "graph", [nx.empty_graph(2), nx.path_graph(2), nx.star_graph(900), nx.complete_graph(400)]
)
def test_any_graph_gets_finite_rows_of_full_width(graph):
    vectors = gs.embed(graph).vectors
    assert vectors.shape == (len(graph), 128)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1.6 * bool(graph.edges), rtol=1e-4)


def test_held_out_nodes_classify_nearly_as_well_as_after_a_refit(data):
    graph, classes = labelled(data, "lastfm_asia")
    is_new = np.random.default_rng(0).random(graph.n_nodes) < 0.1
    old, new = (np.array(graph.nodes)[chosen].tolist() for chosen in (~is_new, is_new))
    early = gs.embed(graph.to_networkx().subgraph(old))
    scores = []
    for features in (early.with_nodes(graph), gs.embed(graph)):
        model = LogisticRegression(max_iter=300).fit(features.rows(old), classes[~is_new])
        scores.append(model.score(features.rows(new), classes[is_new]))
    assert scores[0] > scores[1] - 0.02


def test_eigenmap_extension_is_nystrom():
    graph = nx.grid_2d_graph(6, 9)
    layout = gs.eigenmap(graph)
    twin = layout.with_nodes([("twin", other) for other in graph[1, 2]])
    np.testing.assert_allclose(twin["twin"], layout[1, 2])


NEWCOMERS = [("far", "near"), ("near", 7), ("near", 8), ("x", "y"), (0, 13)]


def test_newcomers_in_an_embedding():
    features = gs.embed(nx.ring_of_cliques(4, 6), 4)
    grown = features.with_nodes(NEWCOMERS)
    np.testing.assert_array_equal(grown.vectors[:24], features.vectors)
    assert max(range(24), key=lambda node: grown[node] @ grown["far"]) in range(6, 12)
    assert grown.unplaced == ("x", "y")
    assert grown.with_nodes([("w", "x")]).unplaced == ("x", "y", "w")


def test_newcomers_in_a_partition():
    found = gs.communities(nx.ring_of_cliques(4, 6))
    grown = found.with_nodes([("near", 0), *NEWCOMERS])
    np.testing.assert_array_equal(grown.labels[:24], found.labels)
    assert grown.label_of("far") == grown.label_of("near") == found.label_of(7)
    assert (grown.unplaced, grown.n_communities, grown[4]) == (("x", "y"), 4, {"x", "y"})


def stored_results():
    source = nx.relabel_nodes(
        nx.DiGraph(nx.ring_of_cliques(3, 4).edges), {0: "Zoë", 1: ("t", 1), 2: 2**70, 3: 0.5}
    )
    source.nodes["Zoë"].update(born=datetime.date(1990, 1, 2), tags={"a": [b"x", frozenset([1])]})
    graph = gs.as_graph(source)
    return {
        "graph": graph,
        "partition": gs.communities(graph),
        "hierarchy": gs.hierarchy(graph),
        "embedding": gs.embed(graph, 3),
        "spectrum": gs.spectrum(graph, 2),
        "fiedler": gs.fiedler(graph),
    }


def test_save_and_load(tmp_path):
    for name, result in stored_results().items():
        gs.save(result, tmp_path / name)
        back = gs.load(tmp_path / name)
        assert (repr(back), back.nodes) == (repr(result), result.nodes)
        if name == "graph":
            assert (edge_weights(back), back.columns) == (edge_weights(result), result.columns)
        else:
            assert back.to_pandas().equals(result.to_pandas())
        if hasattr(result, "with_nodes"):
            assert (
                back.with_nodes([(9, 99)])
                .to_pandas()
                .equals(result.with_nodes([(9, 99)]).to_pandas())
            )


def test_files_of_format_1_still_open():
    folder, fresh = Path(__file__).with_name("format_1"), stored_results()
    stored = {name: gs.load(folder / f"{name}.npz") for name in fresh}
    assert all(result.nodes == fresh["graph"].nodes for result in stored.values())
    assert stored["graph"].columns == fresh["graph"].columns
    assert edge_weights(stored["graph"]) == edge_weights(fresh["graph"])
    assert stored["partition"] == stored["hierarchy"].finest == fresh["partition"]
    assert stored["fiedler"].value == pytest.approx(stored["spectrum"].values[1])
    assert stored["embedding"].with_nodes([(9, 99)])[99].any()


def test_what_cannot_be_stored_or_loaded(tmp_path):
    with pytest.raises(gs.InputError, match="without pickle"):
        gs.save(gs.as_graph([(object(), 1)]), tmp_path / "a.npz")
    sp.save_npz(tmp_path / "a.npz", sp.eye_array(2))
    with pytest.raises(gs.InputError, match="not written by"):
        gs.load(tmp_path / "a.npz")
    header = json.dumps({"graphspectral": 2}).encode()
    np.savez(tmp_path / "a.npz", header=np.frombuffer(header, np.uint8))
    with pytest.raises(gs.InputError, match="later version"):
        gs.load(tmp_path / "a.npz")
