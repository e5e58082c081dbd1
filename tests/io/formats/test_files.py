import contextlib
import gzip
import io
import json
import random
import zipfile

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp

import graphspectral as gs
from tests.families import edge_weights, weighted

WEIGHT_KEY = '<key id="w" for="edge" attr.name="weight" attr.type="double">{}</key>'


def graphml(body, before="", after="", default="undirected"):
    return f'<graphml>{before}<graph edgedefault="{default}">{body}</graph>{after}</graphml>'


def read(text, **options):
    return gs.read(io.BytesIO(text if isinstance(text, bytes) else text.encode()), **options)


def test_real_files(data):
    expected = json.loads((data / "formats" / "expected.json").read_text())
    assert expected
    for name, figures in expected.items():
        graph = gs.read(data / "formats" / name)
        found = graph.n_nodes, graph.n_edges, pytest.approx(graph.degrees.sum() / 2)
        assert (figures["nodes"], figures["edges"], figures["total_weight"]) == found, name


@pytest.mark.parametrize("where", ["before", "after"])
def test_a_key_default_applies(where):
    body = '<node id="1"/><edge source="1" target="2"/><edge source="2" target="3">'
    body += '<data key="w"> 5 </data></edge><node id="3"/><node id="2"/>'
    graph = read(graphml(body, **{where: WEIGHT_KEY.format("<default>2</default>")}))
    assert (graph.nodes, graph.degrees.tolist()) == (("1", "3", "2"), [2, 5, 7])


NESTED = graphml(
    '<node id="n0"><data key="k">Ann</data><graph edgedefault="directed">'
    '<node id="n1"><data key="k">Bo &amp; <![CDATA[<co>]]></data><data key="a">7</data></node>'
    '<edge source="n0" target="n1"/></graph><data key="a">3</data></node>'
    '<node id="n2"><data key="k">Cy</data></node><edge source="n1" target="n2"/>'
    '<edge source="n2" target="n1" directed="true"><data key="w">2</data></edge>',
    '<key id="k" for="node" attr.name="name"/><key id="a" attr.name="age" attr.type="int"/>'
    + WEIGHT_KEY.format(""),
)


@pytest.mark.parametrize("prefix", ["", "g:"])
def test_nesting_mixed_direction_attributes_and_namespaces(prefix):
    text = NESTED
    for tag in ("graph", "node", "edge", "data", "key"):
        text = text.replace(f"<{tag}", f"<{prefix}{tag}").replace(f"</{tag}", f"</{prefix}{tag}")
    graph = read(text, name_by="name")
    assert graph.nodes == ("Ann", "Bo & <co>", "Cy")
    assert graph.degrees.tolist() == [1, 4, 3]
    assert graph.columns == {"id": ["n0", "n1", "n2"], "age": [3, 7, None]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (graphml("<hyperedge/>"), "hyperedges are not supported"),
        (graphml('<edge source="a"/>'), "line 1: .* 'target'"),
        (graphml("", after="<graph/>"), "more than one graph"),
        (graphml('<node id="a">')[:-9], "XML is broken"),
        (graphml('<node id="a"><graph>' * 600), "nested deeper"),
        ('<!DOCTYPE x [<!ENTITY a "aaaa">]>' + graphml("&a;"), "entity declarations"),
        ('<!DOCTYPE x [<!ENTITY a SYSTEM "secret.txt">]>' + graphml("&a;"), "entity declarations"),
        ('<?xml version="1.0"?><html/>', "not <graphml>"),
        (gzip.compress(graphml('<node id="a"><data key="k">' + "x" * 2**25).encode()), "limit"),
        ("*Vertices 2000000000\n*Edges\n1 2\n", "declares 2,000,000,000 nodes"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 900000000\n", "more than it can hold"),
        ("%%MatrixMarket matrix array real general\n90000 90000\n1\n", "more than it can hold"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n", "not valid Matrix"),
        ("graph [ " + "a [ " * 100_000, "not valid GML"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "packed",
)
def test_refusals(text, message):
    with pytest.raises(gs.InputError, match=message):
        read(text)


WRITERS = {
    "graphml": nx.write_graphml,
    "graphml.gz": nx.write_graphml,
    "gexf": nx.write_gexf,
    "gml": nx.write_gml,
    "net": nx.write_pajek,
    "parquet": lambda graph, path: nx.to_pandas_edgelist(graph).to_parquet(path),
    "xlsx": lambda graph, path: nx.to_pandas_edgelist(graph).to_excel(path, startrow=2),
    "csv": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path),
}


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_what_other_tools_write(suffix, kind, tmp_path):
    source = weighted(kind([*nx.les_miserables_graph().edges, ("Zoë B", "Myriel")]))
    WRITERS[suffix](source, path := str(tmp_path / f"g.{suffix}"))
    assert edge_weights(gs.read(path)) == pytest.approx(edge_weights(gs.as_graph(source)))


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 3\n*Edges\n1 2 5\n2 3\n",
        "*Vertices 3\n*Arcs\n1 2 5\n*Edges\n2 3\n",
        "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] edge [ source 1 target 2 weight 5 ] "
        "edge [ source 2 target 3 ] ]",
    ],
)
def test_an_edge_without_a_weight_weighs_one(text):
    graph = read(text)
    assert (list(graph.nodes), graph.degrees.tolist()) == ([1, 2, 3], [5, 6, 1])


@pytest.mark.parametrize(
    "odd",
    [
        "",
        '<!-- <edge source="x" target="y"/><edge source="x" target="z"/> -->',
        '<edge target="0" source="&lt;"/>',
    ],
)
@pytest.mark.parametrize("chunk_bytes", [97, 1000])
def test_runs_of_plain_edges_read_as_networkx_reads_them(odd, chunk_bytes, monkeypatch):
    monkeypatch.setattr("graphspectral.io.formats.xml_graph._CHUNK_BYTES", chunk_bytes)
    source = weighted(nx.relabel_nodes(nx.gnm_random_graph(60, 300, 0), {3: "Zoë", 4: "a&b"}))
    for i, (*_, record) in enumerate(source.edges(data=True)):
        record["km"] = i
        if i % 7 == 0:
            record.clear()
    text = (
        "\n".join(nx.generate_graphml(source))
        .replace("</edge>", "</edge>" + odd, 40)
        .replace("&#235;", "ë")
    )
    assert edge_weights(read(text)) == edge_weights(gs.as_graph(nx.parse_graphml(text)))
    with pytest.raises(gs.InputError, match=f"line {len(text.splitlines()) - 1}: hyper"):
        read(text.replace("</graph>", "<hyperedge/></graph>"))


def test_matrices(tmp_path):
    matrix = nx.to_scipy_sparse_array(nx.karate_club_graph())
    scipy.io.mmwrite(tmp_path / "g.mtx", matrix)
    sp.save_npz(tmp_path / "g.npz", matrix)
    for name, first in (("g.mtx", 1), ("g.npz", 0)):
        graph = gs.read(tmp_path / name)
        assert ((graph.adjacency != matrix).nnz, graph.nodes[0]) == (0, first)


def test_nothing_is_unpickled(tmp_path):
    np.savez(tmp_path / "g.npz", format=np.array({"a": 1}, object))
    with pytest.raises(gs.InputError, match="allow_pickle=False"):
        gs.read(tmp_path / "g.npz")


@pytest.mark.parametrize("member", ["[Content_Types].xml", "data.npy"])
def test_an_archive_that_unpacks_too_far_is_refused(member, tmp_path, monkeypatch):
    monkeypatch.setattr("graphspectral.io.formats.guards._LEAST_SUSPECT_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "packed", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr(member, bytes(2**21))
    with pytest.raises(gs.InputError, match="times its size"):
        gs.read(tmp_path / "packed")


def test_a_missing_file(tmp_path):
    with pytest.raises(gs.InputError, match=r"absent\.csv: No such file"):
        gs.read(tmp_path / "absent.csv")


def test_fuzzed_xml_gives_a_graph_or_an_input_error():
    rng, n_read = random.Random(0), 0
    gexf = "".join(nx.generate_gexf(nx.karate_club_graph().subgraph(range(4))))
    for _ in range(3000):
        pieces = rng.choice([NESTED, gexf]).replace("<", "\0<").replace(" ", "\0 ").split("\0")
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(pieces))
            extra = [rng.choice(pieces), "<default>x</default>", "<graph/>", "-", "<y:NodeLabel/>"]
            pieces[at : at + rng.randint(0, 1)] = rng.choices(extra, k=rng.randint(0, 1))
        with contextlib.suppress(gs.InputError):
            graph = read("".join(pieces))
            assert len(graph.attributes) == graph.n_nodes
            n_read += 1
    assert n_read > 300
