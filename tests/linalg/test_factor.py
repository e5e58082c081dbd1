"""Cholesky factors, against dense linear algebra."""

import networkx as nx
import numpy as np
import pytest

import graphspectral as gs
from graphspectral.linalg.factor import Factor
from graphspectral.linalg.operator import Laplacian
from tests.families import weighted


def factored(graph, enemies=0.0):
    rng = np.random.default_rng(0)
    for *_, data in graph.edges(data=True):
        data["weight"] = data.get("weight", 1) * (-1 if rng.random() < enemies else 1)
    operator = Laplacian(gs.as_graph(graph, signed=True).csr)
    factor = Factor(operator, 0 if enemies else 1e-19, 0)
    factor.finish()
    block = operator.start_block(16, float, None, rng)
    operator.remove_null(block)
    return operator, factor, block


@pytest.mark.parametrize("enemies", [0, 0.3])
@pytest.mark.parametrize(
    "graph", [nx.circular_ladder_graph(100), nx.wheel_graph(100), nx.grid_2d_graph(20, 20)]
)
def test_an_exact_factor_inverts(graph, enemies):
    operator, factor, block = factored(weighted(graph.copy(), 0, 2), enemies)
    roots = np.sqrt(operator.metric)[:, None]
    exact = np.linalg.pinv(operator.dense(), 1e-12, hermitian=True) @ (roots * block) / roots
    assert factor.is_exact
    np.testing.assert_allclose(factor.solve(block), exact, atol=1e-8)
    np.testing.assert_allclose(factor.energies(block), operator.metric @ (block * exact), atol=1e-8)


@pytest.mark.parametrize("enemies", [0, 0.3])
def test_a_sampled_factor_is_near_the_matrix(enemies):
    operator, factor, block = factored(nx.random_regular_graph(12, 2000, 0), enemies)
    image = operator.new_block(16, float)
    operator.apply(block, image)
    assert not factor.is_exact
    assert (operator.norms(factor.solve(image) - block) < 0.3).all()


@pytest.mark.parametrize(
    "graph",
    [nx.grid_graph([25] * 3), weighted(nx.grid_2d_graph(30, 30), 0, 12)],
    ids=["much fill", "digits at risk"],
)
def test_an_exact_factor_is_declined(graph):
    assert not Factor(Laplacian(gs.as_graph(graph).csr), 1e-19, 0).is_exact


def test_fill_stays_small_on_an_expander():
    graph = gs.planted_partition(20_000, 1).largest_component()
    factor = Factor(Laplacian(graph.csr), 1e-9, 0)
    factor.finish()
    assert factor.n_entries < 10 * graph.n_edges  # an exact factor has 400 times as many
