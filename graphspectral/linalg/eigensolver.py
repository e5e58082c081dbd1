"""The lowest eigenpairs of a connected graph: choosing the method, and switching when it stalls."""

import math

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.dense import dense_eigenpairs, dense_is_cheaper
from graphspectral.linalg.factor import Factor
from graphspectral.linalg.inverse import InverseFilter
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.ritz import ABSOLUTE_TOLERANCE, Eigenpairs
from graphspectral.linalg.rough import coarse_start
from graphspectral.linalg.search import Search
from graphspectral.runtime.memory import check_fits
from graphspectral.runtime.progress import progress

# Below this share of the spectrum's width, preconditioning gains more than it costs.
_STIFF = 2e-3
_MOST_DENSE_RESCUE = 6000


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
        search.method, search.depth = method, depth
        return search.run()


def _first_method(operator: Laplacian, k: int, tol: float, depth: int) -> str:
    # On a mesh λ is about k / depth², and the filter's degree goes with 1 / √λ.
    n_products = depth / math.sqrt(k) * math.log(10 / tol) / 3.5
    is_treelike = len(operator.graph.indices) < 2.1 * operator.size  # then a factor is exact
    return "preconditioned" if n_products > _factor_cost(operator) or is_treelike else "filtered"


def _factor_cost(operator: Laplacian) -> int:
    """Return how many products cost as much as a factor and its iterations.

    Where the mean degree is about 3 or less, most nodes are eliminated with no fill.
    """
    return 250 if len(operator.graph.indices) < 3.5 * operator.size else 1200


class _MatrixSearch(Search[Array]):
    """A solve that has the matrix itself, and so can also coarsen it, factor it or use LAPACK."""

    operator: Laplacian
    method: str
    depth: int
    most_effort = 200_000

    def attempt(self) -> Eigenpairs[Array] | None:
        operator = self.operator
        if self.method == "dense" or dense_is_cheaper(operator, self.width):
            return dense_eigenpairs(operator, self.k)
        if self.method != self.filter.name:
            factor = Factor(operator, ABSOLUTE_TOLERANCE, int(self.rng.integers(2**62)))
            self.filter, self.dtype = InverseFilter(operator, factor), np.float64
        n_bytes = operator.size * self.width * (24 if self.method == "filtered" else 64)
        check_fits(n_bytes, f"{self.k:,} eigenvectors of {operator.size:,} nodes", "ask for fewer")
        if self.method == "filtered" and self.vectors is None:
            self.vectors = coarse_start(operator, self.width, self.depth, self.rng)
        return super().attempt()

    def changes_course(self, pairs: Eigenpairs[Array], needed: float) -> bool:
        operator, spent = self.operator, pairs.n_iterations
        if self.method == "filtered" and pairs.values[self.k - 1] < _STIFF * operator.bound:
            if needed > _factor_cost(operator) or spent > 2 * _factor_cost(operator):
                self.method = "preconditioned"
            return self.method != "filtered"
        work = self.effort * self.width * (len(operator.graph.indices) + 8 * operator.size)
        if operator.size <= _MOST_DENSE_RESCUE and work > 2 * operator.size**3:  # LAPACK's cost
            self.method = "dense"
            return True
        return super().changes_course(pairs, needed)
