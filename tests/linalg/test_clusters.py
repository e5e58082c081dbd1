"""Eigenvalues that lie close together, against dense LAPACK and closed forms."""

import networkx as nx
import numpy as np
import pytest

import graphspectral as gs
from graphspectral.linalg import eigensolver
from graphspectral.linalg.operator import Laplacian


def satellites(ties, core=None, size=5):
    """Return a core with a clique tied to node 0 by each weight."""
    graph = core or nx.complete_graph(170)
    for tie in ties:
        first = len(graph)
        graph.add_edges_from(nx.complete_graph(range(first, first + size)).edges)
        graph.add_edge(0, first, weight=tie)
    return nx.to_numpy_array(graph)


def with_enemies(weights, share, rng, among=None):
    signs = np.ones_like(weights)
    signs[:among, :among] = np.where(rng.random(signs[:among, :among].shape) < share, -1, 1)
    return weights * (np.triu(signs) + np.triu(signs, 1).T)


def exact_values(weights, kind):
    degrees = abs(weights).sum(axis=1)
    roots = np.sqrt(degrees) if kind == "symmetric" else np.ones(len(degrees))
    return np.linalg.eigvalsh((np.diag(degrees) - weights) / np.outer(roots, roots))


@pytest.mark.parametrize("seed", range(10))
def test_twenty_nearly_equal_satellites(seed):
    weights = satellites(0.01 * (1 + 1e-5 * np.arange(20)))
    value = gs.spectrum(weights, 2, rng=seed).values[1]
    assert value == pytest.approx(exact_values(weights, "symmetric")[1], rel=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_nearly_equal_satellites_with_enemies(seed):
    weights = satellites(0.01 * (1 + 1e-5 * np.arange(40)))
    weights = with_enemies(weights, 0.02, np.random.default_rng(seed))
    graph = gs.as_graph(weights, signed=True)
    values = gs.spectrum(graph, 12, kind="combinatorial", rng=seed).values
    np.testing.assert_allclose(values, exact_values(weights, "combinatorial")[:12], 1e-6)


def random_cluster(seed, width):
    rng = np.random.default_rng(seed)
    offsets = rng.random(rng.choice([6, 17, 40, 150])) ** rng.choice([0.2, 1, 3])
    core = nx.connected_watts_strogatz_graph(180, 12, 0.5, seed=seed)
    weights = satellites(rng.choice([1e-4, 1e-2, 0.5]) * (1 + width * offsets), core, 3)
    if seed % 3 == 0:
        weights = with_enemies(weights, 0.02, rng, among=180)
    return weights, int(rng.choice([2, 3, 5, 12])), rng.choice(["symmetric", "combinatorial"])


@pytest.mark.parametrize("exponent", range(-8, -1))
@pytest.mark.parametrize("seed", range(6))
def test_clusters_of_any_width(seed, exponent, monkeypatch):
    monkeypatch.setattr(eigensolver, "_MOST_DENSE_RESCUE", 0)
    weights, k, kind = random_cluster(6 * -exponent + seed, 10.0**exponent)
    exact = exact_values(weights, kind)[:k]
    operator = Laplacian(gs.as_graph(weights, signed=True).csr, normalized=kind == "symmetric")
    for method in ("filtered", "preconditioned"):
        pairs = eigensolver.lowest_eigenpairs(
            operator, k, 1e-6, np.random.default_rng(seed), method=method
        )
        np.testing.assert_allclose(pairs.values * operator.unit, exact, 1e-6, 1e-13, err_msg=method)


def test_the_rim_of_a_large_wheel():
    rim = 3 - 2 * np.cos(2 * np.pi * np.array([1, 1, 2]) / 39_999)
    values = gs.spectrum(nx.wheel_graph(40_000), 4, kind="combinatorial").values
    np.testing.assert_allclose(values, [0, *rim], 1e-6)


@pytest.mark.parametrize("across", [1, 4])
def test_a_long_thin_signed_graph(across):
    # Along a ring with one twist, an eigenvector makes an odd number of half turns.
    size = 100_000 // across**2
    ring = nx.cycle_graph(size)
    ring[0][1]["weight"] = -1
    graph = gs.as_graph(nx.cartesian_product(ring, nx.path_graph(across)), signed=True)
    exact = 4 * np.sin(np.pi * np.array([1, 1, 3, 3]) / (2 * size)) ** 2
    np.testing.assert_allclose(gs.spectrum(graph, 4, kind="combinatorial").values, exact, 1e-6)
