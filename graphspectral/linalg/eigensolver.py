"""The lowest eigenpairs of a connected graph: choosing the method, and switching when it stalls."""

import math

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.dense import dense_eigenpairs, dense_is_cheaper
from graphspectral.linalg.elimination import Factor
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.preconditioned import iterate_inverse, preconditioned_rounds
from graphspectral.linalg.ritz import ABSOLUTE_TOLERANCE, Eigenpairs
from graphspectral.linalg.rough import coarse_start
from graphspectral.linalg.search import Search
from graphspectral.runtime.memory import check_fits
from graphspectral.runtime.progress import progress

# A factor and its iterations cost about this many filter products.
_FACTOR_COST = 1200
# Below this share of the spectrum's width, preconditioning gains more than it costs.
_STIFF = 2e-3
_MOST_STEPS = 40
_MOST_DENSE_RESCUE = 6000
_MOST_ATTEMPTS = 12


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
    method = method or _first_method(operator, k, tol, depth)
    with progress("eigenvectors") as report:
        search = _MatrixSearch(operator, k, tol, rng, report)
        return search.finished(search.run(method, depth))


def _first_method(operator: Laplacian, k: int, tol: float, depth: int) -> str:
    if operator.is_signed:  # elimination needs positive weights
        return "filtered"
    # On a mesh λ is about k / depth², and the filter's degree goes with 1 / √λ.
    n_products = depth / math.sqrt(k) * math.log(10 / tol) / 3.5
    is_treelike = len(operator.graph.indices) < 2.1 * operator.size  # then a factor is exact
    return "preconditioned" if n_products > _FACTOR_COST or is_treelike else "filtered"


class _MatrixSearch(Search[Array]):
    """A solve that has the matrix itself, and so can also coarsen it, factor it or use LAPACK."""

    operator: Laplacian
    factor: Factor | None = None

    def run(self, method: str, depth: int) -> Eigenpairs[Array]:
        """Let each method hand its block to the next one when it stalls."""
        operator = self.operator
        for _ in range(_MOST_ATTEMPTS):
            width = self.width(method)
            if method == "dense" or dense_is_cheaper(operator, width):
                return dense_eigenpairs(operator, self.k)
            n_bytes = operator.size * width * (24 if method == "filtered" else 80)
            what = f"{self.k:,} eigenvectors of {operator.size:,} nodes"
            check_fits(n_bytes, what, "ask for fewer")
            if method == "filtered" and self.vectors is None:
                self.vectors = coarse_start(operator, width, depth, self.rng)
            pairs, next_method = self.filter() if method == "filtered" else self._precondition()
            if next_method is None:
                return pairs
            method = next_method
        if operator.size <= _MOST_DENSE_RESCUE:
            return dense_eigenpairs(operator, self.k)
        raise self.failure()

    def way_out(self, pairs: Eigenpairs[Array], needed: float) -> str | None:
        spent, operator = pairs.n_iterations, self.operator
        if operator.is_signed or pairs.values[self.k - 1] >= _STIFF * operator.bound:
            return self.restart(spent, needed)
        return "preconditioned" if needed > _FACTOR_COST or spent > 2 * _FACTOR_COST else None

    def _precondition(self) -> tuple[Eigenpairs[Array], str | None]:
        operator, cold = self.operator, self.vectors is None
        if self.factor is None:
            seed = int(self.rng.integers(2**62))
            self.factor = Factor(operator, ABSOLUTE_TOLERANCE, seed)
        block = self.start_block(self.width("preconditioned"), np.float64)
        if cold:
            iterate_inverse(operator, self.factor, block, self.k, self.tol, self.rng)
        for pairs in preconditioned_rounds(operator, self.factor, block, self.excess, self.rng):
            self.vectors = pairs.vectors
            self.n_iterations += 1
            if (self.excess(pairs) <= 1).all():
                return pairs, None
            if pairs.n_iterations >= _MOST_STEPS:
                break
        self.widen("preconditioned")
        return pairs, "preconditioned"
