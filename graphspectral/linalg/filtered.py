"""Chebyshev-filtered subspace iteration (Zhou and Saad, 2007).

Each round multiplies the block by a polynomial that is small above the block's own Ritz values
and grows fast below them, then takes Ritz vectors again.
"""

from collections.abc import Callable, Iterator
from math import ceil, log
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.blocks import padded_width
from graphspectral.linalg.chebyshev import chebyshev_steps, growth_rate
from graphspectral.linalg.protocols import Block, Operator
from graphspectral.linalg.ritz import Eigenpairs, rayleigh_ritz

_LONG_DEGREE = 40


class Filter[AnyBlock: Block]:
    """The polynomials in an operator that one block is multiplied by.

    They act on *points*: the eigenvalues themselves here, and what a subclass makes of them.
    """

    name = "filtered"
    patience = 300, 300
    """After so many steps, with so many to go, the block is taken to be in a cluster."""
    least_damped = 0.5
    """The least share of the spectrum above the wanted points that a polynomial keeps small."""

    def __init__(self, operator: Operator[AnyBlock]) -> None:
        self.operator = operator
        self.top = self.points(operator.bound)
        self.history: list[tuple[float, int]] = []
        self.n_corrections = 0
        """The solves that went into making others accurate."""

    def points(self, values: Any) -> Any:
        """Return where the polynomials see these eigenvalues, in the same order."""
        return values

    def slopes(self, values: Array) -> Any:
        """Return the derivative of `points`."""
        return 1.0

    def width(self, k: int, n_guards: int) -> int:
        """Return the block's width. Guard vectors come almost free with a product."""
        return padded_width(k + max(n_guards, 6, 2 * k // 5), np.float32)

    def forget(self) -> None:
        """Get ready for a new random block."""
        self.history.clear()

    def ritz_points(self, pairs: Eigenpairs[AnyBlock]) -> Array:
        """Return the points of a block's columns."""
        return pairs.values

    def residuals(self, pairs: Eigenpairs[AnyBlock]) -> Array:
        """Return the residuals of the latest pairs, in the units of the points."""
        return pairs.residuals

    def growth(self, points: Array) -> Array:
        """Return the e-folds that eigenvectors at these points have gained so far."""
        total = np.zeros(len(points))
        for cutoff, degree in self.history:
            angles = degree * growth_rate(points, cutoff, self.top)
            total += np.logaddexp(angles, -angles)
        return total

    def rounds(
        self,
        block: AnyBlock,
        k: int,
        excess: Callable[[Eigenpairs[AnyBlock]], Array],
        rng: np.random.Generator,
        ceiling: float | None,
    ) -> Iterator[tuple[Eigenpairs[AnyBlock], float]]:
        """Yield ever better Ritz pairs, each time with an estimate of the steps still needed.

        `excess` tells by what factor each of the k wanted residuals is still too large. `ceiling`
        is None for a random block, and otherwise its highest Ritz value if that is known, or 0.
        """
        (pairs, n_steps), n_null = self._begin(block, ceiling, rng), self.operator.n_null
        n_locked, worst, highest = n_null, np.inf, self.history[-1][0] if self.history else -np.inf
        while True:
            pairs.solver, pairs.n_iterations = self.name, n_steps
            factors, points = excess(pairs), self.ritz_points(pairs)
            # Without progress, the errors of locked vectors may be what holds the others back.
            is_stuck = n_locked > n_null and factors.max() > 0.9 * worst
            n_locked = n_null if is_stuck else int(np.argmax(factors > 1))
            worst = factors.max()
            most_degree = 2 * n_steps + (8 if ceiling is None else 64)
            residuals = self.residuals(pairs)
            # Ritz values that still fall will end about a residual lower, so aim there at once.
            drops = np.minimum(residuals, max(highest - points[-1], 0) / 4)
            highest, points = points[-1], np.sort(points - np.minimum(drops, 0.7 * abs(points)))
            cutoff = self._cutoff(points[k - 1], points[-1], residuals[k - 1], most_degree)
            rates = growth_rate(points[:k], cutoff, self.top)
            needed = float((np.log(2 * np.maximum(factors, 0.5)) / rates).max())
            yield pairs, needed
            degree = min(1.08 * needed + 1, most_degree, self._safe_degree(block, rates[n_locked:]))
            n_steps += self._damp(block, n_locked, cutoff, points[:k], ceil(degree)) + 1
            pairs = self._ritz(block, rng)

    def _safe_degree(self, block: AnyBlock, rates: Array) -> float:
        """Return the most steps that columns with these falling growth rates can take together."""
        return float(most_growth(block) / rates[0])

    def _begin(
        self, block: AnyBlock, ceiling: float | None, rng: np.random.Generator
    ) -> tuple[Eigenpairs[AnyBlock], int]:
        """Filter a block that has no Ritz values yet, and return its pairs and the steps taken."""
        n_null, top = self.operator.n_null, self.top
        cutoff, degree = 0.4 * top, 8
        if ceiling is not None:  # only noise is left, from rounding or from coarse nodes' edges
            cutoff = min(max(0.02 * top, ceiling), 0.99 * top)
            degree = min(24, ceil(most_growth(block) / growth_rate(0, cutoff, top)))
        n_steps = self._damp(block, n_null, cutoff, np.zeros(n_null + 1), degree)
        return self._ritz(block, rng), n_steps + 1

    def _ritz(self, block: AnyBlock, rng: np.random.Generator) -> Eigenpairs[AnyBlock]:
        return rayleigh_ritz(self.operator, block, rng)

    def _cutoff(self, wanted: float, highest: float, residual: float, most_degree: int) -> float:
        """Return the block's highest point, or a higher one if a cluster fills the block."""
        room = self.top - wanted
        # What pollutes a vector lies about residual² / error away, and the spread shows the error.
        pollution = residual**2 / (40 * max(highest - wanted, 1e-15 * abs(wanted), 1e-300))
        cutoff = max(highest, wanted + min(max(pollution, room / most_degree**2), room / 2))
        return float(min(cutoff, self.top - max(self.least_damped * room, 0.01 * abs(self.top))))

    def _damp(
        self, block: AnyBlock, n_locked: int, cutoff: float, wanted: Array, degree: int
    ) -> int:
        """Damp what lies above the cutoff in all but the locked columns, and count the steps."""
        steps = chebyshev_steps(cutoff, self.top, wanted[n_locked], degree)
        if degree > _LONG_DEGREE:  # rounding noise piles up at the top; this wipes it off
            steps = np.vstack([steps, *[(-1 / self.top, self.top, 0)] * 2])
        period = max(1, int(self._safe_degree(block, growth_rate(wanted, cutoff, self.top))))
        self._apply(block, n_locked, steps, period)
        self.history.append((cutoff, degree))
        return len(steps)

    def _apply(self, block: AnyBlock, n_locked: int, steps: Array, period: int) -> None:
        """Take the steps on all but the locked columns. Those would grow back from rounding noise,
        so they are projected out after each `period`.
        """
        operator = self.operator
        if n_locked and period < len(steps):
            locked = operator.new_block(n_locked, block.dtype, block[:, :n_locked])

        def apply_to_panel(panel: AnyBlock) -> None:
            current = operator.new_block(panel.shape[1], block.dtype, panel)
            previous = operator.new_block(panel.shape[1], block.dtype)
            for done in range(0, len(steps), period):
                for vectors in (current, previous) if done and n_locked else ():
                    operator.combine(locked, -operator.gram(locked, vectors), vectors, add=True)
                current, previous = self._recur(current, previous, steps[done : done + period])
            operator.assign(panel, current[:, : panel.shape[1]])

        operator.map_panels(apply_to_panel, block[:, n_locked:])

    def _recur(
        self, current: AnyBlock, previous: AnyBlock, steps: Array
    ) -> tuple[AnyBlock, AnyBlock]:
        return self.operator.recur(current, previous, steps)


def most_growth(block: Block) -> float:
    """Columns that outgrow others by more e-folds than this leave too few digits of them."""
    return -0.75 * log(np.finfo(block.dtype).eps)
