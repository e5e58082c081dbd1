"""Stand-ins for scikit-learn's SpectralClustering and SpectralEmbedding."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin

from graphspectral.community.communities import communities
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import indicator
from graphspectral.embedding.eigenmap import eigenmap
from graphspectral.estimators.base import GraphEstimator, dtype_of, seed_of
from graphspectral.estimators.training import TrainingRows
from graphspectral.runtime.errors import check_count


class SpectralClustering(ClusterMixin, GraphEstimator):
    """`communities` on a graph of X, with the parameters of scikit-learn's class.

    Strays get the label −1, and `partition_` is the whole result.

    Parameters
    ----------
    n_clusters : int, optional
        The number of clusters. It is chosen if left out.
    eigen_solver : str, optional
        Has no effect: the method follows from the graph.
    n_components : int, optional
        The eigenvectors of the spectral start; `n_clusters` by default.
    random_state : int or numpy.random.RandomState, optional
        The seed.
    n_init : int
        The number of k-means runs.
    gamma : float, optional
        A kernel's factor; by default 1 / the median squared distance.
    affinity : str or callable
        "nearest_neighbors", one of scikit-learn's kernels, "precomputed" or
        "precomputed_nearest_neighbors". "auto" is the first, or "rbf" if `gamma` is given.
    n_neighbors : int, optional
        The neighbours of each row, 10 by default.
    eigen_tol : float or "auto"
        Has no effect.
    assign_labels : {"kmeans", "discretize", "cluster_qr"}, optional
        How the spectral start rounds eigenvectors.
    degree : float
        That of the polynomial kernel.
    coef0 : float
        The constant in the polynomial and sigmoid kernels.
    kernel_params : dict, optional
        Arguments for a callable `affinity`.
    n_jobs : int, optional
        The number of threads; all cores by default.
    verbose : bool
        Has no effect.
    metric : str or callable
        The distance by which nearest neighbours are found.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(200, noise=0.05, random_state=0)
    >>> model = gs.estimators.SpectralClustering(2).fit(X)
    >>> gs.compare(model.predict(X + 0.01), y).ari
    1.0
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        eigen_solver: str | None = None,
        n_components: int | None = None,
        random_state: Any = 0,
        n_init: int = 4,
        gamma: float | None = None,
        affinity: Any = "auto",
        n_neighbors: int | None = None,
        eigen_tol: float | str = "auto",
        assign_labels: str | None = None,
        degree: float = 3,
        coef0: float = 1,
        kernel_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        metric: Any = "euclidean",
    ) -> None:
        self.n_clusters = n_clusters
        self.eigen_solver = eigen_solver
        self.n_components = n_components
        self.random_state = random_state
        self.n_init = n_init
        self.gamma = gamma
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.eigen_tol = eigen_tol
        self.assign_labels = assign_labels
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.n_jobs = n_jobs
        self.metric = metric
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the clusters of X.

        Parameters
        ----------
        X : matrix or graph
            A row for each point, a precomputed matrix, or a graph object.
        y : ignored
            There for pipelines.
        """
        if self.n_clusters is not None:
            check_count("n_clusters", self.n_clusters)
        graph = self._fit_graph(X, gamma=self.gamma, degree=self.degree, coef0=self.coef0)
        assign: Any = "qr" if self.assign_labels == "cluster_qr" else self.assign_labels
        start = {"assign": assign, "n_vectors": self.n_components} if self.n_clusters else {}
        self.partition_ = found = communities(
            graph,
            self.n_clusters,
            n_init=self.n_init,
            rng=seed_of(self.random_state),
            n_jobs=self.n_jobs,
            **start,
        )
        self.labels_ = np.where(found.is_stray, -1, found.labels)
        self.n_clusters_ = found.n_communities
        if self.landmarks_ is not None:
            self.labels_ = self.predict(X)
        return self

    def predict(self, X: Any) -> Array:
        """Give each row the label that its neighbours among the training rows vote for.

        Parameters
        ----------
        X : matrix
            New rows; if precomputed, their entries for the training rows.
        """
        links = self._links(X)
        found = self.partition_
        votes = indicator(np.where(found.is_stray, 0, found.labels + 1), self.n_clusters_ + 1)
        return np.asarray((links @ votes).argmax(axis=1), np.int64) - 1


class SpectralEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, GraphEstimator):
    """`eigenmap` on a graph of X, with the parameters of scikit-learn's class.

    Parameters
    ----------
    n_components : int
        The number of dimensions.
    affinity : str or callable
        "nearest_neighbors", one of scikit-learn's kernels, "precomputed" or
        "precomputed_nearest_neighbors".
    gamma : float, optional
        A kernel's factor; by default it follows the distances between neighbours.
    random_state : int or numpy.random.RandomState, optional
        The seed.
    eigen_solver : str, optional
        Has no effect: the method follows from the graph.
    eigen_tol : float or "auto"
        Each eigenvalue's relative error.
    n_neighbors : int, optional
        The neighbours of each row, 10 by default.
    n_jobs : int, optional
        The number of threads; all cores by default.
    metric : str or callable
        The distance by which nearest neighbours are found.

    Examples
    --------
    >>> X = np.linspace(0, 1, 50)[:, None]
    >>> model = gs.estimators.SpectralEmbedding(1).fit(X)
    >>> np.sign(model.transform([[0.111], [0.888]])).tolist()
    [[-1.0], [1.0]]
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        affinity: Any = "nearest_neighbors",
        gamma: float | None = None,
        random_state: Any = 0,
        eigen_solver: str | None = None,
        eigen_tol: float | str = "auto",
        n_neighbors: int | None = None,
        n_jobs: int | None = None,
        metric: Any = "euclidean",
    ) -> None:
        self.n_components = n_components
        self.affinity = affinity
        self.gamma = gamma
        self.random_state = random_state
        self.eigen_solver = eigen_solver
        self.eigen_tol = eigen_tol
        self.n_neighbors = n_neighbors
        self.n_jobs = n_jobs
        self.metric = metric

    def fit(self, X: Any, y: Any = None) -> Self:
        """Lay out the rows of X.

        Parameters
        ----------
        X : matrix or graph
            A row for each point, a precomputed matrix, or a graph object.
        y : ignored
            There for pipelines.
        """
        graph = self._fit_graph(X, gamma=self.gamma)
        tol: Any = None if self.eigen_tol in ("auto", 0) else self.eigen_tol
        rng = seed_of(self.random_state)
        layout = eigenmap(graph, self.n_components, tol=tol, rng=rng, n_jobs=self.n_jobs)
        dtype = dtype_of(X)
        self.embedding_: Array = np.array(layout, dtype)
        self._n_features_out = self.n_components
        if self.landmarks_ is not None:
            self.embedding_ = (self._links(X) @ self.embedding_).astype(dtype)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Return the layout of X.

        Parameters
        ----------
        X : matrix or graph
            A row for each point, a precomputed matrix, or a graph object.
        y : ignored
            There for pipelines.
        """
        return self.fit(X).embedding_.copy()

    def transform(self, X: Any) -> Array:
        """Place each row at the weighted mean of its neighbours among the training rows.

        Parameters
        ----------
        X : matrix
            New rows; if precomputed, their entries for the training rows.
        """
        links, landmarks = self._links(X), getattr(self, "landmarks_", None)  # version 0.1 had none
        known = self.embedding_ if landmarks is None else self.embedding_[landmarks]
        return np.asarray(links @ known, known.dtype)

    def _graph_of_matrix(self, X: Any, rows: TrainingRows, options: dict[str, Any]) -> Graph:
        if self._affinity == "rbf" and self.gamma is None:
            # A kernel as wide as the whole cloud would reach across a manifold's folds.
            reach = rows.distances(X)[:, -1]
            options = {"gamma": 2 / np.median(reach[reach > 0]) ** 2} if reach.any() else options
        return super()._graph_of_matrix(X, rows, options)

    def _other_kernel(self, X: Any, options: dict[str, Any]) -> Array:
        # In scikit-learn's class of this name, a callable takes all of X at once.
        return self.affinity(X) if callable(self.affinity) else super()._other_kernel(X, options)
