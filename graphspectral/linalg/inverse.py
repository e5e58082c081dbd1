"""The filter on the inverse of a Laplacian, for meshes, roads, trees and uneven weights.

Eigenvalues that crowd near zero lie far apart in −1 / λ, so a few steps do the work of thousands.
"""

from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg import blocks
from graphspectral.linalg.factor import Factor
from graphspectral.linalg.filtered import Filter, chebyshev_steps, growth_rate
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.ritz import ABSOLUTE_TOLERANCE, Eigenpairs, ritz_residuals

_ROUGH_SOLVE = 0.05
_MOST_CORRECTIONS = 100


class InverseFilter(Filter[Array]):
    """Polynomials in −A⁻¹, on float64 blocks. Residuals are those of −A⁻¹ too: on a long path,
    those of A cannot fall far enough below λ to prove anything.
    """

    name, patience, _LEAST_DAMPED = "preconditioned", 40, 1e-3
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

    def _begin(self, block: Array, ceiling: float | None) -> int:
        self._accuracy = _ROUGH_SOLVE
        self._n_plain += 2
        self.operator.remove_null(block)
        self._recur(block, self.operator.new_block(block.shape[1], float), np.eye(3)[[0, 0]])
        block[:, : self.operator.n_null] = 1
        return 2

    def _ritz(self, block: Array, rng: np.random.Generator) -> Eigenpairs[Array]:
        values, residuals = ritz_residuals(self.operator, block, rng)
        solved = self.operator.new_block(block.shape[1], float)
        self.factor.solve(residuals, solved)
        energies = blocks.column_dots(residuals, solved, self.operator.metric)
        self._residuals = np.sqrt(abs(energies * self.points(values) ** 3))
        return Eigenpairs(values, block, self.operator.norms(residuals))

    def _steps(self, cutoff: float, wanted: Array, degree: int) -> Array:
        # An error of ε in each solve lets what should be damped grow by √ε a step.
        self._accuracy = _ROUGH_SOLVE * min(1, growth_rate(wanted[-1], cutoff, self.top)) ** 2
        self._n_plain += 1
        # The last solve takes off the roughest vectors, whose energy would spoil the Ritz values.
        steps = chebyshev_steps(cutoff, self.top, wanted[0], degree)
        return np.vstack([steps, (1 / wanted[0], 0, 0)])

    def _recur(self, current: Array, previous: Array, steps: Array) -> tuple[Array, Array]:
        for scale, shift, keep in steps.tolist():
            if self.factor.is_exact:
                self.factor.solve(current, previous, (-scale, -scale * shift, keep))
            else:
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
            self.factor.solve(residual, image)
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
