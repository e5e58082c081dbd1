"""Linking new rows to those that an estimator was fitted on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.neighbors import NearestNeighbors

from graphspectral.builders.neighbours import whitened
from graphspectral.builders.vectors import row_keys
from graphspectral.scores.totals import share

PRECOMPUTED = ("precomputed", "precomputed_nearest_neighbors")


@dataclass(eq=False)
class TrainingRows:
    """The rows, with indexes that are built when a first new row comes."""

    points: Any
    affinity: Any
    n_neighbors: int
    n_jobs: int | None
    metric: Any = "euclidean"

    @cached_property
    def search(self) -> NearestNeighbors:
        """The index of neighbours."""
        metric = whitened(self.points[:0], self.metric, self.points)[1]
        metric = "cosine" if self.affinity == "cosine" else metric
        metric = "precomputed" if self.affinity in PRECOMPUTED else metric
        count = min(self.n_neighbors, self.points.shape[0])
        search = NearestNeighbors(n_neighbors=count, metric=metric, n_jobs=self.n_jobs)
        return search.fit(self._moved(self.points))

    @cached_property
    def _first_rows(self) -> dict[bytes, int]:
        return {key: row for row, key in reversed(list(enumerate(row_keys(self.points))))}

    def links(self, X: Any) -> sp.csr_array:
        """Return weights that add up to 1 in each row; a copy of a row has all its weight there."""
        if sp.issparse(X) != sp.issparse(self.points):
            X = X.toarray() if sp.issparse(X) else sp.csr_array(X)
        links = sp.csr_array(X) if self.affinity == "precomputed" else self._near(X)
        twins = np.array([self._first_rows.get(key, -1) for key in row_keys(X)])
        known = np.flatnonzero(twins >= 0)
        exact = sp.csr_array((np.ones(len(known)), (known, twins[known])), links.shape)
        return sp.diags_array(share(twins < 0, links.sum(axis=1))) @ links + exact

    def distances(self, X: Any) -> Any:
        """Return the distances from each row to its nearest training rows."""
        return self.search.kneighbors(self._moved(X))[0]

    def _moved(self, X: Any) -> Any:
        """Measure from a training row, as dot products lose digits far from the origin."""
        if self.metric != "euclidean":
            return whitened(X, self.metric, self.points)[0]
        is_fixed = self.affinity in ("cosine", *PRECOMPUTED) or sp.issparse(X)
        return X if is_fixed else X - self.points[0]

    def _near(self, X: Any) -> sp.csr_array:
        distances, indices = self.search.kneighbors(self._moved(X))
        scales = distances.mean(axis=1, keepdims=True)
        weights = np.exp(-2 * (distances / np.where(scales > 0, scales, 1)) ** 2)
        steps = np.arange(X.shape[0] + 1) * indices.shape[1]
        shape = X.shape[0], self.points.shape[0]
        return sp.csr_array((weights.ravel(), indices.ravel(), steps), shape)
