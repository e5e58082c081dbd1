"""A mixture of Gaussians with one covariance, which follows slanted borders as k-means cannot."""

from typing import Any

import numpy as np
from scipy.special import softmax

from graphspectral.core.arrays import Array
from graphspectral.rounding.kmeans import kmeans, sample_size

_N_ROUNDS = 10
_RIDGE = 1e-3
_LEAST_SAMPLE = 20_000


def mixture_scores(points: Array, k: int, n_init: int, rng: np.random.Generator) -> Array:
    """Return each point's log-likelihood in each of up to k clusters, less a constant."""
    size = min(len(points), max(_LEAST_SAMPLE, sample_size(k)))
    sample = points[rng.choice(len(points), size, replace=False)]
    labels = np.unique(kmeans(sample, k, n_init, rng), return_inverse=True)[1]
    shares = np.eye(labels.max() + 1, dtype=points.dtype)[labels]
    for _ in range(_N_ROUNDS - 1):
        shares = softmax(discriminant_scores(sample, shares, sample), axis=1)
    return discriminant_scores(sample, shares, points)


def discriminant_scores(known: Array, shares: Any, points: Array) -> Array:
    """Fit such Gaussians to rows with these shares in each cluster, and score other points."""
    sizes, moments = shares.sum(axis=0) + 1e-6, (known.T @ known).astype(float)
    means = (shares.T @ known).T / sizes
    moments += _RIDGE * (np.trace(moments) / len(moments) or 1) * np.eye(len(moments))
    slopes = np.linalg.solve((moments - means * sizes @ means.T) / len(known), means)
    offsets = np.log(sizes) - np.sum(means * slopes, axis=0) / 2
    return np.asarray(points @ slopes.astype(points.dtype) + offsets.astype(points.dtype))
