"""Chebyshev-filtered subspace iteration (Zhou and Saad, 2007), for well-connected graphs.

Each round multiplies the block by a polynomial that is small above the block's own Ritz values
and grows fast below them, then takes Ritz vectors again.
"""

from collections.abc import Callable, Iterator
from math import acosh, ceil, cosh, log

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.protocols import AnyBlock, Operator
from graphspectral.linalg.ritz import Eigenpairs, rayleigh_ritz

_PANEL = 64
_FIRST_CUTOFF = 0.4
_FIRST_DEGREE = 8


def filtered_rounds(
    operator: Operator[AnyBlock],
    block: AnyBlock,
    k: int,
    excess: Callable[[Eigenpairs[AnyBlock]], Array],
    rng: np.random.Generator,
    warm: bool = False,
) -> Iterator[tuple[Eigenpairs[AnyBlock], float]]:
    """Yield ever better Ritz pairs, each time with an estimate of the products still needed.

    `excess` tells by what factor each of the k wanted residuals is still too large.
    """
    # Columns that outgrow others by more e-folds than this leave too few digits of them.
    most_growth = -0.75 * log(np.finfo(block.dtype).eps)
    n_products = 0
    if not warm:
        n_products = _FIRST_DEGREE
        cutoff = _FIRST_CUTOFF * operator.bound
        _filter(operator, block, operator.n_null, cutoff, 0.0, n_products, most_growth)
    while True:
        pairs = rayleigh_ritz(operator, block, rng)
        n_products += 1
        pairs.solver, pairs.n_iterations = "filtered", n_products
        factors, values = excess(pairs), pairs.values
        n_locked = int(np.argmax(factors > 1))
        most_degree = 2 * n_products + _FIRST_DEGREE
        # A repeated eigenvalue can fill the block; the cutoff must still lie above it.
        cutoff = max(values[-1], values[k - 1] + operator.bound / most_degree**2)
        cutoff = min(cutoff, (values[k - 1] + operator.bound) / 2, 0.99 * operator.bound)
        rates = np.array([_growth_rate(value, cutoff, operator.bound) for value in values[:k]])
        needed = float((np.log(2 * np.maximum(factors, 0.5)) / rates).max())
        yield pairs, needed
        degree = ceil(min(needed + 1, most_degree, most_growth / rates[n_locked]))
        _filter(operator, block, n_locked, cutoff, values[n_locked], degree, most_growth)
        n_products += degree


def _growth_rate(value: float, cutoff: float, bound: float) -> float:
    """Return the e-folds that an eigenvector gains on those above the cutoff, with each degree."""
    return acosh(1 + max(2 * (cutoff - value) / (bound - cutoff), 1e-15))


def _filter(
    operator: Operator[AnyBlock],
    block: AnyBlock,
    n_locked: int,
    cutoff: float,
    lowest: float,
    degree: int,
    most_growth: float,
) -> None:
    """Damp [cutoff, bound] in all but the locked columns, scaled so that `lowest` keeps its size.

    Locked vectors would grow back from rounding noise, so they are projected out on the way.
    """
    centre, radius = (operator.bound + cutoff) / 2, (operator.bound - cutoff) / 2
    point = cosh(_growth_rate(lowest, cutoff, operator.bound))
    period = ceil(most_growth / _growth_rate(0, cutoff, operator.bound))
    locked = block[:, :n_locked]
    for first in range(n_locked, block.shape[1], _PANEL):
        panel = block[:, first : first + _PANEL]
        current = operator.new_block(panel.shape[1], block.dtype, panel)
        previous = operator.new_block(panel.shape[1], block.dtype)
        ratio = 1 / point
        operator.apply(current, previous, -ratio / radius, centre)
        for step in range(1, degree):
            current, previous = previous, current
            if n_locked and step % period == 0:
                for vectors in (current, previous):
                    operator.combine(locked, -operator.gram(locked, vectors), vectors, add=True)
            last_ratio, ratio = ratio, 1 / (2 * point - ratio)
            operator.apply(current, previous, -2 * ratio / radius, centre, -last_ratio * ratio)
        block[:, first : first + _PANEL] = previous[:, : panel.shape[1]]
