import inspect

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
import sklearn.cluster
import sklearn.manifold
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import graphspectral as gs
from graphspectral.estimators import NodeEmbedding, SpectralClustering, SpectralEmbedding

BLOBS, BLOB_CLASSES = datasets.make_blobs(150, 3, centers=3, cluster_std=0.3, random_state=1)


@pytest.mark.parametrize(
    "model", [SpectralClustering(), SpectralClustering(3), SpectralEmbedding()], ids=repr
)
def test_scikit_learns_own_checks(model):
    results = check_estimator(model, on_skip=None, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_scikit_learns_parameters_are_accepted():
    pairs = (SpectralClustering, sklearn.cluster), (SpectralEmbedding, sklearn.manifold)
    for ours, module in pairs:
        theirs = inspect.signature(getattr(module, ours.__name__))
        assert list(inspect.signature(ours).parameters) == [*theirs.parameters, "metric"]


@pytest.mark.parametrize("affinity", ["nearest_neighbors", "rbf", "laplacian", "precomputed"])
def test_training_points_keep_their_rows_and_new_ones_follow(affinity):
    old, new = BLOBS, BLOBS + 0.01
    if affinity == "precomputed":
        old, new = (np.exp(-cdist(points, BLOBS)) for points in (old, new))
    model = SpectralClustering(3, affinity=affinity).fit(old)
    assert gs.compare(model.labels_, BLOB_CLASSES).ari == 1
    np.testing.assert_array_equal(model.predict(new), model.labels_)
    model = SpectralEmbedding(affinity=affinity).fit(old)
    np.testing.assert_array_equal(model.transform(old[::-1]), model.embedding_[::-1])


@pytest.mark.parametrize("fitted", [np.array, sp.csr_array])
@pytest.mark.parametrize("asked", [np.array, sp.csr_array])
def test_a_training_row_is_known_in_either_format(fitted, asked):
    points = np.random.default_rng(0).poisson(1, (80, 12)).astype(float)
    model = gs.estimators.SpectralEmbedding().fit(fitted(points))
    assert np.array_equal(model.transform(asked(points)), model.embedding_)


def test_graph_objects_and_strays():
    graph = nx.barbell_graph(10, 0)
    graph.add_node(20)
    assert SpectralClustering(2).fit_predict(graph).tolist() == [0] * 10 + [1] * 10 + [-1]


def test_pipelines_and_searches():
    graph = gs.planted_partition(600, 3, mixing=0.2)
    model = make_pipeline(NodeEmbedding(graph), LogisticRegression())
    search = GridSearchCV(model, {"nodeembedding__dim": [1, 8]}, cv=2)
    search.fit(list(graph.nodes), graph.attributes["block"])
    assert search.best_params_ == {"nodeembedding__dim": 8}
    model = make_pipeline(StandardScaler(), SpectralClustering())
    search = GridSearchCV(
        model, {"spectralclustering__n_clusters": [2, 3]}, scoring="adjusted_rand_score"
    )
    assert search.fit(BLOBS, BLOB_CLASSES).best_score_ == 1


@pytest.mark.parametrize("metric", ["seuclidean", "mahalanobis"])
def test_metrics_that_need_the_spread_of_the_columns(metric):
    X = np.random.default_rng(0).standard_normal((400, 3)) @ [[1e-4, 0, 5], [0, 1, 9], [0, 0, 1e3]]
    distances = squareform(pdist(X, metric))
    chosen = (distances > 0) & (distances <= np.sort(distances)[:, [4]])
    graph = gs.knn_graph(X, 4, weights="binary", metric=metric)
    np.testing.assert_array_equal(graph.adjacency.toarray(), chosen | chosen.T)
    assert gs.radius_graph(X, 1, metric=metric).n_edges == np.sum(pdist(X, metric) <= 1)
    model = gs.estimators.SpectralClustering(2, metric=metric).fit(X)
    assert np.mean(model.predict(X * 1.001) == model.labels_) > 0.9


@pytest.mark.parametrize("affinity", ["chi2", "laplacian"])
def test_a_kernels_width_follows_the_scale_of_the_data(affinity):
    X = np.random.default_rng(0).random((40, 3))
    small, large = (
        gs.estimators.SpectralClustering(2, affinity=affinity).fit(rows).affinity_matrix_
        for rows in (X, 1e4 * X)
    )
    np.testing.assert_allclose(large, small)
    assert np.median(small[np.triu_indices(40, 1)]) == pytest.approx(1 / np.e, rel=1e-3)
