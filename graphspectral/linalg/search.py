"""Filtering any operator's block until its lowest eigenvalues meet a tolerance."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.acceptance import excess_residuals
from graphspectral.linalg.filtered import Filter
from graphspectral.linalg.protocols import Block, Operator
from graphspectral.linalg.ritz import ABSOLUTE_TOLERANCE, Eigenpairs, rayleigh_ritz
from graphspectral.runtime.errors import ConvergenceError
from graphspectral.runtime.memory import memory_size
from graphspectral.runtime.progress import progress

FLOAT32_TOLERANCE = 1e-7
"""A solve to less than this ends in float64."""
# The least residual that float32 can show, and the error that its rounding leaves in a value.
_FLOAT32_RESIDUAL, _FLOAT32_ERROR = 1.5e-7, 3e-13
_USUAL_GUARDS = 128
_BAND_MARGIN = 1.35  # the filter favours a band's low end, so that it looks smaller than it is


def filtered_eigenpairs[AnyBlock: Block](
    operator: Operator[AnyBlock], k: int, tol: float, rng: np.random.Generator
) -> Eigenpairs[AnyBlock]:
    """Return the k lowest eigenpairs in float64 by the filter alone, or fail where it stalls."""
    with progress("eigenvectors") as report:
        return Search(operator, k, tol, rng, report).run()


class Search[AnyBlock: Block]:
    """One solve. It starts again whenever it needs a wider block, more digits or another filter."""

    most_effort = 5000

    def __init__(
        self,
        operator: Operator[AnyBlock],
        k: int,
        tol: float,
        rng: np.random.Generator,
        report: Callable[[float], None],
    ) -> None:
        self.operator, self.k, self.tol, self.rng, self.report = operator, k, tol, rng, report
        self.filter = Filter(operator)
        self.vectors: AnyBlock | None = None
        self.ceiling = 0.0
        self.dtype: Any = np.float32 if operator.fits_float32 else np.float64
        self.n_guards = 0
        self.n_iterations = 0
        self._factors, self.shortfall = np.ones(k), math.inf

    def run(self) -> Eigenpairs[AnyBlock]:
        """Return just the k wanted pairs, in float64."""
        while (pairs := self.attempt()) is None:
            pass
        k, n_null = self.k, self.operator.n_null
        values = abs(pairs.values[:k])
        values[n_null:] = np.maximum(values[n_null:], np.finfo(float).tiny)
        return replace(
            pairs, values=values, vectors=pairs.vectors[:, :k], residuals=pairs.residuals[:k]
        )

    def attempt(self) -> Eigenpairs[AnyBlock] | None:
        """Run the filter until it is done, or return None to start again."""
        ceiling = None if self.vectors is None else self.ceiling
        block = self._start_block(self.width, self.dtype)
        before, shortfall = self.n_iterations, math.inf
        for pairs, needed in self.filter.rounds(block, self.k, self._excess, self.rng, ceiling):
            self.vectors, self.ceiling = pairs.vectors, pairs.values[-1]
            self.n_iterations = before + pairs.n_iterations
            if self.dtype == np.float32 and self._is_beyond_float32(pairs, shortfall):
                self.dtype = np.float64
                return None
            if self.shortfall <= 1:
                break
            if self.changes_course(pairs, needed):
                return None
            shortfall = self.shortfall
        if self.dtype == np.float64:
            return replace(pairs, n_iterations=self.n_iterations)
        polished = rayleigh_ritz(self.operator, self._start_block(self.k, np.float64), self.rng)
        return replace(polished, solver=pairs.solver, n_iterations=self.n_iterations)

    def changes_course(self, pairs: Eigenpairs[AnyBlock], needed: float) -> bool:
        """Prepare a better attempt, if this one should not go on for `needed` steps."""
        most_spent, most_needed = self.filter.patience
        is_slow = pairs.n_iterations > most_spent and needed > most_needed
        if self.effort + needed * is_slow > self.most_effort:
            raise ConvergenceError(
                f"after {self.n_iterations:,} iterations the {self.k} lowest eigenvalues are not "
                f"certain to a relative error of {self.tol:.1e}; pass a larger tol, or a k that "
                "does not end inside a cluster of nearly equal eigenvalues"
            )
        if is_slow:  # the longer the way to go, the wider a block is worth trying
            most_guards = max(_USUAL_GUARDS + 2 * self.k, 20 * needed / most_needed)
            return 2 * self.width - self.k <= most_guards and self._widen(2 * self.width)
        if needed > pairs.n_iterations and not self.n_guards:
            band = self._band_size(pairs)
            return band < 3 * self.width and self._widen(int(_BAND_MARGIN * band))
        return False

    def _band_size(self, pairs: Eigenpairs[AnyBlock]) -> float:
        """Estimate how many eigenvalues share a narrow band with the block, as those of similar
        communities do. With b random vectors among m, the band's variance splits b : m − b between
        their Ritz values and their residuals.
        """
        points = self.filter.ritz_points(pairs)[self.operator.n_null :]
        residuals = self.filter.residuals(pairs)[self.operator.n_null :]
        if not 0 < np.ptp(points) < 0.1 * abs(points[0]):
            return math.inf
        return float(len(pairs.values) * (1 + np.mean(residuals**2) / points.var()))

    @property
    def effort(self) -> int:
        """About how many block products the search has cost."""
        return self.n_iterations + 4 * self.filter.n_corrections

    @property
    def width(self) -> int:
        """Guard vectors open a gap above the wanted ones."""
        return self.filter.width(self.k, self.n_guards)

    def _start_block(self, width: int, dtype: Any) -> AnyBlock:
        """Return the best vectors so far, filled up with random ones."""
        known, self.vectors = self.vectors, None
        return self.operator.start_block(width, dtype, known, self.rng)

    def _widen(self, width: int) -> bool:
        """Widen the block, to reach past a cluster of eigenvalues; tell whether there was room.

        It starts afresh: new random vectors beside settled ones would look like a gap.
        """
        if 160 * width * self.operator.size > memory_size():
            return False
        self.n_guards, self.vectors, self.ceiling = width - self.k, None, 0.0
        self.filter.forget()
        return True

    def _excess(self, pairs: Eigenpairs[AnyBlock]) -> Array:
        """Return by what factor each wanted residual is still too large."""
        n_null, chebyshev = self.operator.n_null, self.filter
        values = abs(pairs.values[n_null : self.k])
        allowed = np.maximum(self.tol * values, ABSOLUTE_TOLERANCE) * chebyshev.slopes(values)
        self._factors = np.zeros(self.k)
        self._factors[n_null:] = excess_residuals(
            chebyshev.ritz_points(pairs)[n_null:],
            chebyshev.residuals(pairs)[n_null:],
            allowed,
            chebyshev.growth,
            self.operator.size / len(pairs.values),
        )
        self.shortfall = self._factors.max()
        self.report(max(0, 1 + 2 * math.log(max(self.shortfall, 1)) / math.log(self.tol)))
        return self._factors

    def _is_beyond_float32(self, pairs: Eigenpairs[AnyBlock], last_shortfall: float) -> bool:
        """Tell whether rounding, and no longer the filter, sets the error."""
        if self.shortfall > 1:
            floor = _FLOAT32_RESIDUAL * (30 if self.shortfall > 0.7 * last_shortfall else 1)
            return bool(pairs.residuals[: self.k][self._factors > 1].max() < floor)
        return bool(
            self.tol < FLOAT32_TOLERANCE
            or self.tol * pairs.values[self.operator.n_null] < _FLOAT32_ERROR
        )
