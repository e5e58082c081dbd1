"""Tables as analysts have them: read right, or refused with advice that reads them right."""

import io
import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphspectral as gs
from graphspectral.runtime.errors import Option

LAYOUTS = Path(__file__).with_name("layouts")
EXPECTED = json.loads((LAYOUTS / "expected.json").read_text())


def advice_of(error):
    """Return the first value that the message offers for each option."""
    options = [piece for piece in error.args if isinstance(piece, Option)]
    return {option.name: option.value for option in options[::-1] if option.value is not ...}


def counts(graph):
    return graph.n_nodes, graph.n_edges, pytest.approx(graph.degrees.sum() / 2)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_layout_is_read_right_at_once_or_with_the_advice(name):
    expected = EXPECTED[name]
    try:
        graph = gs.read(LAYOUTS / name)
    except gs.InputError as error:
        if not expected.get("may_refuse"):
            raise
        graph = gs.read(LAYOUTS / name, **advice_of(error))
    assert counts(graph) == (expected["nodes"], expected["edges"], expected["total_weight"])


def test_two_kinds_of_node_that_share_numbers_stay_apart():
    ratings = pd.DataFrame({"userId": [1, 1, 2, 3], "itemId": [1, 2, 2, 3]})
    with pytest.raises(gs.InputError, match="two_mode=True"):
        gs.as_graph(ratings)
    graph = gs.as_graph(ratings, two_mode=True)
    assert counts(graph) == (6, 4, 4)
    assert graph.attributes.loc["itemId:2", "id"] == 2
    assert gs.as_graph(ratings, two_mode=False).n_nodes == 3
    rows, columns = gs.coclusters(ratings, 2, two_mode=True)
    assert len(rows.nodes) == len(columns.nodes) == 3
    assert len(gs.embed(ratings, 2, two_mode=True)) == 6


def test_ends_in_an_index_are_found():
    edges = pd.DataFrame({"source": list("aab"), "target": list("bbc")})
    assert counts(gs.as_graph(edges.groupby(["source", "target"]).size().to_frame("weight"))) == (
        3,
        2,
        3,
    )


def test_the_repr_names_what_was_left_out():
    edges = pd.DataFrame({"from": list("ab"), "to": list("bc"), "kind": ["call", "text"]})
    assert "direction dropped; unused: 'kind'" in repr(gs.as_graph(edges))


def test_a_masked_correlation_matrix_joins_only_what_is_left():
    values = pd.DataFrame([[1, 0.9, 0.1], [0.9, 1, 0.2], [0.1, 0.2, 1]], list("abc"), list("abc"))
    with pytest.raises(gs.InputError, match=r"^(?!.*weight=None).*fillna\(0\)"):
        gs.as_graph(values[values > 0.8])
    assert counts(gs.as_graph(values[values > 0.8].fillna(0))) == (3, 1, 0.9)


def test_an_edge_list_of_networkx_with_two_attributes(tmp_path):
    graph = nx.karate_club_graph()
    nx.set_edge_attributes(graph, "friend", "kind")
    nx.write_edgelist(graph, tmp_path / "karate.txt")
    assert counts(gs.read(tmp_path / "karate.txt")) == (34, 78, graph.size("weight"))


def test_padding_and_non_breaking_spaces_do_not_split_a_node(tmp_path):
    text = 'source,target\nAnn Lee,Bo\nAnn\xa0Lee,"Cy "\nBo\xa0,Cy\n'
    (tmp_path / "edges.csv").write_text(text, "utf-8")
    assert gs.read(tmp_path / "edges.csv").nodes == ("Ann Lee", "Bo", "Cy")


def test_a_line_past_the_limit_is_refused(tmp_path):
    (tmp_path / "edges.csv").write_text("a,b\nb," + "c" * (17 << 20) + "\nc,a\n")
    with pytest.raises(gs.InputError, match="16 MiB"):
        gs.read(tmp_path / "edges.csv")


def test_a_node_table_can_name_its_join_column():
    people = pd.DataFrame({"id": [7, 8], "handle": ["b", "a"]})
    graph = gs.as_graph([("a", "b")], nodes=people, node_column="handle")
    assert graph.attributes["id"].to_dict() == {"b": 7, "a": 8}


def test_awkward_objects():
    with pytest.raises(gs.InputError, match=r"(?i)nan"):
        gs.as_graph(nx.Graph([(1, np.nan), (2, np.nan)]))
    multi = nx.MultiGraph([(0, 1), (0, 1), (1, 2)])
    assert counts(gs.as_graph(multi.edges)) == (3, 2, 3)
    assert counts(gs.as_graph(np.array([[0, 2], [2, 0]], np.float16))) == (2, 1, 2)


@pytest.mark.parametrize(
    ("last_row", "cause"),
    [("May,4,NA", "line 5 has 'NA'"), ("Total,6,9", "line 5 is a row of totals")],
)
def test_a_row_that_is_no_edge_is_refused(last_row, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.read(io.StringIO(f"month,from,to\nMay,1,2\nMay,2,3\nJune,3,4\n{last_row}\n"))


def test_a_column_that_pandas_wrote_as_floats_names_the_same_nodes():
    assert gs.read(io.StringIO("source,target\n1,2.0\n2,3.0\n3,1.0\n")).nodes == (1, 2, 3)


def test_na_in_a_survey_is_an_empty_slot():
    text = io.StringIO("id,f1,f2\n1,2,NA\n2,1,NA\n3,4,NA\n4,3,2\n")
    assert gs.read(text, source="id", target=["f1", "f2"]).nodes == (1, 2, 3, 4)


def test_a_third_column_of_elapsed_times_or_months_is_no_weight():
    with pytest.raises(gs.InputError, match="times"):
        gs.read(io.StringIO("".join(f"{i} {i + 1} {i * 999}\n" for i in range(40))))
    assert counts(gs.read(io.StringIO("1 2 202001\n2 3 202112\n"))) == (3, 2, 2)


def test_a_first_row_of_column_numbers_or_of_counts_is_no_edge():
    novel, club = nx.les_miserables_graph(), nx.karate_club_graph()
    text = pd.DataFrame(novel.edges(data="weight")).to_csv(index=False)
    assert counts(gs.read(io.StringIO(text))) == (77, 254, novel.size("weight"))
    for first in ("34 78", "34 34 78"):
        text = "\n".join([first, *nx.generate_edgelist(club, data=False)])
        assert counts(gs.read(io.StringIO(text))) == (34, 78, 78)


def test_new_rows_of_a_two_mode_table_join_the_nodes_of_their_kind():
    ratings = pd.DataFrame({"user": [1, 1, 2], "item": [1, 2, 2]})
    found = gs.communities(gs.as_graph(ratings, two_mode=True))
    later = found.with_nodes(pd.DataFrame({"user": [9], "item": [2]}))
    assert later.label_of("user:9") == later.label_of("item:2")


def test_no_pair_is_advised_where_three_columns_are_alike():
    rows = [
        (i + 1, (3 * i + 2) % 9 + 1, (2 * i + 4) % 9 + 1, (4 * i + 1) % 9 + 1) for i in range(9)
    ]
    with pytest.raises(gs.InputError, match=r"and target=$"):
        gs.read(io.StringIO("".join("{} {} {} {}\n".format(*row) for row in rows)))


def test_the_vertices_of_nodexl_are_a_node_table():
    graph = gs.read(LAYOUTS / "nodexl.xlsx", nodes=LAYOUTS / "nodexl.xlsx")
    assert (graph.n_nodes, list(graph.attributes)) == (4, ["Color"])
