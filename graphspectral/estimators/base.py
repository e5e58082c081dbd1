"""What the estimators share: making a graph of X."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import kernel_metrics, pairwise_kernels
from sklearn.utils.validation import check_is_fitted, validate_data

from graphspectral.builders.vectors import N_NEIGHBORS, kernel_graph, knn_graph
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.estimators.training import PRECOMPUTED, TrainingRows
from graphspectral.io.convert import as_graph, is_instance
from graphspectral.runtime.errors import InputError, check_choice
from graphspectral.runtime.memory import check_fits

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
        self._training: TrainingRows | None = None
        if isinstance(X, Graph) or any(is_instance(X, m, "Graph") for m in ("networkx", "igraph")):
            graph = as_graph(X)
        elif {"source", "target"} <= {str(name).lower() for name in getattr(X, "columns", ())}:
            raise InputError("pass gs.as_graph(X) if X has a row an edge, or else X.to_numpy()")
        else:
            X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, ensure_min_samples=2)
            count = self.n_neighbors or N_NEIGHBORS
            self._training = TrainingRows(X.copy(), self.affinity, count, self.n_jobs)
            graph = self._graph_of_matrix(X, self._training, kernel_options)
        self.affinity_matrix_ = graph.adjacency
        return graph

    def _graph_of_matrix(self, X: Any, rows: TrainingRows, options: dict[str, Any]) -> Graph:
        if self.affinity == "nearest_neighbors":
            return knn_graph(X, rows.n_neighbors, n_jobs=self.n_jobs)
        if self.affinity == "precomputed":
            return as_graph(X)
        if self.affinity == "precomputed_nearest_neighbors":
            return replace(as_graph(rows.search.kneighbors_graph(X)), from_vectors=True)
        if self.affinity in _KERNELS:
            kernel: Any = _KERNELS[self.affinity]
            return kernel_graph(X, kernel, **options)
        if not callable(self.affinity):
            known = ["nearest_neighbors", *PRECOMPUTED, *kernel_metrics()]
            check_choice("affinity", self.affinity, known)
        check_fits(48 * X.shape[0] ** 2, "this kernel", "use affinity='nearest_neighbors'")
        return replace(as_graph(np.maximum(self._other_kernel(X, options), 0)), from_vectors=True)

    def _other_kernel(self, X: Any, options: dict[str, Any]) -> Array:
        if callable(self.affinity):
            options = getattr(self, "kernel_params", None) or {}
        options = {name: value for name, value in options.items() if value is not None}
        return np.asarray(pairwise_kernels(X, metric=self.affinity, filter_params=True, **options))

    def _links(self, X: Any) -> sp.csr_array:
        """Return weights from new rows to the training rows, which add up to 1 in each row."""
        check_is_fitted(self)
        if self._training is None:
            raise InputError(
                "this was fitted on a graph; to place new nodes, call with_nodes on the result of "
                "gs.communities or gs.eigenmap"
            )
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return self._training.links(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.affinity in PRECOMPUTED
        return tags
