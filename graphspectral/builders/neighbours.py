"""Each row's nearest other rows, through scikit-learn, SciPy or pynndescent."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.runtime.errors import InputError
from graphspectral.runtime.extras import import_extra
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import n_threads

EUCLIDEAN = ("euclidean", "l2", "minkowski")
_MOST_TREE_DIMENSIONS = 15


@contextmanager
def refusing_bad_input(advice: str = "") -> Iterator[None]:
    """Pass on scikit-learn's complaints as our own error, in one line."""
    try:
        yield
    except ValueError as error:
        raise InputError(str(error).partition("\n")[0] + advice) from None


def centred(points: Array) -> Array:
    """Move the points to the origin: distances from dot products lose digits far from it.

    A median is one of the values, so on a grid the differences stay exact.
    """
    return points - np.quantile(points[:: 1 + len(points) // 1000], 0.5, axis=0, method="lower")


def whitened(points: Any, metric: Any, like: Any) -> tuple[Any, Any]:
    """Turn the two metrics that rest on the spread of the rows in `like` into the Euclidean one.

    scikit-learn's own Mahalanobis search gives wrong neighbours on several threads.
    """
    if metric not in ("seuclidean", "mahalanobis") or sp.issparse(like):
        return points, metric
    n_free, like = max(len(like) - 1, 1), like - (mean := like.mean(axis=0, dtype=float))
    scales = np.where(np.ptp(like, axis=0) > 0, np.linalg.norm(like, axis=0) / n_free**0.5, 1)
    points, like = (points - mean) / scales, like / scales
    if metric == "mahalanobis":
        variances, axes = np.linalg.eigh(like.T @ like / n_free)
        points = points @ (axes / np.sqrt(np.maximum(variances, 1e-12)))
    return points, "euclidean"


def nearest_neighbours(
    points: Any, count: int, metric: Any, approximate: bool, rng: Seed, n_jobs: int | None
) -> tuple[Array, Array]:
    """Return the distances and numbers of up to `count` neighbours of each of the distinct rows.

    A row with fewer neighbours is filled up with its own number.
    """
    from scipy.spatial import KDTree
    from sklearn.neighbors import NearestNeighbors

    size, n_jobs = points.shape[0], n_jobs or n_threads()
    count = min(count, size - 1)
    if not count:
        return np.empty((size, 0)), np.empty((size, 0), np.int32)
    is_dense_euclidean = metric in EUCLIDEAN and not sp.issparse(points)
    if is_dense_euclidean:
        points = centred(points)
        points /= abs(points).max()
    with refusing_bad_input():
        if approximate:
            seed = int(generator_of(rng).integers(2**31))
            search = import_extra("pynndescent", "approximate").NNDescent
            options = {"metric": metric, "random_state": seed, "n_jobs": n_jobs}
            rows = sp.csr_matrix(points) if sp.issparse(points) else points
            index = search(rows, n_neighbors=min(size, 2 * count + 1), **options)
            indices, distances = index.neighbor_graph
            # It marks a neighbour that it did not find with -1; the row itself stands in for that.
            indices = np.where(indices < 0, np.arange(size)[:, None], indices)
        elif is_dense_euclidean and points.shape[1] <= _MOST_TREE_DIMENSIONS:
            tree = KDTree(points)  # asked in its own order, it keeps to the same leaves in cache
            found = tree.query(points[tree.indices], count + 1, workers=n_jobs)
            distances, indices = (array[np.argsort(tree.indices)] for array in found)
        else:
            search = NearestNeighbors(n_neighbors=count, metric=metric, n_jobs=n_jobs).fit(points)
            distances, indices = search.kneighbors()
            return distances.astype(float), indices
    others = np.argsort(indices == np.arange(size)[:, None], axis=1, kind="stable")[:, :count]
    distances, indices = (np.take_along_axis(a, others, 1) for a in (distances, indices))
    return distances.astype(float), indices
