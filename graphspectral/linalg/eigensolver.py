"""The lowest eigenpairs of a connected graph: choosing the method, and switching when it stalls."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.errors import ConvergenceError
from graphspectral.core.memory import check_fits, memory_size
from graphspectral.core.progress import progress
from graphspectral.linalg.blocks import padded_width
from graphspectral.linalg.dense import dense_eigenpairs
from graphspectral.linalg.elimination import Factor
from graphspectral.linalg.filtered import filtered_rounds
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.preconditioned import preconditioned_rounds
from graphspectral.linalg.ritz import ABSOLUTE_TOLERANCE, Eigenpairs, error_bounds, rayleigh_ritz

DENSE_SIZE = 160
# A filter needs about as many products as the graph is deep; a factor costs about this many.
_FACTOR_COST = 600
# Below this share of the spectrum's width, preconditioning gains more than it costs.
_STIFF = 2e-3
_FLOAT32_FLOOR = 1e-6
_MOST_PRODUCTS = 5000
_MOST_STEPS = 40
_MOST_ATTEMPTS = 9
# Error estimates rest on a gap and a factor that are themselves estimates.
_SAFETY = 4
_ROUGH_ANGLE = 0.05


def lowest_eigenpairs(
    operator: Laplacian,
    k: int,
    tol: float,
    rng: np.random.Generator,
    *,
    depth: int = 0,
    method: str | None = None,
) -> Eigenpairs[Array]:
    """Return the k lowest eigenpairs in float64, each value to a relative error of `tol`.

    `depth` is that of a breadth-first search. `method` forces the first one tried.
    """
    with progress("eigenvectors") as report:
        search = _Search(operator, k, tol, rng, report)
        pairs = search.run(method or ("preconditioned" if depth > _FACTOR_COST else "filtered"))
    if pairs.solver != "dense":
        polished = rayleigh_ritz(operator, search.start_block(k, np.float64), rng)
        pairs = replace(polished, solver=pairs.solver, n_iterations=search.n_iterations)
    values = abs(pairs.values[:k])
    values[operator.n_null :] = np.maximum(values[operator.n_null :], np.finfo(float).tiny)
    return replace(
        pairs, values=values, vectors=pairs.vectors[:, :k], residuals=pairs.residuals[:k]
    )


class _Search:
    """One solve. Each method hands its block to the next one when it stalls."""

    def __init__(
        self,
        operator: Laplacian,
        k: int,
        tol: float,
        rng: np.random.Generator,
        report: Callable[[float], None],
    ) -> None:
        self.operator, self.k, self.tol, self.rng, self.report = operator, k, tol, rng, report
        self.vectors: Array | None = None
        self.factor: Factor | None = None
        self.dtype: Any = np.float32 if operator.fits_float32 else np.float64
        self.n_guards = 0
        self.n_iterations = 0
        self.error = math.inf

    def run(self, method: str) -> Eigenpairs[Array]:
        for _ in range(_MOST_ATTEMPTS):
            if method == "dense" or self._dense_is_cheaper(method):
                return dense_eigenpairs(self.operator, self.k)
            pairs, next_method = self._filter() if method == "filtered" else self._precondition()
            self.vectors = pairs.vectors
            self.n_iterations += pairs.n_iterations
            if next_method is None:
                return pairs
            method = next_method
        raise ConvergenceError(
            f"after {self.n_iterations:,} iterations the {self.k} lowest eigenvalues have a "
            f"relative error of up to {self.error:.1e}, not {self.tol:.1e}; pass a larger tol, "
            "or a k that does not end inside a cluster of nearly equal eigenvalues"
        )

    def start_block(self, width: int, dtype: Any) -> Array:
        """Return the best vectors so far, filled up with random ones."""
        width = padded_width(width, dtype)
        known = None if self.vectors is None else self.vectors[:, :width]
        block = self.operator.new_block(width, dtype, known)
        self.operator.randomize(block, 0 if known is None else known.shape[1], self.rng)
        block[:, : self.operator.n_null] = 1
        self.vectors = None
        return block

    def _width(self, method: str) -> int:
        """Guard vectors open a gap above the wanted ones; the filter gets them almost free."""
        if method == "filtered":
            return padded_width(self.k + max(self.n_guards, 12, min(self.k, 16 + self.k // 4)), "f4")
        return padded_width(self.k + max(self.n_guards, 4, self.k // 4), "f8")

    def _dense_is_cheaper(self, method: str) -> bool:
        size, width = self.operator.size, self._width(method)
        if size <= DENSE_SIZE or size <= 5 * width:
            return True
        n_bytes = size * width * (24 if method == "filtered" else 80)
        check_fits(n_bytes, f"{self.k:,} eigenvectors of {size:,} nodes", "ask for fewer")
        return False

    def _widen(self, method: str) -> None:
        """Double the block where memory allows, to reach past a cluster of eigenvalues."""
        width = 2 * self._width(method)
        if 160 * width * self.operator.size < memory_size():
            self.n_guards = width - self.k

    def _excess(self, pairs: Eigenpairs[Array]) -> Array:
        """Return by what factor each wanted residual is still too large."""
        n_null = self.operator.n_null
        values, residuals = abs(pairs.values[n_null:]) + ABSOLUTE_TOLERANCE, pairs.residuals[n_null:]
        if pairs.solver == "preconditioned":  # its residuals are those of the inverse
            errors = error_bounds(-1 / values, residuals / values) * values
        else:
            errors = error_bounds(values, residuals) / values
        allowed = np.maximum(self.tol, ABSOLUTE_TOLERANCE / values)
        excess = np.sqrt(_SAFETY * errors / allowed)[: self.k - n_null]
        self.error = errors[: self.k - n_null].max()
        self.report(math.log(max(self.error, self.tol)) / math.log(self.tol))
        return np.concatenate([np.zeros(n_null), excess])

    def _filter(self) -> tuple[Eigenpairs[Array], str | None]:
        operator, k, warm = self.operator, self.k, self.vectors is not None
        block = self.start_block(self._width("filtered"), self.dtype)
        for pairs, needed in filtered_rounds(operator, block, k, self._excess, self.rng, warm):
            behind = self._excess(pairs) > 1
            values, spent = pairs.values, pairs.n_iterations
            if DEBUG: print(self.dtype.__name__, block.shape[1], spent, f"need {needed:.0f} err {self.error:.1e} behind {behind.sum()} l1 {values[1]:.3e} lk {values[k-1]:.3e} lw {values[-1]:.3e} r {pairs.residuals[1]:.1e} {pairs.residuals[k-1]:.1e}")
            if not behind.any():
                return pairs, None
            at_floor = pairs.residuals[:k][behind].min() < _FLOAT32_FLOOR
            if values[k - 1] < _STIFF * operator.bound and needed > _FACTOR_COST:
                return pairs, "preconditioned"
            if self.dtype == np.float32 and at_floor:
                self.dtype = np.float64
                return pairs, "filtered"
            if spent > _MOST_PRODUCTS:
                return pairs, "preconditioned"
            if needed > _FACTOR_COST / 2 and spent > _FACTOR_COST / 2:
                self._widen("filtered")
                return pairs, "filtered"
        raise AssertionError("the rounds never end")

    def _precondition(self) -> tuple[Eigenpairs[Array], str | None]:
        operator, cold = self.operator, self.vectors is None
        if self.factor is None:
            seed = int(self.rng.integers(2**62))
            self.factor = Factor(operator, ABSOLUTE_TOLERANCE, math.inf, seed)
        block = self.start_block(self._width("preconditioned"), np.float64)
        for _ in range(2 * cold):  # inverse iteration, which is cheap, does the rough work
            rayleigh_ritz(operator, block, self.rng)
            self.factor.solve(block)
            block[:, : operator.n_null] = 1
        for pairs in preconditioned_rounds(operator, self.factor, block, self._excess, self.rng):
            if DEBUG: self._excess(pairs); print("pre", block.shape[1], pairs.n_iterations, f"err {self.error:.1e} l1 {pairs.values[1]:.6e} lk {pairs.values[self.k-1]:.3e} lw {pairs.values[-1]:.3e}")
            if (self._excess(pairs) <= 1).all():
                return pairs, None
            if pairs.n_iterations >= _MOST_STEPS:
                break
        self._widen("preconditioned")
        return pairs, "preconditioned"
DEBUG = False


def rough_eigenpairs(
    operator: Laplacian, k: int, rng: np.random.Generator, exact: bool = False
) -> Eigenpairs[Array]:
    """Return k vectors within a few degrees of the low end of the spectrum, and a few rougher ones.

    That is all that rounding needs. It is a start for refinement and never an answer, so the
    filter simply stops at its budget.
    """
    if exact:
        return lowest_eigenpairs(operator, k, 1e-6, rng)
    width = padded_width(k + max(4, k // 4), "f4")
    if operator.size <= max(DENSE_SIZE, 5 * width):
        pairs = dense_eigenpairs(operator, min(k + 4, operator.size))
    else:

        def excess(pairs: Eigenpairs[Array]) -> Array:
            gaps = pairs.values[-1] - pairs.values[:k]
            return pairs.residuals[:k] / (_ROUGH_ANGLE * np.maximum(gaps, 0.1 * gaps[0] + 1e-12))

        block = operator.new_block(width, np.float32 if operator.fits_float32 else np.float64)
        operator.randomize(block, 0, rng)
        block[:, : operator.n_null] = 1
        for pairs, _ in filtered_rounds(operator, block, k, excess, rng):
            if excess(pairs).max() <= 1 or pairs.n_iterations > _FACTOR_COST:
                break
    return replace(pairs, values=pairs.values[: k + 4], vectors=pairs.vectors[:, : k + 4])
