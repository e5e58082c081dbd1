import io

import networkx as nx
import numpy as np

import graphspectral as gs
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
