"""How many clusters a graph from vectors has."""

import numpy as np
import pytest
from sklearn import datasets

import graphspectral as gs
from graphspectral.estimators import SpectralClustering


def with_small_cluster(n, seed, **shape):
    return datasets.make_blobs([n - 3 * n // 100, 3 * n // 100], random_state=seed, **shape)


SHAPES = {
    "blobs": lambda n, seed: datasets.make_blobs(
        n, centers=[[0, 0], [8, 0], [4, 7]], random_state=seed
    ),
    "moons": lambda n, seed: datasets.make_moons(n, noise=0.05, random_state=seed),
    "circles": lambda n, seed: datasets.make_circles(n, noise=0.05, factor=0.5, random_state=seed),
    "small in 2-D": lambda n, seed: with_small_cluster(n, seed, centers=[[0, 0], [9, 0]]),
    "small in 10-D": lambda n, seed: with_small_cluster(n, seed, n_features=10),
    "Gaussian": lambda n, seed: datasets.make_blobs([n], random_state=seed),
    "Gaussian in 10-D": lambda n, seed: datasets.make_blobs([n], 10, random_state=seed),
    "roll": lambda n, seed: (datasets.make_swiss_roll(n, random_state=seed)[0], np.zeros(n, int)),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("n", "seed"), [(300, 0), (300, 1), (1000, 2), (3000, 3), (10_000, 4)])
def test_textbook_shapes(shape, n, seed):
    points, classes = SHAPES[shape](n, seed)
    model = SpectralClustering().fit(points)
    assert model.n_clusters_ == classes.max() + 1
    assert gs.compare(model.labels_, classes).ari > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_the_digits(seed):
    points, digits = datasets.load_digits(return_X_y=True)
    assert gs.compare(SpectralClustering(random_state=seed).fit_predict(points), digits).ari > 0.8


@pytest.mark.parametrize("shape", [{"n_features": 10}, {"centers": [[0, 0], [7, 0]]}])
@pytest.mark.parametrize("seed", range(4))
def test_a_small_blob_is_not_given_up_to_halve_a_large_one(shape, seed):
    points, classes = datasets.make_blobs([1000, 40], random_state=seed, **shape)
    assert gs.compare(SpectralClustering(2).fit_predict(points), classes).ari > 0.9


def test_a_dense_kernel_is_thinned_to_its_neighbours():
    points, classes = SHAPES["blobs"](400, 0)
    assert gs.compare(gs.communities(gs.kernel_graph(points)), classes).ari > 0.95


def test_a_stored_graph_is_still_one_of_vectors(tmp_path):
    gs.save(gs.knn_graph(SHAPES["Gaussian"](500, 0)[0]), tmp_path / "cloud.npz")
    assert gs.communities(gs.load(tmp_path / "cloud.npz").largest_component()).n_communities == 1


def test_giving_the_number_that_would_be_chosen_changes_nothing():
    points, truth = SHAPES["moons"](500, 0)
    labels = SpectralClustering(2, affinity="rbf").fit_predict(points)
    assert gs.compare(labels, truth).ari == 1


def test_a_kernel_of_scikit_learn_keeps_its_own_default_gamma():
    points = np.repeat([[9.0, 1], [1, 9]], 15, 0) + np.random.default_rng(0).random((30, 2))
    assert SpectralClustering(2, affinity="chi2").fit_predict(points).sum() == 15


@pytest.mark.parametrize("n_copies", [11, 100])
def test_many_copies_of_a_few_points_are_that_many_clusters(n_copies):
    points = np.repeat([[0, 0], [10, 0], [0, 10.0]], n_copies, 0)
    assert (
        gs.compare(SpectralClustering().fit_predict(points), np.repeat(range(3), n_copies)).ari == 1
    )
