"""The lowest eigenpairs of a connected graph: choosing the method, and switching when it stalls."""

import math
from functools import cached_property

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.dense import dense_eigenpairs, dense_is_cheaper
from graphspectral.linalg.factor import Factor
from graphspectral.linalg.inverse import InverseFilter
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.ritz import ABSOLUTE_TOLERANCE, Eigenpairs
from graphspectral.linalg.rough import coarse_start
from graphspectral.linalg.search import FLOAT32_TOLERANCE, Search
from graphspectral.runtime.memory import check_fits
from graphspectral.runtime.progress import progress

# A factor and its iterations cost about this many filter products.
_FACTOR_COST = 1200
# The inverse needs √(λ / bound) as many steps. Below these ratios that makes up for dearer steps.
_STIFF, _STIFF_IF_EXACT = 2e-3, 5e-2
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
    with progress("eigenvectors") as report:
        search = _MatrixSearch(operator, k, tol, rng, report)
        search.depth = depth
        search.method = method or search.first_method()
        return search.run()


class _MatrixSearch(Search[Array]):
    """A solve that has the matrix itself, and so can also coarsen it, factor it or use LAPACK."""

    operator: Laplacian
    method: str
    depth: int
    most_effort = 200_000

    def first_method(self) -> str:
        """Choose from the graph's size, density and depth."""
        operator, depth = self.operator, self.depth
        if dense_is_cheaper(operator, self.width):
            return "dense"
        mean_degree = len(operator.graph.indices) / operator.size
        # Trees, roads and power grids. An expander as sparse would be only about log n deep.
        is_thin = mean_degree < 2.1 or (mean_degree < 3.5 and depth > math.log2(operator.size))
        # On a mesh λ is about k / depth² of the diagonal, and the filter's degree goes with 1 / √λ.
        n_products = depth / math.sqrt(self.k * operator.diagonal.mean()) * math.log(10 / self.tol)
        n_products *= (1 + (self.tol < FLOAT32_TOLERANCE)) / 3.5
        if n_products > _FACTOR_COST or (is_thin and self.factor.is_exact):
            return "preconditioned"
        vars(self).pop("factor", None)  # its memory is better spent on the block
        return "filtered"

    @cached_property
    def factor(self) -> Factor:
        return Factor(self.operator, ABSOLUTE_TOLERANCE, int(self.rng.integers(2**62)))

    def attempt(self) -> Eigenpairs[Array] | None:
        operator = self.operator
        if self.method == "dense" or dense_is_cheaper(operator, self.width):
            return dense_eigenpairs(operator, self.k, self.tol)
        if self.method != self.filter.name:
            self.factor.finish()
            self.filter, self.dtype = InverseFilter(operator, self.factor), np.float64
        n_bytes = operator.size * self.width * (24 if self.method == "filtered" else 64)
        check_fits(n_bytes, f"{self.k:,} eigenvectors of {operator.size:,} nodes", "ask for fewer")
        if self.method == "filtered" and self.vectors is None:
            self.vectors = coarse_start(operator, self.width, self.depth, self.rng)
        return super().attempt()

    def changes_course(self, pairs: Eigenpairs[Array], needed: float) -> bool:
        operator, spent = self.operator, pairs.n_iterations
        if self.method == "filtered":
            ratio = pairs.values[self.k - 1] / operator.bound
            is_long = needed > _FACTOR_COST or spent > 2 * _FACTOR_COST
            if is_long and (ratio < _STIFF or (ratio < _STIFF_IF_EXACT and self.factor.is_exact)):
                self.method = "preconditioned"
                return True
            if ratio < _STIFF:  # slow with no cluster, so a wider block would not help
                return False
        elif pairs.values[operator.n_null] * math.sqrt(self.tol) < 10 * self.factor.rounding:
            self.factor.is_exact = False  # too rough for vectors this smooth, so correct its solves
        work = self.effort * self.width * (len(operator.graph.indices) + 8 * operator.size)
        if operator.size <= _MOST_DENSE_RESCUE and work > 2 * operator.size**3:  # LAPACK's cost
            self.method = "dense"
            return True
        return super().changes_course(pairs, needed)
