import igraph
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import graphspectral as gs
from graphspectral.cli import main
from graphspectral.io.tables.formulas import escape, unescape
from tests.families import edge_weights, weighted

FORMULAS = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\t=x", "'=x", " =x"]
NAMES = [*FORMULAS, "@alice", "-5", "007", "7", "NA", "a,b", 'q"q', "# no", "#tag", "<b>&", " pad ",
         "two\nlines", "Zoë", "'tis", "a;b"]  # fmt: skip


@pytest.fixture(scope="module")
def found():
    source = weighted(nx.cycle_graph(NAMES))
    nx.set_node_attributes(source, {name: name for name in NAMES[3:]}, "<note>")
    return gs.communities(source, 3)


@pytest.mark.parametrize("name", NAMES)
def test_only_formulas_are_escaped(name):
    assert escape(name) == ("'" + name if name in FORMULAS else name)
    assert unescape(escape(name)) == name


@pytest.mark.parametrize(
    ("suffix", "load"),
    [
        (
            "csv.gz",
            lambda path: pd.read_csv(path, keep_default_na=False).map(lambda v: unescape(str(v))),
        ),
        (
            "tsv",
            lambda path: pd.read_table(path, keep_default_na=False).map(lambda v: unescape(str(v))),
        ),
        ("json", pd.read_json),
        ("parquet", pd.read_parquet),
        ("xlsx", lambda path: pd.read_excel(path, keep_default_na=False)),
    ],
)
def test_pandas_reads_tables_back(found, suffix, load, tmp_path):
    gs.write(found, tmp_path / f"out.{suffix}", id_column="Id")
    table = load(tmp_path / f"out.{suffix}")
    assert dict(zip(table["Id"], table["community"].astype(int), strict=True)) == found.to_dict()


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "parquet", "xlsx", "graphml", "gexf"])
def test_we_read_our_own_output(found, suffix, tmp_path, capsys):
    if suffix == "xlsx":  # a sheet's cells are trimmed when read
        found = gs.communities(nx.cycle_graph([name for name in NAMES if name == name.strip()]), 3)
    graph, parts = (str(tmp_path / f"{name}.{suffix}") for name in ("graph", "parts"))
    gs.write(found.graph, graph)
    gs.write(found, parts)
    assert edge_weights(gs.read(graph)) == pytest.approx(edge_weights(found.graph))
    assert main(["score", graph, parts]) == 0
    scores = capsys.readouterr().out.splitlines()[1].split(",")
    assert float(scores[3]) == pytest.approx(found.modularity)


def test_a_sheet_holds_no_formula_and_keeps_long_ids(found, tmp_path):
    gs.write(found, tmp_path / "out.xlsx")
    assert {
        cell.data_type for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    } == {"s"}
    gs.write(gs.communities([(2**53 + 1, 5)]), tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].value == str(2**53 + 1)


@pytest.mark.parametrize(("suffix", "load"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_networks_hold_results_attributes_and_direction(found, suffix, load, tmp_path):
    path = tmp_path / f"out.{suffix}"
    gs.write({"side": found, "map": gs.eigenmap(found.graph)}, path)
    back = load(path)
    assert dict(back.nodes(data="side")) == found.to_dict()
    assert nx.get_node_attributes(back, "<note>") == {name: name for name in NAMES[3:]}
    assert back.nodes["7"]["map_x1"] == gs.eigenmap(found.graph)["7"][1]
    assert not back.is_directed()
    gs.write(gs.as_graph(nx.DiGraph(["ab", "ba", "cb"])), path)
    assert set(load(path).edges) == {("a", "b"), ("b", "a"), ("c", "b")}


def test_igraph_reads_graphml(tmp_path):
    found = gs.communities(nx.les_miserables_graph())
    gs.write(found, tmp_path / "out.graphml")
    back = igraph.Graph.Read_GraphML(str(tmp_path / "out.graphml"))
    assert dict(zip(back.vs["id"], back.vs["community"], strict=True)) == found.to_dict()


def test_vectors(tmp_path):
    layout = gs.eigenmap(nx.les_miserables_graph(), 3)
    gs.write(layout, tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as arrays:
        np.testing.assert_array_equal(arrays["vectors"], layout.rows(arrays["nodes"].tolist()))
    gs.write(layout, tmp_path / "out.emb")
    head, *lines = map(str.split, (tmp_path / "out.emb").read_text().splitlines())
    assert head == ["77", "3"]
    assert all(layout[name].tolist() == list(map(float, row)) for name, *row in lines)


def test_isolated_nodes_survive_an_edge_list(tmp_path):
    gs.write(gs.as_graph(nx.path_graph(2), nodes=[0, 1, 2]), tmp_path / "g.csv")
    assert gs.read(tmp_path / "g.csv").degrees.tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    ("names", "suffix"), [(["a\x01", "b"], "graphml"), (["a b", "c"], "emb"), ([1, "1"], "csv")]
)
def test_a_failure_leaves_the_old_file(names, suffix, tmp_path):
    (path := tmp_path / f"out.{suffix}").write_text("old")
    with pytest.raises(gs.InputError):
        gs.write(gs.fiedler(nx.path_graph(names)), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_single_precision_is_written_short_and_reads_back_exactly(tmp_path):
    values = np.random.default_rng(0).integers(2**32, size=20_000, dtype=np.uint32).view("f4")
    values = np.append(np.float32([0, 0.1, -2.5, 1e-7]), values[np.isfinite(values)])
    gs.write(gs.Embedding(values[:, None], range(len(values)), "features"), tmp_path / "x.csv")
    cells = [line.split(",")[1] for line in (tmp_path / "x.csv").read_text().split()[1:]]
    assert cells[:4] == ["0.0", "0.1", "-2.5", "1e-07"]
    assert np.array_equal(np.array(cells, np.float32), values)
