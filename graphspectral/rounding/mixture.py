"""A mixture of Gaussians with one covariance, which follows slanted borders as k-means cannot.

Scores have a row for each cluster, since NumPy is slow to reduce along a short last axis.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from graphspectral.core.arrays import Array
from graphspectral.linalg.tall import inner_products, row_chunks
from graphspectral.rounding.kmeans import kmeans, sample_size
from graphspectral.runtime.threads import in_parallel

_N_ROUNDS = 10
_RIDGE = 1e-3
_LEAST_SAMPLE = 20_000


class Discriminant(NamedTuple):
    """The linear part of each Gaussian's log-likelihood."""

    slopes: Array
    offsets: Array

    def scores(self, points: Array) -> Array:
        """Return a column for each point: its log-likelihood in each cluster, less a constant."""
        return np.asarray(self.slopes @ points.T + self.offsets)


def discriminant(moments: Array, sums: Array, sizes: Array) -> Discriminant:
    """Fit the Gaussians, given XᵀX, a column of sums for each cluster, and the clusters' sizes."""
    sizes = sizes + 1e-6
    means = sums / sizes
    ridge = _RIDGE * (np.trace(moments) / len(moments) or 1) * np.eye(len(moments))
    slopes = np.linalg.solve((moments + ridge - sums @ means.T) / max(sizes.sum(), 1), means)
    offsets = np.log(sizes) - np.sum(means * slopes, axis=0) / 2
    return Discriminant(slopes.T.astype(np.float32), offsets[:, None].astype(np.float32))


def mixture_labels(points: Array, k: int, n_init: int, rng: np.random.Generator) -> Array:
    """Return each point's likeliest of up to k clusters."""
    size = min(len(points), max(_LEAST_SAMPLE, sample_size(k)))
    sample = points[rng.choice(len(points), size, replace=False)]
    labels = np.unique(kmeans(sample, k, n_init, rng), return_inverse=True)[1]
    shares = np.eye(labels.max() + 1, dtype=points.dtype)[:, labels]
    moments = inner_products(sample, sample)
    for _ in range(_N_ROUNDS):
        model = discriminant(moments, (shares @ sample).T, shares.sum(axis=1))
        shares = softmax(model.scores(sample), axis=0)
    return np.concatenate(
        in_parallel(lambda rows: model.scores(points[rows]).argmax(axis=0), row_chunks(points))
    )
