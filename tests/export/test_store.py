import datetime
import json
import pickle
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

import graphspectral as gs
from tests.families import edge_weights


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
    folder, fresh = Path(__file__).parents[1] / "format_1", stored_results()
    stored = {name: gs.load(folder / f"{name}.npz") for name in fresh}
    assert all(result.nodes == fresh["graph"].nodes for result in stored.values())
    assert stored["graph"].columns == fresh["graph"].columns
    assert edge_weights(stored["graph"]) == edge_weights(fresh["graph"])
    assert stored["partition"] == fresh["partition"]
    assert stored["fiedler"].value == pytest.approx(stored["spectrum"].values[1])
    assert stored["embedding"].with_nodes([(9, 99)])[99].any()


def test_what_cannot_be_stored_or_loaded(tmp_path):
    with pytest.raises(gs.InputError, match="without pickle"):
        gs.save(gs.as_graph([(object(), 1)]), tmp_path / "a.npz")
    sp.save_npz(tmp_path / "a.npz", sp.eye_array(2))
    with pytest.raises(gs.InputError, match="not written by"):
        gs.load(tmp_path / "a.npz")
    header = json.dumps({"graphspectral": 3}).encode()
    np.savez(tmp_path / "a.npz", header=np.frombuffer(header, np.uint8))
    with pytest.raises(gs.InputError, match="later version"):
        gs.load(tmp_path / "a.npz")


def test_a_cut_in_format_1_is_still_a_cut():
    folder = Path(__file__).parents[1] / "format_1"
    assert gs.load(folder / "parts.npz").kind == "parts"
    assert gs.load(folder / "partition.npz").kind == "communities"


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_results_pickled_by_version_0_1_still_open():
    stored = pickle.loads((Path(__file__).parents[1] / "format_1/results.pickle").read_bytes())
    halves = [{0, 1, 2, 3}, {4, 5, 6, 7}]
    assert stored["communities"] == stored["parts"] == halves
    assert (stored["communities"].kind, stored["parts"].kind) == ("communities", "parts")
    assert stored["local"] == halves[0]
    assert stored["clustering"].predict([[0.3], [5.3]]).tolist() == [0, 1]
    assert all(map(repr, stored.values()))
