"""The filter on the inverse of a Laplacian, for meshes, roads, trees and uneven weights.

Eigenvalues that crowd near zero lie far apart in −1 / λ, so a few steps do the work of thousands.
"""

from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg import blocks
from graphspectral.linalg.chebyshev import chebyshev_steps, growth_rate
from graphspectral.linalg.factor import LANES, Factor
from graphspectral.linalg.filtered import Filter, most_growth
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.ritz import ABSOLUTE_TOLERANCE, Eigenpairs, orthonormalize, ritz_residuals

# The error that a solve with a sampled factor may leave, as a share of its correction.
_ROUGH_SOLVE = 0.05
_MOST_ROUGH_SPREAD = 5.0  # in e-folds
_MOST_CORRECTIONS = 100
_PLAIN_SOLVE = 1.0, 0.0, 0.0


class InverseFilter(Filter[Array]):
    """Polynomials in −A⁻¹, on float64 blocks. Residuals are those of −A⁻¹ too: on a long path,
    those of A cannot fall far enough below λ to prove anything.
    """

    name = "preconditioned"
    patience = 12, 40
    least_damped = 1e-3
    operator: Laplacian

    def __init__(self, operator: Laplacian, factor: Factor) -> None:
        super().__init__(operator)
        self.factor, self._accuracy, self._n_plain = factor, _ROUGH_SOLVE, 0

    def points(self, values: Any) -> Any:
        return -1 / (abs(values) + ABSOLUTE_TOLERANCE)

    def slopes(self, values: Array) -> Any:
        return self.points(values) ** 2

    def width(self, k: int, n_guards: int) -> int:
        return blocks.padded_width(k + max(n_guards, 4, k // 2), np.float64)

    def forget(self) -> None:
        super().forget()
        self._n_plain = 0

    def ritz_points(self, pairs: Eigenpairs[Array]) -> Array:
        points = self.points(pairs.values)
        points[: self.operator.n_null] = points[self.operator.n_null]  # solves leave it out
        return np.asarray(points)

    def residuals(self, pairs: Eigenpairs[Array]) -> Array:
        return self._residuals

    def growth(self, points: Array) -> Array:
        return super().growth(points) + self._n_plain * np.log(-points)

    def _safe_degree(self, block: Array, rates: Array) -> float:
        degree = super()._safe_degree(block, rates)
        if self.factor.is_exact:
            return degree
        # A rough solve leaks into lower vectors, and if those grow far, the next one leaks back.
        return min(degree, _MOST_ROUGH_SPREAD / max(rates[0] - rates[-1], 1e-3))

    def _begin(
        self, block: Array, ceiling: float | None, rng: np.random.Generator
    ) -> tuple[Eigenpairs[Array], int]:
        """Solve twice. An eigenvalue far below the rest then drowns the later columns, and the
        rounding noise that is left of them is not random: it shares the graph's symmetries. So
        those columns are drawn again, and solved with the earlier ones projected out.
        """
        self._accuracy, self._n_plain = _ROUGH_SOLVE, self._n_plain + 2
        operator, n_steps, n_kept = self.operator, 0, self.operator.n_null
        operator.remove_null(block)
        while True:
            period = 2 if n_kept == operator.n_null else 1
            self._apply(block, n_kept, np.array([_PLAIN_SOLVE] * 2), period)
            pairs, n_steps = self._ritz(block, rng), n_steps + 3
            gains = 2 * np.log(-self.points(pairs.values[n_kept:]))
            n_kept += int(np.sum(gains > gains[0] - most_growth(block)))
            if n_kept == block.shape[1]:
                return pairs, n_steps
            operator.randomize(block, n_kept, rng)
            orthonormalize(operator, block, rng)

    def _ritz(self, block: Array, rng: np.random.Generator) -> Eigenpairs[Array]:
        values, residuals = ritz_residuals(self.operator, block, rng)
        energies = self.factor.energies(residuals)
        self._residuals = np.sqrt(abs(energies * self.points(values) ** 3))
        return Eigenpairs(values, block, self.operator.norms(residuals))

    def _damp(self, block: Array, n_locked: int, cutoff: float, wanted: Array, degree: int) -> int:
        rates = growth_rate(wanted, cutoff, self.top)
        # An error of ε in each solve lets what should be damped grow by √ε a step.
        self._accuracy = _ROUGH_SOLVE * min(1, rates[-1]) ** 2
        # A plain solve ends it: the roughest vectors' energy would spoil the Ritz values.
        steps = np.array([(1 / wanted[n_locked], 0, 0)])
        self._n_plain += 1
        if 2 * rates[n_locked] < most_growth(block):  # or else one solve is all that is safe
            degree = max(degree - 1, 1)
            steps = np.vstack([chebyshev_steps(cutoff, self.top, wanted[n_locked], degree), steps])
            self.history.append((cutoff, degree))
        period = max(1, int(self._safe_degree(block, rates)))
        self._apply(block, n_locked, steps, period)
        return len(steps)

    def _apply(self, block: Array, n_locked: int, steps: Array, period: int) -> None:
        n_null = self.operator.n_null
        if self.factor.is_exact and n_locked < LANES and period >= len(steps):
            self.factor.recur(block, None, steps)  # no lanes would be saved, so nothing is copied
        else:
            super()._apply(block, n_locked, steps, period if n_locked > n_null else len(steps))
        block[:, :n_null] = 1

    def _recur(self, current: Array, previous: Array, steps: Array) -> tuple[Array, Array]:
        if self.factor.is_exact:
            self.factor.recur(current, previous, steps)
            return current, previous
        for scale, shift, keep in steps.tolist():
            blocks.mix_columns(self._solve(current), -scale, previous, keep)
            blocks.mix_columns(current, -scale * shift, previous, 1)
            current, previous = previous, current
        return current, previous

    def _solve(self, block: Array) -> Array:
        """Return about A⁻¹ block, by conjugate gradients from the best multiple of each column.

        That start is nearly right for a near eigenvector, so a few digits of the rest are enough.
        """
        operator, shifted = self.operator, np.array([[1, -ABSOLUTE_TOLERANCE, 0]])
        solution, image = (operator.new_block(block.shape[1], float) for _ in range(2))
        residual, direction = (operator.new_block(block.shape[1], float, block) for _ in range(2))
        squares, goal = blocks.column_dots(block, block, operator.metric), None
        for _ in range(_MOST_CORRECTIONS):
            operator.recur(direction, image, shifted)
            lengths = _ratios(squares, blocks.column_dots(direction, image, operator.metric))
            blocks.mix_columns(direction, lengths, solution, 1)
            blocks.mix_columns(image, -lengths, residual, 1)
            image = self.factor.solve(residual)
            self.n_corrections += 1
            earlier, squares = squares, blocks.column_dots(residual, image, operator.metric)
            if goal is None:
                goal, earlier = self._accuracy**2 * squares, 0 * earlier
            if (squares <= goal).all():
                break
            blocks.mix_columns(image, 1, direction, _ratios(squares, earlier))
        return solution


def _ratios(numerators: Array, denominators: Array) -> Array:
    """Divide, with 0 for the columns that are empty or solved."""
    return np.divide(numerators, denominators, np.zeros(len(numerators)), where=denominators > 0)
