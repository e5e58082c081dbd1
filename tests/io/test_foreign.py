"""Arrays of edges, and other libraries' containers."""

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import graphspectral as gs

KARATE = nx.karate_club_graph()
EDGES = np.array(KARATE.edges)
PLAIN = nx.to_numpy_array(KARATE, weight=None)


class Tensor:
    """What we use of PyTorch's, which like this one hashes by identity."""

    layout = "torch.strided"

    def __init__(self, values):
        self.values, self.shape = np.asarray(values), np.shape(values)

    def detach(self):
        return self

    cpu = double = detach

    def is_floating_point(self):
        return self.values.dtype.kind == "f"

    def numpy(self):
        return self.values

    def tolist(self):
        return self.values.tolist()

    item = index = tolist

    @property
    def dtype(self):
        return f"torch.{self.values.dtype}"


@pytest.mark.parametrize(
    "source",
    [
        EDGES,
        EDGES.astype(float),
        EDGES.T.astype("u4"),
        np.hstack([EDGES.T, EDGES.T[::-1]]),
        Tensor(EDGES.T),
    ],
)
def test_node_i_gets_row_i(source):
    graph = gs.as_graph(source)
    assert list(graph.nodes) == list(range(34))
    np.testing.assert_array_equal(graph.adjacency.toarray(), PLAIN)


def test_a_third_column_holds_weights():
    graph = gs.as_graph(np.array(list(KARATE.edges(data="weight"))))
    np.testing.assert_array_equal(graph.adjacency.toarray(), nx.to_numpy_array(KARATE))


def test_nodes_name_the_rows_of_an_edge_index():
    graph = gs.as_graph(np.array([[0], [2]]), nodes=pa.array(list("abcd")))
    assert (graph.nodes, graph.degrees.tolist()) == (tuple("abcd"), [1, 0, 1, 0])


def test_tensor_scalars_are_numbers():
    pairs = [(Tensor(source), Tensor(target)) for source, target in EDGES]
    assert gs.as_graph(pairs).n_nodes == 34
    with pytest.raises(gs.InputError, match="nodes are tensors"):
        gs.as_graph(nx.Graph(pairs))
    layout = gs.eigenmap(KARATE)
    for wanted in (Tensor([3, 1]), pa.array([3, 1])):
        np.testing.assert_array_equal(layout.rows(wanted), layout.vectors[[3, 1]])


def test_an_arrow_table():
    graph = gs.as_graph(pa.table({"source": ["a", "b"], "target": ["b", "c"], "weight": [2, 3]}))
    assert (graph.nodes, graph.degrees.tolist()) == (tuple("abc"), [2, 5, 3])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.array([[0, 1, 2], [1, 2, 3]]), "three edges in columns"),
        (np.array([[0], [-1]]), "row numbers"),
        (np.array([[0], [10**14]]), "transposed"),
        (np.full((5, 2), 0.5), "knn_graph"),
    ],
)
def test_what_is_not_clearly_edges(source, message):
    with pytest.raises(gs.InputError, match=message):
        gs.as_graph(source)


def test_numpy_dates_stay_dates():
    days = np.array(["2020-01-01", "2020-01-02", "2020-01-03"], "datetime64[ns]")
    layout = gs.eigenmap([(days[0], days[1]), (days[1], days[2])], 1)
    assert not any(isinstance(node, int) for node in layout.nodes)
    np.testing.assert_array_equal(layout.rows(days), layout.vectors)


class Data:
    """What we use of PyTorch Geometric's, which can be detached as a tensor can."""

    edge_index, num_nodes, edge_attrs = None, 34, None
    detach = Tensor.detach

    def __init__(self, **fields):
        vars(self).update(fields)


def test_the_fields_of_a_data_object():
    weighted = nx.to_numpy_array(KARATE)
    ends, weights = Tensor(weighted.nonzero()), Tensor(weighted[weighted > 0])
    for data, options, truth in [
        (Data(edge_index=ends), {}, PLAIN),
        (Data(edge_index=ends, weight=weights), {}, weighted),
        (Data(edge_index=ends, edge_weight=weights), {"weight": None}, PLAIN),
        (Data(edge_index=ends, edge_attr=weights), {"weight": "edge_attr"}, weighted),
        (Data(adj_t=Tensor(weighted)), {}, weighted),
    ]:
        np.testing.assert_array_equal(gs.as_graph(data, **options).adjacency.toarray(), truth)


def test_masks_and_wrapped_scalars_pick_nodes():
    found, mask = gs.embed(KARATE, 4), np.arange(34) % 10 == 3
    for picked in (mask, Tensor(mask), pd.Series(mask), list(map(Tensor, [3, 13, 23, 33]))):
        np.testing.assert_array_equal(found.rows(picked), found.vectors[mask])
    assert gs.compare(Tensor(mask), mask).ami == 1
    with pytest.raises(gs.InputError, match="one entry for each of the 34"):
        found.rows(mask[:5])
