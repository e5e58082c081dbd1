"""Chebyshev-filtered subspace iteration (Zhou and Saad, 2007), for well-connected graphs.

Each round multiplies the block by a polynomial that is small above the block's own Ritz values
and grows fast below them, then takes Ritz vectors again.
"""

from collections.abc import Callable, Iterator
from math import acosh, ceil, log

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.protocols import AnyBlock, Block, Operator
from graphspectral.linalg.ritz import Eigenpairs, rayleigh_ritz

_LONG_DEGREE = 40


def filtered_rounds(
    operator: Operator[AnyBlock],
    block: AnyBlock,
    k: int,
    excess: Callable[[Eigenpairs[AnyBlock]], Array],
    rng: np.random.Generator,
    ceiling: float | None,
) -> Iterator[tuple[Eigenpairs[AnyBlock], float]]:
    """Yield ever better Ritz pairs, each time with an estimate of the products still needed.

    `excess` tells by what factor each of the k wanted residuals is still too large. `ceiling`
    is None for a random block, and otherwise the highest Ritz value that it is known to have, or 0.
    """
    cutoff, n_products = 0.4 * operator.bound, 8
    if ceiling is not None:  # only noise is left, from rounding or from the edges of coarse nodes
        cutoff = min(max(0.02 * operator.bound, ceiling), 0.99 * operator.bound)
        n_products = min(24, ceil(_most_growth(block) / growth_rate(0, cutoff, operator.bound)))
    _filter(operator, block, operator.n_null, cutoff, 0.0, n_products)
    worst = np.inf
    while True:
        pairs = rayleigh_ritz(operator, block, rng)
        n_products += 1
        pairs.solver, pairs.n_iterations = "filtered", n_products
        factors, values = excess(pairs), pairs.values
        # Without progress, the errors of locked vectors may be what holds the others back.
        n_locked = int(np.argmax(factors > 1)) if factors.max() < 0.9 * worst else operator.n_null
        worst = factors.max()
        most_degree = 2 * n_products + (8 if ceiling is None else 64)
        # A repeated eigenvalue can fill the block; the cutoff must still lie above it.
        cutoff = max(values[-1], values[k - 1] + operator.bound / most_degree**2)
        cutoff = min(cutoff, (values[k - 1] + operator.bound) / 2, 0.99 * operator.bound)
        rates = np.array([growth_rate(value, cutoff, operator.bound) for value in values[:k]])
        needed = float((np.log(2 * np.maximum(factors, 0.5)) / rates).max())
        yield pairs, needed
        degree = ceil(min(1.08 * needed + 1, most_degree, _most_growth(block) / rates[n_locked]))
        _filter(operator, block, n_locked, cutoff, values[n_locked], degree)
        n_products += degree


def _most_growth(block: Block) -> float:
    """Columns that outgrow others by more e-folds than this leave too few digits of them."""
    return -0.75 * log(np.finfo(block.dtype).eps)


def growth_rate(value: float, cutoff: float, bound: float) -> float:
    """Return the e-folds that an eigenvector gains on those above the cutoff, with each degree."""
    return acosh(1 + max(2 * (cutoff - value) / (bound - cutoff), 1e-15))


def _filter(
    operator: Operator[AnyBlock],
    block: AnyBlock,
    n_locked: int,
    cutoff: float,
    lowest: float,
    degree: int,
) -> None:
    """Damp [cutoff, bound] in all but the locked columns, scaled so that `lowest` keeps its size.

    Locked vectors would grow back from rounding noise, so they are projected out on the way.
    """
    steps = chebyshev_steps(cutoff, operator.bound, lowest, degree)
    period = ceil(_most_growth(block) / growth_rate(0, cutoff, operator.bound))
    locked = block[:, :n_locked]

    def filter_panel(panel: AnyBlock) -> None:
        current = operator.new_block(panel.shape[1], block.dtype, panel)
        previous = operator.new_block(panel.shape[1], block.dtype)
        for done in range(0, len(steps), period):
            for vectors in (current, previous) if done and n_locked else ():
                operator.combine(locked, -operator.gram(locked, vectors), vectors, add=True)
            current, previous = operator.recur(current, previous, steps[done : done + period])
        operator.assign(panel, current[:, : panel.shape[1]])

    operator.map_panels(filter_panel, block[:, n_locked:])


def chebyshev_steps(cutoff: float, bound: float, lowest: float, degree: int) -> Array:
    """Return the rows (scale, shift, keep) of the recurrence."""
    centre, radius = (bound + cutoff) / 2, (bound - cutoff) / 2
    rate = growth_rate(lowest, cutoff, bound)
    # Tₙ / Tₙ₊₁ at `lowest`, written so that neither overflows.
    tails = 1 + np.exp(-2 * rate * np.arange(degree + 1))
    ratios = np.exp(-rate) * tails[:-1] / tails[1:]
    steps = np.column_stack(
        [-2 * ratios / radius, np.full(degree, centre), -np.roll(ratios, 1) * ratios]
    )
    steps[0] = -ratios[0] / radius, centre, 0
    # A long recurrence piles up rounding noise at the top of the spectrum; this wipes it off.
    return np.vstack([steps, *[(-1 / bound, bound, 0)] * (2 * (degree > _LONG_DEGREE))])
