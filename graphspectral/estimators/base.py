"""What the estimators share: making a graph of X."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import kernel_metrics, pairwise_kernels
from sklearn.utils.validation import check_is_fitted, validate_data

from graphspectral.builders.neighbours import refusing_bad_input
from graphspectral.builders.vectors import N_NEIGHBORS, kernel_graph, knn_graph, usual_gamma
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.estimators.training import PRECOMPUTED, TrainingRows
from graphspectral.io.convert import as_graph, is_instance
from graphspectral.runtime.errors import InputError, check_choice
from graphspectral.runtime.memory import check_fits
from graphspectral.runtime.seeds import generator_of

_SPARSE = "nearest_neighbors", *PRECOMPUTED
_MOST_KERNEL_ROWS, _N_LANDMARKS = 10_000, 2000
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


def dtype_of(X: Any) -> type:
    """Return the precision of results for this input."""
    return np.float32 if getattr(X, "dtype", None) == np.float32 else np.float64


def warn_of_distances(matrix: Any) -> None:
    """Warn if a sample of a full matrix has a zero diagonal and obeys the triangle inequality."""
    rows = np.arange(0, matrix.shape[0], 1 + matrix.shape[0] // 40)
    if sp.issparse(matrix) or matrix.shape[0] != matrix.shape[1] or len(rows) < 4:
        return
    sample = np.asarray(matrix)[np.ix_(rows, rows)]
    others = sample[~np.eye(len(rows), dtype=bool)]
    # Entries within a factor of two of each other obey it, whatever they mean.
    if sample.diagonal().any() or np.mean(others > 0) < 0.9 or others.max() <= 2 * others.min():
        return
    sample = np.sqrt(abs(sample))  # the roots of distances obey it too, and those of their squares
    if (sample[:, None] <= (1 + 1e-6) * (sample[:, :, None] + sample)).all():
        warnings.warn(
            "this matrix looks like distances, but it is taken as affinities, where larger means "
            "closer; pass np.exp(-(D / np.median(D)) ** 2), or use "
            "affinity='precomputed_nearest_neighbors'",
            stacklevel=2,
        )


class GraphEstimator(BaseEstimator):
    """An estimator whose X is vectors, a precomputed affinity matrix, or a graph object."""

    affinity: Any
    n_neighbors: int | None
    n_jobs: int | None
    gamma: float | None
    random_state: Any
    metric: Any = "euclidean"  # for the models that version 0.1 pickled
    landmarks_: Array | None

    @property
    def _affinity(self) -> Any:
        if not (isinstance(self.affinity, str) and self.affinity == "auto"):
            return self.affinity
        return "nearest_neighbors" if self.gamma is None else "rbf"

    def _fit_graph(self, X: Any, **kernel_options: Any) -> Graph:
        """Return the graph of X, or of its `landmarks_` if a kernel on all would be too large."""
        self.landmarks_ = None
        self._training: TrainingRows | None = None
        if isinstance(X, Graph) or any(is_instance(X, m, "Graph") for m in ("networkx", "igraph")):
            graph = as_graph(X)
            self.affinity_matrix_ = graph.adjacency
        elif {"source", "target"} <= {str(name).lower() for name in getattr(X, "columns", ())}:
            raise InputError("pass gs.as_graph(X) if X has a row an edge, or else X.to_numpy()")
        else:
            dtype = dtype_of(X)
            X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, ensure_min_samples=2)
            count, is_kernel = self.n_neighbors or N_NEIGHBORS, self._affinity not in _SPARSE
            if self.gamma is not None and not is_kernel:
                warnings.warn(f"gamma has no effect with affinity={self._affinity!r}", stacklevel=3)
            metric = self.metric if self._affinity == "nearest_neighbors" else "euclidean"
            if metric != self.metric:
                warnings.warn(
                    f"metric has no effect with affinity={self._affinity!r}", stacklevel=3
                )
            if is_kernel and X.shape[0] > _MOST_KERNEL_ROWS:
                rng = generator_of(seed_of(self.random_state))
                self.landmarks_ = np.sort(rng.choice(X.shape[0], _N_LANDMARKS, replace=False))
                X = X[self.landmarks_]
            self._training = TrainingRows(X.copy(), self._affinity, count, self.n_jobs, metric)
            graph = self._graph_of_matrix(X, self._training, kernel_options)
            matrix = X if self._affinity == "precomputed" else graph.adjacency
            if is_kernel:
                matrix = matrix.toarray()
                np.fill_diagonal(matrix, 1)
            self.affinity_matrix_ = matrix.astype(dtype, copy=False)
        return graph

    def _graph_of_matrix(self, X: Any, rows: TrainingRows, options: dict[str, Any]) -> Graph:
        if self._affinity == "nearest_neighbors":
            return knn_graph(X, rows.n_neighbors, metric=self.metric, n_jobs=self.n_jobs)
        if self._affinity == "precomputed":
            warn_of_distances(X)
            return as_graph(X)
        if self._affinity == "precomputed_nearest_neighbors":
            return replace(as_graph(rows.search.kneighbors_graph(X)), from_vectors=True)
        if self._affinity in _KERNELS:
            kernel: Any = _KERNELS[self._affinity]
            return kernel_graph(X, kernel, **options)
        if not callable(self._affinity):
            known = ["auto", *_SPARSE, *kernel_metrics()]
            check_choice("affinity", self._affinity, known)
        check_fits(48 * X.shape[0] ** 2, "this kernel", "use affinity='nearest_neighbors'")
        graph = as_graph(np.maximum(self._other_kernel(X, options), 0))
        if not graph.n_edges:
            raise InputError(f"affinity={self._affinity!r} is positive for no pair of rows")
        return replace(graph, from_vectors=True)

    def _other_kernel(self, X: Any, options: dict[str, Any]) -> Array:
        if callable(self._affinity):
            options = getattr(self, "kernel_params", None) or {}
        options = {name: value for name, value in options.items() if value is not None}
        X = X.toarray() if sp.issparse(X) and "chi2" in str(self._affinity) else X
        with refusing_bad_input():
            if self._affinity in ("chi2", "laplacian") and "gamma" not in options:
                options["gamma"] = usual_gamma(X, self._affinity)
            return np.asarray(
                pairwise_kernels(X, metric=self._affinity, filter_params=True, **options)
            )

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
