"""What the estimators share: making a graph of X, and finding the neighbours of new points."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import check_is_fitted, validate_data

from graphspectral.core.arrays import Array
from graphspectral.core.errors import InputError
from graphspectral.core.graph import Graph
from graphspectral.core.memory import check_fits
from graphspectral.cuts.scores import share
from graphspectral.io.convert import as_graph, is_instance
from graphspectral.io.vectors import N_NEIGHBORS, distinct_rows, kernel_graph, knn_graph

_PRECOMPUTED = ("precomputed", "precomputed_nearest_neighbors")
_KERNELS = {
    "rbf": "rbf",
    "poly": "polynomial",
    "polynomial": "polynomial",
    "sigmoid": "sigmoid",
    "cosine": "cosine",
}


def seed_of(random_state: Any) -> Any:
    """Return what `rng` takes, for anything that scikit-learn's `random_state` may be."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return random_state


class GraphEstimator(BaseEstimator):
    """An estimator whose X is vectors, a precomputed affinity matrix, or a graph object."""

    affinity: Any
    n_neighbors: int | None
    n_jobs: int | None

    def _fit_graph(self, X: Any, **kernel_options: Any) -> Graph:
        self._points: Any = None
        if isinstance(X, Graph) or any(is_instance(X, m, "Graph") for m in ("networkx", "igraph")):
            graph = as_graph(X)
        else:
            X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, ensure_min_samples=2)
            graph = self._graph_of_matrix(X, kernel_options)
            self._points = X.copy()
        self.affinity_matrix_ = graph.adjacency
        return graph

    def _graph_of_matrix(self, X: Any, options: dict[str, Any]) -> Graph:
        if self.affinity == "nearest_neighbors":
            return knn_graph(X, self.n_neighbors or N_NEIGHBORS, n_jobs=self.n_jobs)
        if self.affinity == "precomputed":
            return as_graph(X)
        if self.affinity == "precomputed_nearest_neighbors":
            return as_graph(self._search(X).kneighbors_graph(X))
        if self.affinity in _KERNELS:
            kernel: Any = _KERNELS[self.affinity]
            return kernel_graph(X, kernel, **options)
        check_fits(48 * X.shape[0] ** 2, "this kernel", "use affinity='nearest_neighbors'")
        return as_graph(np.maximum(self._other_kernel(X, options), 0))

    def _other_kernel(self, X: Any, options: dict[str, Any]) -> Array:
        if callable(self.affinity):
            options = getattr(self, "kernel_params", None) or {}
        return np.asarray(pairwise_kernels(X, metric=self.affinity, filter_params=True, **options))

    def _search(self, points: Any) -> NearestNeighbors:
        count = min(self.n_neighbors or N_NEIGHBORS, points.shape[0])
        metric = "precomputed" if self.affinity in _PRECOMPUTED else "euclidean"
        metric = "cosine" if self.affinity == "cosine" else metric
        return NearestNeighbors(n_neighbors=count, metric=metric, n_jobs=self.n_jobs).fit(points)

    def _links(self, X: Any) -> sp.csr_array:
        """Return weights from new rows to the training rows, which add up to 1 in each row.

        A row that equals a training row has all its weight there.
        """
        check_is_fitted(self)
        if self._points is None:
            raise InputError("this was fitted on a graph; place new nodes with `with_nodes`")
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        twins = _equal_rows(X, self._points)
        if self.affinity == "precomputed":
            links = sp.csr_array(X)
        else:
            distances, indices = self._search(self._points).kneighbors(X)
            scales = distances.mean(axis=1, keepdims=True)
            weights = np.exp(-2 * (distances / np.where(scales > 0, scales, 1)) ** 2)
            steps = np.arange(X.shape[0] + 1) * indices.shape[1]
            links = sp.csr_array(
                (weights.ravel(), indices.ravel(), steps), (X.shape[0], self._points.shape[0])
            )
        totals, known = links.sum(axis=1), np.flatnonzero(twins >= 0)
        scales = share(twins < 0, totals)
        exact = sp.csr_array((np.ones(len(known)), (known, twins[known])), links.shape)
        return sp.diags_array(scales) @ links + exact

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.affinity in _PRECOMPUTED
        return tags


def _equal_rows(new: Any, old: Any) -> Array:
    """Return, for each new row, the first old row that equals it, or -1."""
    stack = (
        sp.vstack([sp.csr_array(old), sp.csr_array(new)], "csr")
        if sp.issparse(new) or sp.issparse(old)
        else np.vstack([old, new])
    )
    firsts, owners = distinct_rows(stack)
    twins = firsts[owners[old.shape[0] :]]
    return np.where(twins < old.shape[0], twins, -1)
