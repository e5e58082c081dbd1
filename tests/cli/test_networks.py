import networkx as nx

import graphspectral as gs
from graphspectral.cli import main


def test_command_line_forms(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    gs.write(gs.as_graph(nx.barbell_graph(5, 0)), "g.csv")
    (tmp_path / "s.txt").write_text("a b 1\nb c -1\n")
    for command, start in [
        ("communities g.csv --save p.npz", "node,community,confidence\n0,0,1.0\n"),
        ("communities g.csv --probabilities", "node,community,probability\n0,0,1.0\n"),
        ("communities g.csv --start p.npz --overlapping", "node,community,share\n0,0,1.0\n"),
        ("communities s.txt --signed", "node,community\na,0\nb,0\nc,1\n"),
        ("embed g.csv --dim 2 --directed", "node,x0,x1\n"),
        ("coclusters g.csv", "node,row,column\n"),
        ("hierarchy g.csv", "node,level0\n0,0\n"),
        ("local g.csv 9", "node\n5\n6\n7\n8\n9\n"),
    ]:
        assert main(command.split()) == 0
        assert capsys.readouterr().out.startswith(start)
