import bz2
import contextlib
import gzip
import io
import itertools
import lzma
import random
import zipfile

import networkx as nx
import pytest

import graphspectral as gs
from tests.families import edge_weights, weighted


def read(text, **options):
    return gs.read(io.BytesIO(text if isinstance(text, bytes) else text.encode()), **options)


def edges(text, **options):
    found = edge_weights(read(text, **options))
    return {"-".join(sorted(map(str, ends))): weight for ends, weight in found.items()}


SAME_TABLE = [
    "ann bo 2.5\nbo cy 1\n",
    "ann\tbo\t2.5\r\nbo\tcy\r\n",
    "ann,bo,2.5\rbo,cy,1",
    "  ann   bo   2.5  \n\n\n  bo \t cy   1\n",
    "# a, b; c\n% it's \"\nann bo 2.5 # note\nbo cy 1\n",
    "Source,Target,Weight\nann,bo,2.5\nbo,cy,\n",
    "\ufeffSOURCE , TARGET , WEIGHT\n ann , bo\u00a0 , 2.5\n,,\nbo,cy,1\n",
    "weight;to;from\n2,5;bo;ann\n1;cy;bo\n",
    "sep=;\nMy network;;\n;;\nsource;target;value\nann;bo;2,5\nbo;cy;1\n",
    "Friends of 2024, by hand\nsource,target,w\nann,bo,2.5\nbo,cy,1\n",
    '"","from","to","weight"\n"1","ann","bo",2.5\n"2","bo","cy",1\n',
    '"from" "to" "weight"\n"1" "ann" "bo" 2.5\n"2" "bo" "cy" 1\n',
    ",person,pal,count\n0,ann,bo,2.5\n1,bo,cy,1\n",
    "Id,Source,Target,Type,time,Weight\n7,ann,bo,Undirected,1500000000,2.5\n8,bo,cy,,,1\n",
    "ann bo {'note': \"x, 'weight': 9\", 'weight': 2.5}\nbo cy {}\n",
    "ann bo {'weight': np.float64(2.5)}\nbo cy {'weight': 1}\n",
    "ann bo 2.5\nbo ann 2.5\nbo cy 1\ncy bo 1\n",
    "ann bo 2\nbo cy 1\nann bo 0.5\n",
    "# source target time weight\nann bo 5 2.5\nbo cy 6 1\n",
    "#source,target,weight\nann,bo,2.5\nbo,cy,1\n",
    "ann|bo|2.5\nbo|cy|1\n",
    "ann,\tbo,\t2.5\nbo,\tcy,\t1\n",
    'ann,bo,"2,5"\nbo,cy,1\n',
    ",ann,bo,cy\nann,0,2.5,0\nbo,2.5,0,1\ncy,0,1,0\n",
    "name;cy;bo;ann\nann;;2,5;\nbo;1;;2,5\ncy;;1;\n",
]


@pytest.mark.parametrize("text", SAME_TABLE)
def test_one_table_saved_many_ways(text):
    assert edges(text) == {"ann-bo": 2.5, "bo-cy": 1}


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("C# F#\nF# ML\nML Lisp\n", ("C#", "F#", "ML", "Lisp")),
        ("10 500\n500 90000\n90000 10\n", (10, 500, 90000)),
        ("9007199254740992 9007199254740993\n", (2**53, 2**53 + 1)),
        (f"{2**70} -5\n", (2**70, -5)),
        ("007 7\n7 8\n", ("007", "7", "8")),
        ("NA null\nnull nan\n", ("NA", "null", "nan")),
        ("Zoe\u0308,Al\nZo\u00eb,Bo\n", ("Zo\u00eb", "Al", "Bo")),
        ('source,target\n"Lee, A","say ""hi""\nthere"\n', ("Lee, A", 'say "hi"\nthere')),
        ('source,target\n"Weird Al" Y,O\'Neil\n', ('"Weird Al" Y', "O'Neil")),
        ("Ann Lee\tBo Li\nBo Li\tCy, Jr\n", ("Ann Lee", "Bo Li", "Cy, Jr")),
        ("#metoo #timesup\n#timesup news\n", ("#metoo", "#timesup", "news")),
        ("#made by hand\n1 2\n#3 4\n2 5\n", (1, 2, 5)),
        ("u v\nv w\n", ("u", "v", "w")),
        ("a b\nc d\nd e\n", tuple("abcde")),
        ("node1 node2\nnode3 node4\nnode4 node5\n", tuple(f"node{i}" for i in range(1, 6))),
        ("node1,node2\nann,bo\nbo,cy\n", ("ann", "bo", "cy")),
        ("user,friend\nann,bo\nbo,cy\n", ("ann", "bo", "cy")),
        ("any_thing other_thing\n1 2\n2 3\n", (1, 2, 3)),
        ("A small test network\n1 2\n2 3\n", (1, 2, 3)),
        ("1 2\t0.5\n2 3\t0.5\n", (1, 2, 3)),
        ("1 2 0,5\n2 3 0,5\n", (1, 2, 3)),
    ],
)
def test_names(text, nodes):
    assert read(text).nodes == nodes


@pytest.mark.parametrize(
    "text",
    [
        "1 2 1247658439\n2 3 1247660019\n",
        "1 2 1247658439000\n2 3 1247660019000\n",
        "1,2,20240105\n2,3,20231231\n",
        "1,2,2024-01-05\n2,3,2023-12-31\n",
        "source,target,id\n1,2,70\n2,3,71\n",
        "# FromNodeId ToNodeId Year\n1 2 1999\n2 3 2004\n",
    ],
)
def test_times_and_ids_are_not_weights(text):
    assert edges(text) == {"1-2": 1, "2-3": 1}


COUNTED = "".join(f"{i % 4} {i % 3 + 4} {i}\n" for i in range(12))


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        ("boss,worker\nann,bo\nbo,cy\n", "line 1 .* header=", {"header": True}),
        ("1 2 1999\n2 3 2004\n", "years.* weight=", {"weight": None}),
        (COUNTED, "row numbers.* weight=", {"weight": 2}),
        ("1,ann,bo\n2,bo,cy\n3,cy,ann\n", "source=1", {"source": 1, "target": 2}),
        ("a likes b\nb likes c\n", "line 1 .* source=", {"source": 0, "target": 2}),
        ("ann,bo\n#tag,bo\n", "line 2 .* comments=", {"comments": ""}),
        ("a b\nb Zo\xeb\n".encode("cp1252"), "line 2 .* encoding=", {"encoding": "cp1252"}),
        ("a b\nb c\n".encode("utf-16"), "encoding=", {"encoding": "utf-16"}),
        ("a:b\nb:c\n", "delimiter=", {"delimiter": ":"}),
        ("a b 1\n\nb c -2\n", "line 3: the edge from 'b' to 'c'.*negative", {"weight": None}),
        ("a b 1\nb c 2\nc d x\n", "line 3: the weight 'x'", {"weight": None}),
        ("a b 1\nb c nan\n", "line 2", {"weight": None}),
        ('a,b,"1,234"\nb,c,5\n', "line 1.*thousands", {"weight": None}),
        ("0 1 1\n1 0 1\n1 1 0\n", "format=", {"format": "adjacency"}),
        ("source,target\na,b\nsource,target\n", "line 3 repeats the header", {"header": True}),
        (
            "when,who,whom\nmon,a,b\ntue,b,c\n",
            "source=",
            {"source": "who", "target": "WHOM", "header": True},
        ),
    ],
)
def test_doubt_names_the_option_that_settles_it(text, message, remedy):
    with pytest.raises(gs.InputError, match=message):
        read(text, **{key: remedy[key] for key in remedy if key == "header" and len(remedy) > 1})
    assert read(text, **remedy).n_edges >= 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no edges"),
        ("# nothing\n", "no edges"),
        ("source,target\n", "no edges"),
        ("1 2\r\n3\r\n4 5\r\n", "line 2 has no target"),
        ("source,target\na,b\n,c\n", "line 3 has no source"),
        ("source,target\na,b\nLee, A,c\n", "line 3 has 3 cells"),
        ('a,b\n"b,c\nc,d\n', "line 2 opens a quote"),
        ("1 2\n2 3 4 5 6\n3 4\n", "line 2 has 5 cells"),
        (gzip.compress(b"1 2\n" * 999)[:-9], "damaged or cut short"),
        (gzip.compress(b"x" * 2**25), "limit of 16 MiB"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "packed",
)
def test_errors_give_the_line(text, message):
    with pytest.raises(gs.InputError, match=message):
        read(text)


def test_a_declared_undirected_graph_adds_both_rows():
    assert edges("% sym positive\n1 2\n2 1\n") == {"1-2": 2}
    assert edges("Source,Target,Type\n1,2,Undirected\n2,1,Undirected\n") == {"1-2": 2}
    assert edges("1 2\n2 1\n") == {"1-2": 1}


def test_a_skipped_title_is_reported():
    assert "1 title row skipped: 'My friends'" in repr(read("My friends\nfrom,to\na,b\n"))


def test_node_type():
    assert read("1 2\n", node_type=str).nodes == ("1", "2")
    assert edges("007 8\n7 8\n", node_type=int) == {"7-8": 2}
    with pytest.raises(gs.InputError, match="cannot convert the id 'a'"):
        read("a 1\n", node_type=int)


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("readme.html", "about")
        archive.writestr("edges.txt", content)
    return packed.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_compression(pack, tmp_path):
    (tmp_path / "g").write_bytes(pack(b"1 2 3\n"))
    assert gs.read(tmp_path / "g").degrees.tolist() == [3, 3]


@pytest.mark.parametrize("write", [nx.write_edgelist, nx.write_weighted_edgelist])
@pytest.mark.parametrize("delimiter", [" ", "\t", ","])
def test_what_networkx_writes(write, delimiter, tmp_path):
    source = weighted(nx.les_miserables_graph())
    write(source, tmp_path / "g.txt", delimiter=delimiter)
    assert edge_weights(gs.read(tmp_path / "g.txt")) == edge_weights(gs.as_graph(source))


def test_a_file_of_many_chunks():
    names = [f"a-rather-long-name-{i}" for i in range(200_001)]
    graph = read("".join(f"{u} {v} 2\n" for u, v in itertools.pairwise(names)))
    assert graph.nodes == tuple(names)
    assert (graph.adjacency.diagonal(1) == 2).all()


def test_a_gephi_node_table():
    table = io.StringIO("Id;Label;age\n3;Cy;7,5\n1;Ann;\n9;Zed;2\n")
    graph = read("1 2\n2 3\n", nodes=table)
    assert graph.nodes == (3, 1, 9, 2)
    assert graph.columns == {"Label": ["Cy", "Ann", "Zed", None], "age": [7.5, None, 2, None]}
    assert "in no edge: 9; 1 node in edges but not listed: 2" in repr(graph)


def test_fuzzed_text_gives_a_graph_or_an_input_error():
    rng, n_read = random.Random(0), 0
    pieces = [
        *" \t,;|\"#%{}'\n\r-.01a\0\xa0",
        "source",
        "target",
        "weight",
        "{'weight': ",
        "1e999",
        "\n1 2",
    ]
    for _ in range(3000):
        text = list(rng.choice(SAME_TABLE))
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.choice([0, 1, 1, 9])] = rng.choices(pieces, k=rng.randint(0, 2))
        with contextlib.suppress(gs.InputError):
            adjacency = read("".join(text)).adjacency
            assert (adjacency != adjacency.T).nnz == 0
            n_read += 1
    assert n_read > 300
