"""k-means on the rows of an embedding."""

import math

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.tall import row_chunks
from graphspectral.runtime.kernels import kernel, subroutine
from graphspectral.runtime.threads import in_parallel

_LEAST_SAMPLE = 2048
_SAMPLE_PER_CENTRE = 100
_MOST_STEPS = 30


def kmeans(
    points: Array, k: int, n_init: int, rng: np.random.Generator, counts: Array | None = None
) -> Array:
    """Return labels from the best of `n_init` greedy k-means++ runs; some may go unused.

    The runs see a sample, which is enough to place centres; every row then joins the nearest.
    `counts` tells how many points each row stands for.
    """
    return nearest_centres(points, find_centres(points, k, n_init, rng, counts))


def sample_size(k: int) -> int:
    """Return how many rows are enough to place k centres."""
    return max(_LEAST_SAMPLE, _SAMPLE_PER_CENTRE * k)


def find_centres(
    points: Array, k: int, n_init: int, rng: np.random.Generator, counts: Array | None = None
) -> Array:
    """Return the centres of the best run on a sample of the rows."""
    sample, weights = points, np.ones(len(points)) if counts is None else counts
    if len(points) > sample_size(k):
        sample, weights = _draw_sample(points, weights, sample_size(k), rng)
    columns, weights = np.ascontiguousarray(sample.T, np.float32), weights.astype(np.float32)

    def run(draws: Array) -> tuple[float, Array]:
        centres = np.empty((k, len(columns)), np.float32)
        scratch = np.empty((2, len(sample)), np.float32)
        _seed_centres(columns, weights, draws, centres, *scratch)
        labels, sums = np.zeros(len(sample), np.int32), np.empty((len(columns) + 1, k))
        return _lloyd(columns, weights, centres, labels, sums, *scratch), centres

    draws = rng.random((n_init, k, 2 + int(math.log(k))))
    runs = in_parallel(run, list(draws)) if columns.size * k > 20_000 else map(run, draws)
    return min(runs, key=lambda result: result[0])[1].astype(points.dtype)


def _draw_sample(
    points: Array, counts: Array, size: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return rows and their weights. Outliers may be a small cluster, so they are drawn more."""
    lengths = np.einsum("ij,ij->i", points, points, dtype=float)
    boosts = 1 + lengths / (lengths.mean() or 1)
    ends = np.cumsum(boosts * counts)
    rows = np.searchsorted(ends, (np.arange(size) + rng.random()) * (ends[-1] / size))
    return points[rows], 1 / boosts[rows]


def nearest_centres(points: Array, centres: Array) -> Array:
    """Return the number of the centre nearest to each row."""
    offsets = (centres**2).sum(axis=1) / 2

    def nearest(rows: slice) -> Array:
        return (points[rows] @ centres.T - offsets).argmax(axis=1)

    return np.concatenate(in_parallel(nearest, row_chunks(points)))


@subroutine
def _squared_distances(columns: Array, centre: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] = 0
    for axis in range(len(columns)):
        coordinate = centre[axis]
        for i in range(len(out)):
            step = columns[axis, i] - coordinate
            out[i] += step * step


@kernel
def _seed_centres(
    columns: Array, weights: Array, draws: Array, centres: Array, nearest: Array, distances: Array
) -> None:
    """Draw a few candidates by squared distance for each centre, and keep the best."""
    for i in range(len(nearest)):
        nearest[i] = 1
    cost = 0.0
    for weight in weights:
        cost += weight
    for centre in range(len(centres)):
        total, cost, chosen = cost, np.inf, 0
        for draw in draws[centre, : draws.shape[1] if centre else 1]:
            candidate = _draw_row(weights, nearest, draw * total)
            _place_centre(columns, candidate, centres[centre], distances)
            trial = 0.0
            for i in range(len(nearest)):
                trial += weights[i] * (min(nearest[i], distances[i]) if centre else distances[i])
            if trial < cost:
                cost, chosen = trial, candidate
        _place_centre(columns, chosen, centres[centre], distances)
        for i in range(len(nearest)):
            nearest[i] = min(nearest[i], distances[i]) if centre else distances[i]


@subroutine
def _draw_row(weights: Array, nearest: Array, left: float) -> int:
    for row in range(len(nearest)):
        left -= weights[row] * nearest[row]
        if left < 0:
            return row
    return len(nearest) - 1


@subroutine
def _place_centre(columns: Array, row: int, centre: Array, distances: Array) -> None:
    for axis in range(len(columns)):
        centre[axis] = columns[axis, row]
    _squared_distances(columns, centre, distances)


@kernel
def _lloyd(
    columns: Array,
    weights: Array,
    centres: Array,
    labels: Array,
    sums: Array,
    nearest: Array,
    distances: Array,
) -> float:
    """Move the centres until the cost all but stops falling, and return it."""
    n_axes, last_cost = len(columns), np.inf
    for _ in range(_MOST_STEPS):
        for centre in range(len(centres)):
            _squared_distances(columns, centres[centre], distances)
            for i in range(len(labels)):
                closer = (centre == 0) | (distances[i] < nearest[i])
                labels[i] = centre if closer else labels[i]
                nearest[i] = distances[i] if closer else nearest[i]
            for axis in range(n_axes + 1):
                sums[axis, centre] = 0
        cost = 0.0
        for i in range(len(labels)):
            cost += weights[i] * nearest[i]
            sums[n_axes, labels[i]] += weights[i]
            for axis in range(n_axes):
                sums[axis, labels[i]] += weights[i] * columns[axis, i]
        for centre in range(len(centres)):
            for axis in range(n_axes if sums[n_axes, centre] else 0):
                centres[centre, axis] = sums[axis, centre] / sums[n_axes, centre]
        if cost >= (1 - 1e-4) * last_cost:
            break
        last_cost = cost
    return cost
