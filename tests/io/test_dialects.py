"""One weighted path, a –2– b –3– c, as other programs write it."""

import gzip
import json
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse as sp

import graphspectral as gs

PATH = [[0, 2, 0], [2, 0, 3], [0, 3, 0]]
GML = "graph [ node [ id {} ] node [ id {} ] node [ id {} ] {} ]"
GEXF = """<gexf xmlns="http://gexf.net/1.3"><graph defaultedgetype="{}">{}
<nodes><node id="a"/><node id="b"/><node id="c"/></nodes><edges>{}</edges></graph></gexf>"""
MATRIX_MARKET = "%%MatrixMarket matrix coordinate {} symmetric\n3 3 2\n2 1 {}\n3 2 {}\n"
LINKS = [{"source": "a", "target": "b", "value": 2}, {"source": "b", "target": "c", "value": 3}]

FILES = {
    "blank line.net": '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Edges\n1 2 2\n\n2 3 3\n',
    "some labels.net": '*Vertices 3\n1 "a"\n*Edges\n1 2 2\n2 3 3\n',
    "list after weights.net": "*Vertices 3\n*Edges\n1 2 2\n2 3 2\n*Edgeslist\n2 3\n",
    "empty arcs last.net": "*Vertices 3\n*Edges\n1 2 1\n2 1 1\n2 3 3\n*Arcs\n",
    "gephi.gml": GML.format(
        *['"a"', '"b"', '"c"'],
        'edge [ source "a" target "b" value 2.0 ] edge [ source "b" target "c" value 3.0 ]',
    ),
    "exponent.gml": GML.format(
        *[0, 1, 2], "edge [ source 0 target 1 weight 2.E+00 ] edge [ source 1 target 2 weight 3 ]"
    ),
    "gephi.graphml": """<graphml><key id="w" for="edge" attr.name="Edge Weight" attr.type="double"/>
        <graph edgedefault="undirected"><node id="a"/><node id="b"/><node id="c"/>
        <edge source="a" target="b"><data key="w">2</data></edge>
        <edge source="b" target="c"><data key="w">3</data></edge></graph></graphml>""",
    "mutual.gexf": GEXF.format(
        "mutual",
        "",
        '<edge source="a" target="b" weight="2"/><edge source="b" target="c" weight="3"/>',
    ),
    "dynamic.gexf": GEXF.format(
        "undirected",
        """<attributes class="edge" mode="dynamic">
        <attribute id="weight" title="Weight" type="float"/></attributes>""",
        """<edge source="a" target="b" weight="2"/><edge source="b" target="c"><attvalues>
        <attvalue for="weight" value="1" start="1"/><attvalue for="weight" value="2" start="2"/>
        </attvalues></edge>""",
    ),
    "fortran.mtx": MATRIX_MARKET.format("real", "0.2D+01", "30D-01"),
    "d3.json": json.dumps({"nodes": [{"id": node} for node in "abc"], "links": LINKS}),
    "cytoscape.json": json.dumps(nx.cytoscape_data(nx.from_numpy_array(np.array(PATH)))),
    "null.json": json.dumps(
        [
            {"source": s, "target": t, "weight": w}
            for s, t, w in zip("aab", "bbc", [1, None, 3], strict=True)
        ]
    ),
    "path.gdf": "nodedef>name\na\nb\nc\nedgedef>node1,node2,weight DOUBLE\na,b,2\nb,c,3\n",
    "path.graph": "% METIS\n3 2 1\n2 2\n1 2 3 3\n2 3\n",
    "matrix.dl": "dl n=3 format=fullmatrix\nlabels:\na,b,c\ndata:\n0 2 0\n2 0 3\n0 3 0\n",
    "edges.dl": "DL N=3\nFORMAT=EDGELIST1\nLABELS EMBEDDED\nDATA:\na b 2\nb c 3\n",
    "path.dot": 'graph G { a -- b [weight=2]; "b" -- c [weight="3"]; }',
    "igraph.dot": "graph { 0 [name=a]; 1 [name=b]; 2 [name=c]; 0--1 [weight=2]; 1--2 [weight=3] }",
    "movielens.dat": "7::8::2::978300760\n8::9::3::978302109\n",
    "unnamed in R.csv": '"","V1","V2","V3"\n"1",0,2,0\n"2",2,0,3\n"3",0,3,0\n',
    "mangled by R.csv": '"","A.a","X7","c"\n"A a",0,2,0\n"7",2,0,3\n"c",0,3,0\n',
    "names on top.csv": '"a","b","c"\n0,2,0\n2,0,3\n0,3,0\n',
}


@pytest.mark.parametrize("name", FILES)
def test_the_path_is_read(name, tmp_path):
    (tmp_path / name).write_text(FILES[name])
    assert gs.read(tmp_path / name).adjacency.toarray().tolist() == PATH


def test_an_integer_banner_does_not_cut_fractions_short(tmp_path):
    (tmp_path / "path.mtx").write_text(MATRIX_MARKET.format("integer", 2.5, 3))
    assert gs.read(tmp_path / "path.mtx").degrees.tolist() == [2.5, 5.5, 3]


def test_gml_labels_keep_their_entities_and_digits(tmp_path):
    labels = ['0 label "R&amp;D"', '1 label "Jos&#233;"', "2 label 12345678901234567891"]
    (tmp_path / "names.gml").write_text(GML.format(*labels, ""))
    nodes = gs.read(tmp_path / "names.gml").nodes
    assert list(map(str, nodes)) == ["R&D", "José", "12345678901234567891"]


@pytest.mark.parametrize(
    ("name", "text"), [("star.sif", "a\tpp\tb c\td\ne\n"), ("star.adjlist", "a,b c,d\ne\n")]
)
def test_a_line_may_hold_several_neighbours_or_none(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    graph = gs.read(tmp_path / name)
    assert dict(zip(graph.nodes, graph.degrees, strict=True)) == {"a": 2, "b c": 1, "d": 1, "e": 0}


def test_matlab_and_packed_archives(tmp_path):
    scipy.io.savemat(
        tmp_path / "path.mat", {"network": sp.csc_array(PATH), "group": np.ones((3, 2))}
    )
    sp.save_npz(tmp_path / "path.npz", sp.csr_array(PATH))
    (tmp_path / "path.npz.gz").write_bytes(gzip.compress((tmp_path / "path.npz").read_bytes()))
    for name in ("path.mat", "path.npz.gz"):
        assert gs.read(tmp_path / name).adjacency.toarray().tolist() == PATH


@pytest.mark.parametrize("weights", [pd.array([2, 3], "Int64"), [Decimal(2), Decimal("3.0")]])
def test_parquet_weights_of_any_numeric_type(weights, tmp_path):
    edges = pd.DataFrame({"source": list("ab"), "target": list("bc"), "weight": weights})
    edges.to_parquet(tmp_path / "path.parquet")
    assert gs.read(tmp_path / "path.parquet").adjacency.toarray().tolist() == PATH


def test_a_format_that_is_known_but_not_read_is_named(tmp_path):
    (tmp_path / "graph.tlp").write_text('(tlp "2.3"\n(nodes 0..2)\n(edge 0 0 1)\n)')
    with pytest.raises(gs.InputError, match="Tulip"):
        gs.read(tmp_path / "graph.tlp")


def workbook(path, last_row=("b", "c", 3)):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    book.active.title = "Acknowledgements"
    book.active.append(["thanks", "all"])
    book.create_sheet("old edges").append(["x", "y"])
    book["old edges"].sheet_state = "hidden"
    sheet = book.create_sheet("Edges")
    for row in [("source", "target", "weight"), ("a", "b", 2), last_row]:
        sheet.append(row)
    sheet["XFD2"].font = openpyxl.styles.Font(bold=True)
    book.save(path)
    return path


def test_the_visible_sheet_of_edges_is_taken(tmp_path):
    assert gs.read(workbook(tmp_path / "book.xlsx")).adjacency.toarray().tolist() == PATH


@pytest.mark.parametrize(
    ("row", "cause"), [(("b", "#N/A", 3), "#N/A"), (("b", "c", "=1+2"), "formula")]
)
def test_a_cell_without_a_value_is_refused(row, cause, tmp_path):
    with pytest.raises(gs.InputError, match=cause):
        gs.read(workbook(tmp_path / "book.xlsx", row))


@pytest.mark.parametrize("name", ["failed.gdf", "failed.sif"])
def test_an_empty_file_is_no_graph(name, tmp_path):
    (tmp_path / name).touch()
    with pytest.raises(gs.InputError, match="empty"):
        gs.read(tmp_path / name)


def test_a_frame_with_the_column_names_of_r_is_a_matrix():
    frame = pd.DataFrame(PATH, [1, 2, 3], ["V1", "V2", "V3"])
    assert gs.as_graph(frame).adjacency.toarray().tolist() == PATH


def test_the_ends_of_a_link_are_ids_or_positions_but_never_guessed(tmp_path):
    def read(ids, *pairs):
        links = [{"source": source, "target": target} for source, target in pairs]
        path = tmp_path / "links.json"
        path.write_text(json.dumps({"nodes": [{"id": i} for i in ids], "links": links}))
        return gs.read(path).degrees.tolist()

    assert read("123", (1, 2), (2, 3)) == read([1, 2, 3], (0, 1), (1, 2)) == [1, 2, 1]
    assert read("abc", ("0", "1"), (1.0, 2.0)) == [1, 2, 1]
    with pytest.raises(gs.InputError, match="ids or their positions"):
        read("123", (1, 2))


def test_a_dl_matrix_of_two_kinds_is_not_folded(tmp_path):
    (tmp_path / "two.dl").write_text(
        "dl n=2\nrow labels:\na b\ncolumn labels:\nx y\ndata:\n1 1\n0 1"
    )
    with pytest.raises(gs.InputError, match="different labels"):
        gs.read(tmp_path / "two.dl")


def test_a_colour_in_hexadecimal_is_kept(tmp_path):
    text = GEXF.format("undirected", "", "").replace(
        'id="a"/>', 'id="a"><color hex="#FF7700"/></node>'
    )
    (tmp_path / "drawn.gexf").write_text(text)
    assert gs.read(tmp_path / "drawn.gexf").attributes.loc["a", list("rgb")].tolist() == [
        255,
        119,
        0,
    ]
