"""Filtering any operator's block until its lowest eigenvalues meet a tolerance."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.blocks import padded_width
from graphspectral.linalg.filtered import filtered_rounds
from graphspectral.linalg.protocols import AnyBlock, Operator
from graphspectral.linalg.ritz import ABSOLUTE_TOLERANCE, Eigenpairs, error_bounds, rayleigh_ritz
from graphspectral.runtime.errors import ConvergenceError
from graphspectral.runtime.memory import memory_size
from graphspectral.runtime.progress import progress

# After this many products, with as many to go, the block is in a cluster and is widened.
_PATIENCE = 300
# The least residual that float32 can show, and the error that its rounding leaves in a value.
_FLOAT32_RESIDUAL, _FLOAT32_ERROR = 1.5e-7, 3e-13
_MOST_PRODUCTS = 5000
_MOST_GUARDS = 128
_MOST_ATTEMPTS = 3
# Error estimates rest on a gap and a factor that are themselves estimates.
_SAFETY = 3


def filtered_eigenpairs(
    operator: Operator[AnyBlock], k: int, tol: float, rng: np.random.Generator
) -> Eigenpairs[AnyBlock]:
    """Return the k lowest eigenpairs in float64 by the filter alone, or fail where it stalls."""
    with progress("eigenvectors") as report:
        search = Search(operator, k, tol, rng, report)
        for _ in range(_MOST_ATTEMPTS):
            pairs, next_method = search.filter()
            if next_method is None:
                return search.finished(pairs)
    raise search.failure()


class Search(Generic[AnyBlock]):
    """One solve. A method returns its pairs, and the method to go on with if it has stalled."""

    def __init__(
        self,
        operator: Operator[AnyBlock],
        k: int,
        tol: float,
        rng: np.random.Generator,
        report: Callable[[float], None],
    ) -> None:
        self.operator, self.k, self.tol, self.rng, self.report = operator, k, tol, rng, report
        self.vectors: AnyBlock | None = None
        self.ceiling = 0.0
        self.dtype: Any = np.float32 if operator.fits_float32 else np.float64
        self.n_guards = 0
        self.n_iterations = 0
        self.error = math.inf

    def finished(self, pairs: Eigenpairs[AnyBlock]) -> Eigenpairs[AnyBlock]:
        """Return just the k wanted pairs, in float64."""
        if pairs.solver != "dense":
            polished = rayleigh_ritz(self.operator, self.start_block(self.k, np.float64), self.rng)
            pairs = replace(polished, solver=pairs.solver, n_iterations=self.n_iterations)
        k, n_null = self.k, self.operator.n_null
        values = abs(pairs.values[:k])
        values[n_null:] = np.maximum(values[n_null:], np.finfo(float).tiny)
        return replace(
            pairs, values=values, vectors=pairs.vectors[:, :k], residuals=pairs.residuals[:k]
        )

    def failure(self) -> ConvergenceError:
        """Return the error that says how far the solve came."""
        return ConvergenceError(
            f"after {self.n_iterations:,} iterations the {self.k} lowest eigenvalues have "
            f"a relative error of up to {self.error:.1e}, not {self.tol:.1e}; pass a larger tol, "
            "or a k that does not end inside a cluster of nearly equal eigenvalues"
        )

    def start_block(self, width: int, dtype: Any) -> AnyBlock:
        """Return the best vectors so far, filled up with random ones."""
        known, self.vectors = self.vectors, None
        return self.operator.start_block(width, dtype, known, self.rng)

    def width(self, method: str) -> int:
        """Guard vectors open a gap above the wanted ones; the filter gets them almost free."""
        if method == "filtered":
            usual = max(12, min(self.k, 16 + self.k // 4))
            return padded_width(self.k + max(self.n_guards, usual), "f4")
        return padded_width(self.k + max(self.n_guards, 4, self.k // 4), "f8")

    def widen(self, method: str) -> bool:
        """Double the block, to reach past a cluster of eigenvalues; tell whether there was room.

        It starts afresh: new random vectors beside settled ones would look like a gap.
        """
        n_guards = 2 * self.width(method) - self.k
        n_bytes = 160 * (self.k + n_guards) * self.operator.size
        if n_guards > _MOST_GUARDS + 2 * self.k or n_bytes > memory_size():
            return False
        self.n_guards, self.vectors, self.ceiling = n_guards, None, 0.0
        return True

    def excess(self, pairs: Eigenpairs[AnyBlock]) -> Array:
        """Return by what factor each wanted residual is still too large."""
        n_null = self.operator.n_null
        values = abs(pairs.values[n_null:]) + ABSOLUTE_TOLERANCE
        residuals = pairs.residuals[n_null:]
        if pairs.solver == "preconditioned":  # its residuals are those of the inverse
            errors = error_bounds(-1 / values, residuals / values) * values
        else:
            errors = error_bounds(values, residuals) / values
        allowed = np.maximum(self.tol, ABSOLUTE_TOLERANCE / values)
        excess = np.sqrt(_SAFETY * errors / allowed)[: self.k - n_null]
        self.error = errors[: self.k - n_null].max()
        self.report(math.log(max(self.error, self.tol)) / math.log(self.tol))
        return np.concatenate([np.zeros(n_null), excess])

    def filter(self) -> tuple[Eigenpairs[AnyBlock], str | None]:
        """Run the filter until it is done, or must start again."""
        ceiling = None if self.vectors is None else self.ceiling
        block = self.start_block(self.width("filtered"), self.dtype)
        last_error, before = math.inf, self.n_iterations
        rounds = filtered_rounds(self.operator, block, self.k, self.excess, self.rng, ceiling)
        for pairs, needed in rounds:
            self.vectors, self.ceiling = pairs.vectors, pairs.values[-1]
            self.n_iterations = before + pairs.n_iterations
            behind = self.excess(pairs) > 1
            if self.dtype == np.float32 and self._is_beyond_float32(pairs, behind, last_error):
                self.dtype = np.float64
                return pairs, "filtered"
            if not behind.any():
                return pairs, None
            last_error = self.error
            if method := self.way_out(pairs, needed):
                return pairs, method
        raise AssertionError("the rounds never end")

    def way_out(self, pairs: Eigenpairs[AnyBlock], needed: float) -> str | None:
        """Return the method to switch to, if the filter should not go on for `needed` products."""
        spent = pairs.n_iterations
        if max(needed, spent) > _MOST_PRODUCTS / 2 and spent > _PATIENCE:
            raise self.failure()
        return self.restart(spent, needed)

    def restart(self, spent: int, needed: float) -> str | None:
        """Start the filter again if it is in a cluster that a wider block spans, or is stuck."""
        in_cluster = min(needed, spent) > _PATIENCE
        is_over = (in_cluster and self.widen("filtered")) or spent > _MOST_PRODUCTS
        return "filtered" if is_over else None

    def _is_beyond_float32(
        self, pairs: Eigenpairs[AnyBlock], behind: Array, last_error: float
    ) -> bool:
        """Tell whether rounding, and no longer the filter, sets the error."""
        if behind.any():
            floor = _FLOAT32_RESIDUAL * (30 if self.error > last_error / 2 else 1)
            return bool(pairs.residuals[: self.k][behind].max() < floor)
        return bool(
            self.tol < 1e-7 or self.tol * pairs.values[self.operator.n_null] < _FLOAT32_ERROR
        )
