import io

import numpy as np
import pytest
import scipy.sparse as sp

import graphspectral as gs
from tests.families import accuracy, block_model


def planted_camps(k, size=300):
    edges, camps = block_model(np.where(np.eye(k), 10, 10 / (k - 1)), size)
    edges = sp.triu(edges, format="coo")
    is_flipped = np.random.default_rng(1).random(edges.nnz) < 0.15
    edges.data = np.where((camps[edges.row] == camps[edges.col]) != is_flipped, 1.0, -1.0)
    return gs.as_graph(edges, signed=True), camps


@pytest.mark.parametrize("k", [2, 5])
@pytest.mark.parametrize("given", [True, False])
def test_planted_camps(k, given):
    graph, camps = planted_camps(k)
    found = gs.communities(graph, k if given else None)
    assert gs.compare(found, camps).ami > 0.9
    assert found.frustration == pytest.approx(0.15, abs=0.02)
    assert accuracy(gs.embed(graph, 8), camps) > 0.93


def test_two_camps_of_six():
    sides = np.repeat([1, -1], 6)
    with pytest.raises(gs.InputError, match=r"from 0 to 6 has the negative weight.*signed=True"):
        gs.communities(np.outer(sides, sides), 2)
    graph = gs.as_graph(np.outer(sides, sides), signed=True)
    for found in (gs.communities(graph, 2), gs.communities(graph)):
        assert (list(found), found.frustration) == ([set(range(6)), set(range(6, 12))], 0)
        assert "frustration 0.000" in repr(found)
    for call in (
        gs.fiedler,
        gs.eigenmap,
        gs.hierarchy,
        lambda g: gs.partition(g, 2),
        lambda g: gs.modularity(g, sides),
    ):
        with pytest.raises(gs.InputError, match="signed graph"):
            call(graph)


@pytest.mark.parametrize("kind", ["symmetric", "combinatorial"])
def test_the_signed_spectrum_equals_lapack(kind):
    balanced, triangle = np.array([[0, -2, 1], [-2, 0, -3], [1, -3, 0]]), np.eye(3) - 1
    matrix = sp.block_diag([planted_camps(2)[0].adjacency, balanced, triangle]).toarray()
    degrees = abs(matrix).sum(axis=1)
    expected = (np.diag(degrees) - matrix) / np.sqrt(
        np.outer(degrees, degrees) if kind == "symmetric" else 1
    )
    graph = gs.as_graph(matrix, signed=True)
    np.testing.assert_allclose(gs.laplacian(graph, kind).toarray(), expected, atol=1e-14)
    found = gs.spectrum(graph, 8, kind=kind)
    assert found.values[0] == 0
    np.testing.assert_allclose(found.values[1:], np.linalg.eigvalsh(expected)[1:8], rtol=1e-6)
    assert abs(expected @ found.vectors - found.vectors * found.values).max() < 1e-3


def test_signed_files():
    graph = gs.read(io.StringIO("from,to,sign\na,b,1\nb,c,-1\nc,d,1\nc,d,-1\n"), signed=True)
    assert (graph.adjacency.data.tolist(), graph.degrees.tolist()) == ([1, 1, -1, -1], [1, 2, 1, 0])
