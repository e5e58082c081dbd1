"""k-means on the rows of an embedding."""

import math

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.kernels import kernel, subroutine
from graphspectral.core.threads import in_parallel
from graphspectral.linalg.blocks import row_chunks

_LEAST_SAMPLE = 2048
_SAMPLE_PER_CENTRE = 100
_MOST_STEPS = 30


def kmeans(points: Array, k: int, n_init: int, rng: np.random.Generator) -> Array:
    """Return labels from the best of `n_init` greedy k-means++ runs; some may go unused.

    The runs see a sample, which is enough to place centres; every row then joins the nearest.
    """
    return nearest_centres(points, find_centres(points, k, n_init, rng))


def sample_size(k: int) -> int:
    """Return how many rows are enough to place k centres."""
    return max(_LEAST_SAMPLE, _SAMPLE_PER_CENTRE * k)


def find_centres(points: Array, k: int, n_init: int, rng: np.random.Generator) -> Array:
    """Return the centres of the best run on a sample of the rows."""
    n_sampled = sample_size(k)
    sample = points
    if len(points) > n_sampled:
        # Outlying rows can be a small cluster of their own, so they are drawn more often.
        lengths = np.einsum("ij,ij->i", points, points, dtype=float)
        chances = 1 + lengths / (lengths.mean() or 1)
        ends = np.cumsum(chances)
        rows = np.searchsorted(ends, (np.arange(n_sampled) + rng.random()) * (ends[-1] / n_sampled))
        sample, weights = points[rows], (1 / chances[rows]).astype(np.float32)
    else:
        weights = np.ones(len(points), np.float32)
    columns = np.ascontiguousarray(sample.T, np.float32)

    def run(draws: Array) -> tuple[float, Array]:
        centres = np.empty((k, len(columns)), np.float32)
        scratch = np.empty((2, len(sample)), np.float32)
        _seed_centres(columns, weights, draws, centres, *scratch)
        labels, sums = np.zeros(len(sample), np.int32), np.empty((len(columns) + 1, k))
        return _lloyd(columns, weights, centres, labels, sums, *scratch), centres

    draws = rng.random((n_init, k, 2 + int(math.log(k))))
    runs = in_parallel(run, list(draws)) if columns.size * k > 20_000 else map(run, draws)
    return min(runs, key=lambda result: result[0])[1].astype(points.dtype)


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
        nearest[i] = 1e30
    total = 0.0
    for centre in range(len(centres)):
        best, chosen = np.inf, 0
        for trial in range(draws.shape[1] + 1):
            candidate = chosen  # the last pass applies the best trial
            if trial < draws.shape[1] and centre == 0:
                candidate = int(draws[0, 0] * len(nearest))
            elif trial < draws.shape[1]:
                left, candidate = draws[centre, trial] * total, 0
                while (
                    candidate < len(nearest) - 1 and left >= weights[candidate] * nearest[candidate]
                ):
                    left -= weights[candidate] * nearest[candidate]
                    candidate += 1
            for axis in range(len(columns)):
                centres[centre, axis] = columns[axis, candidate]
            _squared_distances(columns, centres[centre], distances)
            cost = 0.0
            for i in range(len(nearest)):
                cost += weights[i] * min(nearest[i], distances[i])
            if cost < best:
                best, chosen = cost, candidate
        total = best
        for i in range(len(nearest)):
            nearest[i] = min(nearest[i], distances[i])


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
