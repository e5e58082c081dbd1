import io
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import graphspectral as gs
from graphspectral.cli import main

DATASETS = Path(__file__).parents[2] / "datasets"
KARATE = str(DATASETS / "karate.graphml")


@pytest.mark.parametrize(
    ("arguments", "header", "n_rows"),
    [
        (["communities"], "node,community,confidence", 34),
        (["communities", "-k", "3", "--objective", "modularity"], "node,community,confidence", 34),
        (["partition", "-k", "2", "--imbalance", "0.1"], "node,community", 34),
        (["fiedler", "--kind", "combinatorial"], "node,fiedler", 34),
        (["spectrum", "-k", "4"], "index,eigenvalue,residual", 4),
        (["spectrum", "-k", "2", "--eigenvectors"], "node,v0,v1", 34),
        (["eigenmap", "--id-column", "Id"], "Id,x0,x1", 34),
        (["score", "club"], "parts,normalized_cut,ratio_cut,modularity,worst_conductance", 1),
        (["layout"], "node,x,y", 34),
        (["summary", "--parts", "club", "--explain"], "attribute,score,ami,coverage,kind", 1),
        (["compare", "club"], "ami,ari,nodes", 1),
        (["compare", "club", "club", "--crosstab"], "first,second,nodes", 2),
        (["track", KARATE], "time,event,community,before,after,size", 0),
        (["track", KARATE, "--labels"], "node,0,1", 34),
        (["info"], "nodes,edges,total_weight,components,largest_component,isolated_nodes", 1),
    ],
)
def test_data_goes_out_and_the_summary_to_errors(arguments, header, n_rows, capsys, tmp_path):
    command = [arguments[0], KARATE, *arguments[1:]]
    assert main(command) == 0
    out, err = capsys.readouterr()
    assert (out.splitlines()[0], len(out.splitlines())) == (header, n_rows + 1)
    assert err.startswith("Graph: 34 nodes, 78 edges")
    assert main([*command, "-o", str(tmp_path / "out.csv")]) == 0
    assert ((tmp_path / "out.csv").read_text(), capsys.readouterr().out) == (out, "")


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("a b -1\n", ["communities"], "pass --signed"),
        ("boss,worker\nann,bo\nbo,cy\n", ["info"], "pass --header or --no-header"),
        ("1 2\n", ["partition", "-k", "3"], "each part needs a node"),
        ("1 2\n", ["communities", "-k", "x"], "not a valid integer"),
        ("1 2\n3 4\n", ["fiedler"], "use --largest-component"),
        ('a,b,1\n"x weight=None",c,-1\n', ["info"], "from 'x weight=None' to"),
        ("1 2\n", ["info", "--nodes", "absent.csv"], "absent.csv: No such file"),
        ("1 2\n", ["info", "-o", "out.doc"], "use one of .csv"),
        ("1 2\n", ["info", "-o", "in.csv"], "would replace the input"),
    ],
)
def test_bad_input_is_one_line(text, arguments, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(text)
    Path("out.csv").write_text("old")
    assert main([arguments[0], "in.csv", "-o", "out.csv", *arguments[1:]]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), Path("out.csv").read_text()) == ("", 1, "old")
    assert message in err


def test_a_pipe_in_another_process_gives_the_same_result():
    command = [sys.executable, "-m", "graphspectral", "communities", "-"]
    content = (DATASETS / "les_miserables.csv").read_bytes()
    printed = subprocess.run(command, input=content, capture_output=True, check=True).stdout
    labels = pd.read_csv(io.BytesIO(printed), index_col="node")["community"]
    assert labels.to_dict() == gs.communities(DATASETS / "les_miserables.csv").to_dict()


@pytest.mark.parametrize("suffix", ["csv", "graphml"])
def test_samples_are_networkx_graphs(suffix):
    sample = gs.read(DATASETS / f"les_miserables.{suffix}").to_networkx()
    assert nx.utils.edges_equal(sample.edges(data=True), nx.les_miserables_graph().edges(data=True))


def test_a_summary_and_a_report_with_their_checks(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    assert main(["summary", KARATE, "--stability", "--significance"]) == 0
    out, err = capfd.readouterr()
    table = pd.read_csv(io.StringIO(out))
    assert table["description"].tolist() == ["94% club Officer", "100% club Mr. Hi"]
    assert table["stability"].min() > 0.8
    assert "rewired graphs" in err
    assert main(["report", KARATE, "--parts", "club", "--no-significance"]) == 0
    assert "<button>Officer</button>" in Path("report.html").read_text()


def test_a_summary_leaves_out_missing_values_as_a_score_does(capfd):
    college = [str(DATASETS / "college.csv"), "--nodes", str(DATASETS / "college_students.csv")]
    tables = []
    for command in (["summary", *college, "--parts", "major"], ["score", *college, "major"]):
        assert main(command) == 0
        tables.append(pd.read_csv(io.StringIO(capfd.readouterr().out)))
    assert tables[0]["conductance"].max() == tables[1]["worst_conductance"][0]
