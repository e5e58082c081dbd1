import networkx as nx
import numpy as np
import pytest

import graphspectral as gs
from graphspectral.linalg.lanczos import second_pairs
from tests.families import weighted


def test_each_block_agrees_with_lapack():
    blocks = [nx.path_graph(12), nx.complete_graph(5), weighted(nx.karate_club_graph())]
    graph = nx.disjoint_union_all(blocks)
    graph.add_edges_from([(0, 12), (12, 17), (17, 51)])
    labels = np.repeat([0, 1, 2, -1], [12, 5, 34, 1])
    solved = second_pairs(gs.as_graph(graph).csr, labels, 0, 30)
    expected = [max(1 - nx.normalized_laplacian_spectrum(block)[1], 0) for block in blocks]
    assert solved.values == pytest.approx(expected, abs=1e-5)
    assert abs(np.sign(np.diff(solved.entries[:12])).sum()) == 11
