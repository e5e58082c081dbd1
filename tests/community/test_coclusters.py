import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphspectral as gs
from graphspectral.cli import main
from tests.families import accuracy, as_sets, block_model


def cyclic_blocks():
    turn = np.roll(np.eye(3), 1, axis=1)
    return block_model(14 * (1 + turn - turn.T), 400, directed=True)


def test_directed_blocks_that_vanish_when_symmetrized():
    arcs, blocks = cyclic_blocks()
    assert gs.compare(gs.communities(arcs, 3), blocks).ami < 0.1
    for source in (arcs, nx.DiGraph(arcs)):
        assert all(gs.compare(side, blocks).ami > 0.95 for side in gs.coclusters(source, 3))
    assert accuracy(gs.embed(arcs, 8, directed=True), blocks) > 0.97


def test_southern_women_in_every_form():
    graph = nx.davis_southern_women_graph()
    women, events = graph.graph["top"], graph.graph["bottom"]
    arcs = [(woman, event) for woman in women for event in graph[woman]]
    table = nx.to_pandas_adjacency(graph).loc[women, events]
    for source in (graph, arcs, nx.Graph(arcs), table):
        rows, columns = gs.coclusters(source, 2)
        assert set(columns.nodes) == set(events)
        # Sociologists' analyses agree on all but the eighth and ninth woman.
        cores = [part - set(women[7:9]) for part in rows]
        assert as_sets(cores) == as_sets([women[:7], women[9:]])


def test_a_rectangular_matrix_with_an_empty_row():
    matrix = np.vstack([np.kron(np.eye(2), np.ones((3, 2))), np.zeros(4)])
    rows, columns = gs.coclusters(matrix, 2)
    assert (rows.labels.tolist(), columns.labels.tolist()) == ([0, 0, 0, 1, 1, 1, 2], [0, 0, 1, 1])
    assert rows.is_stray.sum() == 1


def test_konect_two_mode_ids_stay_apart():
    assert set(gs.read(io.StringIO("% bip unweighted\n1 1\n2 1\n")).nodes) == {"u1", "u2", "v1"}


def test_k_is_chosen():
    arcs, blocks = cyclic_blocks()
    for side in gs.coclusters(arcs):
        assert side.n_communities == 3
        assert gs.compare(side, blocks).ami > 0.95


def test_the_summary_counts_links_to_the_other_side():
    matrix = np.array([[1, 1, 0, 0], [3, 2, 1, 0], [2, 1, 0, 0], [0, 0, 2, 2], [0, 0, 1, 4]])
    rows, columns = gs.coclusters(matrix, 2)
    table = rows.summary()
    assert table["volume"].tolist() == [11, 9]
    assert table["top_members"].tolist() == [[1, 2, 0], [4, 3]]
    assert table["density"].tolist() == pytest.approx([10 / 6, 9 / 4])
    assert columns.summary()["volume"].tolist() == [10, 10]


def test_a_node_that_never_sends_has_no_row_community(tmp_path):
    arcs = nx.DiGraph(nx.barbell_graph(5, 0))
    arcs.add_edges_from((sender, silent) for sender in range(3) for silent in "abc")
    gs.write(gs.as_graph(arcs), tmp_path / "arcs.csv")
    assert main(["coclusters", str(tmp_path / "arcs.csv"), "-o", str(tmp_path / "out.csv")]) == 0
    table = pd.read_csv(tmp_path / "out.csv", index_col="node")
    assert table.index[table["row"].isna()].tolist() == list("abc")
    assert set(table["row"].dropna()) == set(table["column"]) == {0, 1}


def test_a_side_claims_no_modularity():
    assert "modularity" not in repr(gs.coclusters(nx.DiGraph(nx.karate_club_graph().edges), 2).rows)
