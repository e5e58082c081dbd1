import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn import datasets
from sklearn.feature_extraction.text import TfidfTransformer

import graphspectral as gs
from graphspectral.cli import main

BLOBS, BLOB_CLASSES = datasets.make_blobs(150, 3, centers=3, cluster_std=0.3, random_state=1)


def agreement(points, classes):
    return gs.compare(gs.communities(gs.knn_graph(points), len(set(classes))), classes)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "cityblock"])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("mutual", [False, True])
def test_neighbours_equal_brute_force(metric, form, mutual):
    chosen = cdist(BLOBS, BLOBS, metric).argsort(axis=1).argsort(axis=1) <= 5
    expected = ((chosen & chosen.T) if mutual else (chosen | chosen.T)) & ~np.eye(150, dtype=bool)
    graph = gs.knn_graph(form(BLOBS), 5, weights="binary", metric=metric, mutual=mutual)
    np.testing.assert_array_equal(graph.adjacency.toarray(), expected)


@pytest.mark.parametrize(
    "build", [gs.knn_graph, lambda X: gs.knn_graph(X, weights="heat"), gs.kernel_graph]
)
@pytest.mark.parametrize("scale", [1000, 1e-9])
def test_the_scale_of_the_data_is_irrelevant(build, scale):
    np.testing.assert_allclose(
        build(BLOBS * scale).adjacency.toarray(), build(BLOBS).adjacency.toarray(), 1e-6
    )


def test_many_copies_of_each_point():
    assert agreement(np.repeat(BLOBS, 25, axis=0), np.repeat(BLOB_CLASSES, 25)).ari == 1
    assert gs.knn_graph(np.zeros((5, 2))).components.sizes.tolist() == [5]


def test_kernels_and_radius_follow_their_formulas():
    products, hollow = BLOBS @ BLOBS.T, 1 - np.eye(150)
    squares = cdist(BLOBS, BLOBS, "sqeuclidean")
    for graph, expected in [
        (gs.kernel_graph(BLOBS), np.exp(-squares / np.median(pdist(BLOBS, "sqeuclidean")))),
        (
            gs.kernel_graph(BLOBS, "polynomial", gamma=0.1, degree=3, coef0=2),
            (0.1 * products + 2) ** 3,
        ),
        (gs.kernel_graph(BLOBS, "sigmoid", gamma=0.1, coef0=0), np.tanh(0.1 * products)),
        (gs.kernel_graph(BLOBS, "cosine"), 1 - cdist(BLOBS, BLOBS, "cosine")),
        (gs.radius_graph(BLOBS, 0.5), squares <= 0.25),
    ]:
        np.testing.assert_allclose(
            graph.adjacency.toarray(), np.maximum(expected, 0) * hollow, atol=1e-9
        )


def test_refusals():
    with pytest.raises(gs.InputError, match="use knn_graph"):
        gs.kernel_graph(np.ones((2_000_000, 1)))
    with pytest.raises(gs.InputError, match="NaN"):
        gs.knn_graph([[1.0], [np.nan]])


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: datasets.make_circles(500, factor=0.5, noise=0.05, random_state=seed),
        lambda seed: datasets.make_moons(500, noise=0.08, random_state=seed),
    ],
)
def test_circles_and_moons(make):
    assert np.median([agreement(*make(seed)).ari for seed in range(10)]) >= 0.99


@pytest.mark.parametrize("seed", range(5))
def test_a_swiss_roll_unrolls(seed):
    points, position = datasets.make_swiss_roll(1500, noise=0.1, random_state=seed)
    assert abs(spearmanr(gs.eigenmap(gs.knn_graph(points)).vectors[:, 0], position)[0]) >= 0.99


def test_gaussian_groups_in_many_dimensions():
    classes = np.arange(200) // 50
    noise = np.random.default_rng(0).standard_normal((200, 5000))
    assert agreement(noise + np.array([1, -1, 0, 0.5])[classes, None], classes).ari == 1


def test_digits():
    assert agreement(*datasets.load_digits(return_X_y=True)).ami >= 0.87


def test_documents_cluster_by_topic():
    rng, topics = np.random.default_rng(0), np.arange(300) % 5
    words = 0.3 * rng.dirichlet(np.full(2000, 0.05), 5) + 0.7 * rng.dirichlet(np.ones(2000))
    counts = sp.csr_array(rng.multinomial(80, words[topics]))
    assert agreement(TfidfTransformer().fit_transform(counts), topics).ami > 0.98


def test_a_noisy_image_is_cut_along_its_edges():
    y, x = np.mgrid[:60, :80]
    regions = np.where((x - 25) ** 2 + (y - 30) ** 2 < 300, 2, x > 55)
    image = np.eye(3)[regions] + np.random.default_rng(0).normal(0, 0.1, (60, 80, 3))
    assert gs.compare(gs.partition(gs.image_graph(image), 3), regions.ravel()).ari > 0.99


def test_approximate_neighbours_are_nearly_exact():
    exact, rough = (gs.knn_graph(BLOBS, weights="binary", approximate=a) for a in (False, True))
    assert abs(exact.adjacency - rough.adjacency).sum() < 0.02 * exact.adjacency.sum()


@pytest.mark.parametrize(
    "options", [{}, {"sep": ";", "decimal": ","}, {"header": False, "sep": "\t"}]
)
def test_vectors_on_the_command_line(options, tmp_path):
    names = [f"point {i}" for i in range(150)]
    pd.DataFrame(BLOBS, names, list("xyz")).to_csv(tmp_path / "in.csv", **options)
    assert (
        main(
            [
                "communities",
                str(tmp_path / "in.csv"),
                "--vectors",
                "-k",
                "3",
                "-o",
                str(tmp_path / "out.csv"),
            ]
        )
        == 0
    )
    found = pd.read_csv(tmp_path / "out.csv", index_col="node")
    assert gs.compare(found, dict(zip(names, BLOB_CLASSES, strict=True))).ari == 1


def test_a_radius_graph_does_not_depend_on_the_origin():
    points = np.random.default_rng(0).random((60, 20))
    near, far = gs.radius_graph(points, 1.5), gs.radius_graph(points + 1e9, 1.5)
    assert near.n_edges > 0 == (near.adjacency != far.adjacency).nnz


def test_neighbours_that_an_approximate_search_misses_are_no_edges(monkeypatch):
    class Index:
        def __init__(self, *_, **__):
            indices = np.array([[0, 1, -1], [1, 0, -1], [2, 3, -1], [3, 2, -1]])
            self.neighbor_graph = indices, np.tile([0, 0.5, 1.0], (4, 1))

    monkeypatch.setitem(sys.modules, "pynndescent", SimpleNamespace(NNDescent=Index))
    graph = gs.knn_graph(np.eye(4), 2, metric="jaccard", approximate=True)
    assert sorted(graph.to_networkx().edges) == [(0, 1), (2, 3)]
