"""What goes in comes out again, and writing harms nothing else."""

import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphspectral as gs


def run(*words, **options):
    command = [sys.executable, "-m", "graphspectral", *map(str, words)]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False, **options)


@pytest.fixture
def edge_list(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\nc,a\nc,d\n")
    return tmp_path / "edges.csv"


@pytest.mark.parametrize("kind", ["graphml", "gexf"])
def test_writing_over_the_source_keeps_each_edge_with_its_attributes(kind, tmp_path):
    source, path = nx.MultiDiGraph(), tmp_path / f"calls.{kind}"
    source.add_edge("a", "b", weight=2.0, note="<first> & best", year=1999)
    source.add_edge("a", "b", weight=0.5, note="again", year=2001)
    source.add_edge("b", "b", weight=1.0, note="loop", year=2002)
    source.add_edge("b", "c", weight=3.0, note="last", year=2003)
    getattr(nx, f"write_{kind}")(source, path)
    gs.save(gs.communities(path), tmp_path / "found.npz")
    gs.write(gs.load(tmp_path / "found.npz"), path)

    def edges(graph):
        return sorted((a, b, d["weight"], d["note"], d["year"]) for a, b, d in graph.edges.data())

    assert edges(getattr(nx, f"read_{kind}")(path)) == edges(source)


def test_gexf_keeps_labels_positions_and_colours(tmp_path):
    source, path = nx.path_graph("abc"), tmp_path / "drawn.gexf"
    looks = {
        "position": {"x": 1.5, "y": -2.0, "z": 0.0},
        "color": {"r": 9, "g": 8, "b": 7, "a": 0.5},
        "size": 4.0,
    }
    source.add_node("a", label="Ann", viz=looks)
    nx.write_gexf(source, path)
    gs.write(gs.communities(path), path)
    node = nx.read_gexf(path).nodes["a"]
    assert (node["label"], node["viz"]) == ("Ann", looks)


def test_the_command_writes_an_edge_list_undirected(edge_list, tmp_path):
    assert not run(
        "communities", edge_list, "--undirected", "-o", tmp_path / "g.graphml"
    ).returncode
    written = nx.read_graphml(tmp_path / "g.graphml")
    assert (written.is_directed(), written.size("weight")) == (False, 4)


def test_two_outputs_may_not_share_a_file(edge_list, tmp_path):
    done = run("communities", edge_list, "-o", tmp_path / "s.npz", "--save", tmp_path / "s.npz")
    assert done.returncode
    assert not (tmp_path / "s.npz").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="no /dev/stdout")
def test_a_log_that_is_appended_to_is_not_erased(edge_list, tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as stream:
        run("communities", edge_list, "-o", "/dev/stdout", stdout=stream)
    assert log.read_text().startswith("earlier\nnode,")


def test_a_read_only_file_stays(tmp_path):
    (path := tmp_path / "kept.csv").write_text("kept")
    path.chmod(0o444)
    with pytest.raises(gs.InputError, match="read-only"):
        gs.write(gs.communities(nx.path_graph(3)), path)
    assert path.read_text() == "kept"


def test_a_missing_time_is_saved_and_opened(tmp_path):
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: pd.NaT, 1: pd.Timestamp("2020-01-02")}, "joined")
    gs.save(gs.as_graph(graph), tmp_path / "graph.npz")
    assert gs.load(tmp_path / "graph.npz").attributes["joined"].isna().tolist() == [True, False]


def test_damage_anywhere_in_a_saved_file_is_named_or_harmless(tmp_path):
    found, path = gs.communities(nx.karate_club_graph()), tmp_path / "found.npz"
    gs.save(found, path)
    whole = path.read_bytes()
    for at in range(0, len(whole), 53):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        try:
            loaded = gs.load(path)
        except gs.InputError:
            continue
        assert loaded.to_dict() == found.to_dict()


def test_json_holds_no_infinity_and_parquet_keeps_numpy_types(tmp_path):
    gs.write(
        {"score": pd.Series({"a": np.inf, "b": 1.0}), "c": gs.communities([("a", "b")])},
        tmp_path / "t.json",
    )
    assert json.loads((tmp_path / "t.json").read_text(), parse_constant=pytest.fail)
    gs.write(gs.communities([(np.int32(4), np.int32(5))]), tmp_path / "t.parquet")
    assert pd.read_parquet(tmp_path / "t.parquet")["node"].tolist() == [4, 5]


@pytest.mark.parametrize("name", ["edges.xlsx.gz", "edges.parquet.gz"])
def test_a_packed_archive_is_written_and_read(name, edge_list, tmp_path):
    pytest.importorskip("openpyxl")
    gs.write(gs.read(edge_list), tmp_path / name)
    assert gs.read(tmp_path / name).degrees.tolist() == [2, 2, 3, 1]
