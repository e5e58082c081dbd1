"""Where to draw communities and their members."""

import numpy as np

from graphspectral.core.arrays import Array

_N_STEPS = 120


def force_layout(weights: Array) -> Array:
    """Place the nodes of a small dense matrix in the unit disc, by springs and repulsion."""
    size = len(weights)
    if size == 1:
        return np.zeros((1, 2))
    roots = np.sqrt(weights.sum(axis=1) + 1e-300)
    springs = (weights / np.outer(roots, roots)).astype(np.float32)  # or hubs would form one knot
    points = np.random.default_rng(0).standard_normal((size, 2)).astype(np.float32)
    for step in np.linspace(0.5, 0.005, _N_STEPS, dtype=np.float32):
        squares = _squared_distances(points)
        forces = 1 / (size * squares) - 2 * springs * np.sqrt(squares)
        np.fill_diagonal(forces, 0)
        moves = points * (forces.sum(axis=1) - 0.5)[:, None] - forces @ points
        points += moves * (step / np.maximum(np.linalg.norm(moves, axis=1, keepdims=True), 0.3))
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    return points / np.linalg.norm(points, axis=1).max()


def disc_layout(weights: Array, radii: Array) -> Array:
    """Return centres for discs, so that linked ones are close and none overlap."""
    centres = force_layout(weights).astype(float) * np.linalg.norm(radii)
    wanted = 1.1 * (radii + radii[:, None]) + 0.25 * np.median(radii)
    for step in range(4 * _N_STEPS):
        distances = np.sqrt(_squared_distances(centres))
        pushes = np.maximum(wanted - distances, 0) / distances / 2
        np.fill_diagonal(pushes, 0)
        centres += 0.7 * (centres * pushes.sum(axis=1)[:, None] - pushes @ centres)
        centres *= 0.99 if step < 2 * _N_STEPS else 1
    return centres


def _squared_distances(points: Array) -> Array:
    x, y = points.T
    return (x - x[:, None]) ** 2 + (y - y[:, None]) ** 2 + 1e-6
