"""What a user of scikit-learn's spectral module expects after changing the import."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from scipy.stats import spearmanr
from sklearn import manifold
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_swiss_roll
from sklearn.metrics import pairwise_distances
from sklearn.metrics.pairwise import rbf_kernel

import graphspectral as gs
from graphspectral.estimators import (
    NodeEmbedding,
    SpectralClustering,
    SpectralEmbedding,
    base,
    spectral_clustering,
    spectral_embedding,
)

X, Y = make_blobs(200, centers=[[2, 9], [9, 2]], cluster_std=0.5, random_state=0)


def test_gamma_alone_asks_for_the_kernel():
    matrix = SpectralClustering(2, gamma=0.1).fit(X).affinity_matrix_
    np.testing.assert_allclose(matrix, rbf_kernel(X, gamma=0.1))
    with pytest.warns(UserWarning, match="gamma has no effect"):
        SpectralEmbedding(gamma=0.1).fit(X)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_chi2(form):
    assert gs.compare(SpectralClustering(2, affinity="chi2").fit_predict(form(X)), Y).ari == 1


def test_a_metric_serves_fitting_and_prediction():
    rays = X * 10 ** np.random.default_rng(0).uniform(-3, 3, (200, 1))
    model = SpectralClustering(2, metric="cosine").fit(rays)
    assert gs.compare(model.labels_, Y).ari == gs.compare(model.predict(7 * X), Y).ari == 1


def test_the_default_kernel_unrolls_a_swiss_roll():
    points, along = make_swiss_roll(1000, random_state=0)
    layout = SpectralEmbedding(1, affinity="rbf").fit_transform(points)
    assert abs(spearmanr(layout[:, 0], along).statistic) > 0.98


def test_a_clone_keeps_its_output_and_shares_its_graph():
    model = NodeEmbedding(nx.karate_club_graph(), 2).set_output(transform="pandas")
    assert clone(model).graph is model.graph
    assert clone(model).fit_transform([0, 1]).columns.tolist()[0] == "nodeembedding0"


@pytest.mark.parametrize("options", [{}, {"norm_laplacian": False, "drop_first": False}])
def test_the_function_gives_scikit_learns_vectors(options):
    weights = rbf_kernel(X[:60], gamma=0.05)
    theirs = manifold.spectral_embedding(weights, n_components=3, random_state=0, **options)
    np.testing.assert_allclose(
        spectral_embedding(weights, n_components=3, **options), theirs, atol=1e-6
    )


@pytest.mark.filterwarnings("error")
def test_distances_for_affinities_get_a_warning():
    with pytest.warns(UserWarning, match="looks like distances"):
        spectral_clustering(pairwise_distances(X), n_clusters=2)
    labels = spectral_clustering(rbf_kernel(X) - np.eye(200), n_clusters=2)
    assert gs.compare(labels, Y).ari == 1


def test_a_large_kernel_goes_through_landmarks(monkeypatch):
    monkeypatch.setattr(base, "_MOST_KERNEL_ROWS", 100)
    monkeypatch.setattr(base, "_N_LANDMARKS", 50)
    model = SpectralClustering(2, affinity="rbf").fit(X)
    assert model.affinity_matrix_.shape == (50, 50)
    assert gs.compare(model.labels_, Y).ari == 1
    layout = SpectralEmbedding(1, affinity="rbf", gamma=0.1).fit(X)
    assert gs.compare(layout.embedding_[:, 0] > 0, Y).ari == 1
    np.testing.assert_allclose(layout.transform(X), layout.embedding_)


def test_a_kernel_ignores_the_metric_also_for_new_rows():
    X = np.random.default_rng(0).standard_normal((300, 2)) + 8 * np.eye(3, 2)[np.arange(300) % 3]
    with pytest.warns(UserWarning, match="metric has no effect"):
        model = gs.estimators.SpectralClustering(3, gamma=1, metric="cosine").fit(X)
    np.testing.assert_array_equal(model.predict(X + 1e-6), model.labels_)
