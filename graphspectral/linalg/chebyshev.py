"""Chebyshev polynomials: those that grow fastest below an interval on which they stay small."""

from typing import Any

import numpy as np

from graphspectral.core.arrays import Array


def growth_rate(points: Any, cutoff: float, top: float) -> Any:
    """Return the e-folds that eigenvectors gain on those above the cutoff, with each degree."""
    return np.arccosh(1 + np.maximum(2 * (cutoff - points) / (top - cutoff), 1e-15))


def chebyshev_steps(cutoff: float, top: float, lowest: float, degree: int) -> Array:
    """Return the recurrence's rows (scale, shift, keep), so that `lowest` keeps its size."""
    centre, radius = (top + cutoff) / 2, (top - cutoff) / 2
    rate = growth_rate(lowest, cutoff, top)
    # Tₙ / Tₙ₊₁ at `lowest`, written so that neither overflows.
    tails = 1 + np.exp(-2 * rate * np.arange(degree + 1))
    ratios = np.exp(-rate) * tails[:-1] / tails[1:]
    steps = np.empty((degree, 3))
    steps[:, 0], steps[:, 1] = -2 * ratios / radius, centre
    steps[1:, 2] = -ratios[:-1] * ratios[1:]
    steps[0] = -ratios[0] / radius, centre, 0
    return steps
