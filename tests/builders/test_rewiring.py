import networkx as nx
import numpy as np

from graphspectral.builders.rewiring import rewire


def test_rewiring_keeps_degrees_and_makes_a_simple_graph():
    source = nx.barabasi_albert_graph(300, 3, 0)
    ends = rewire(*np.transpose(source.edges), np.random.default_rng(0))
    rewired = nx.Graph(np.transpose(ends).tolist())
    assert dict(rewired.degree) == dict(source.degree)
    assert nx.number_of_selfloops(rewired) == 0
    assert len(nx.intersection(source, rewired).edges) < 0.15 * len(source.edges)
