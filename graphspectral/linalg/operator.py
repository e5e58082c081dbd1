"""A graph's Laplacian as an operator on blocks of vectors in memory."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array, Csr, as_csr
from graphspectral.core.components import row_sums
from graphspectral.core.threads import in_parallel, n_threads
from graphspectral.linalg import blocks
from graphspectral.linalg.product import laplacian_product

# Work is counted in cache lines gathered. Less than this is not worth waking a thread for.
_LEAST_SHARED_WORK = 150_000
# More than this in one kernel call would keep Ctrl-C waiting.
_MOST_CHUNK_WORK = 20_000_000
_WORK_PER_ROW = 4


class Laplacian:
    """A = M⁻¹ (D + τ − W), for a graph without isolated nodes.

    Normalized, the mass M is D + τ. Otherwise it is the largest degree, so that every spectrum
    lies in [0, 2]; `unit` turns an eigenvalue back into one of D − W. Vectors have unit length
    when their mass-weighted mean square is 1, so the constant null vector is all ones.
    """

    def __init__(self, graph: Csr, *, normalized: bool = True, regularization: float = 0) -> None:
        """`regularization` is τ as a share of the mean degree."""
        degrees = row_sums(graph)
        largest = degrees.max()
        self.unit = 1.0 if normalized else largest
        if not 1e-100 < largest < 1e100:
            graph, degrees = as_csr(*graph[:2], graph.weights / largest), degrees / largest
        tau = regularization * degrees.mean()
        self.graph, self.size, self.n_null = graph, graph.size, int(tau == 0)
        mass = degrees + tau if normalized else np.full(graph.size, degrees.max())
        self.mass = np.maximum(mass, np.finfo(float).tiny * max(1, mass.sum()))
        self.inverse_mass = 1 / self.mass
        self.ground = tau * self.inverse_mass
        self.metric = self.mass / self.mass.sum()
        self.diagonal = degrees * self.inverse_mass + self.ground
        self.bound = float((2 * self.diagonal - self.ground).max())
        self._chunks: dict[int, list[tuple[int, int]]] = {}

    @property
    def fits_float32(self) -> bool:
        """Whether float32 has the range for vectors that live on the lightest nodes."""
        return bool(self.metric.min() > 1e-20)

    @cached_property
    def _noise_scales(self) -> Array:
        return 1 / np.sqrt(self.size * self.metric)

    def dense(self) -> Array:
        """Return the symmetric matrix M^½ A M^-½."""
        indptr, indices, weights = self.graph
        rows, roots = np.repeat(np.arange(self.size), np.diff(indptr)), np.sqrt(self.inverse_mass)
        matrix = np.diag(self.diagonal)
        matrix[rows, indices] = -weights * roots[rows] * roots[indices]
        return matrix

    def new_block(self, width: int, dtype: Any, start: Array | None = None) -> Array:
        """Return a block that begins with the columns of `start` and is zero elsewhere."""
        block = blocks.new_block(self.size, width, dtype)
        if start is not None:
            blocks.copy_columns(start, block)
        return block

    def randomize(self, block: Array, first: int, rng: np.random.Generator) -> None:
        """Fill the columns from `first` on with random vectors of about unit length."""
        blocks.randomize(block, first, self._noise_scales, int(rng.integers(2**62)))

    def apply(
        self, block: Array, out: Array, scale: float = 1, shift: float = 0, keep: float = 0
    ) -> None:
        """Set out to scale · (A − shift) block + keep · out."""
        factors = float(scale), float(shift), float(keep)
        arguments = self.graph, self.inverse_mass, self.ground, block, out, factors
        in_parallel(lambda rows: laplacian_product(*arguments, *rows), self._row_ranges(block))

    def gram(self, left: Array, right: Array) -> Array:
        """Return the inner products of all pairs of columns, in float64."""
        return blocks.gram(left, right, self.metric)

    def combine(self, block: Array, mixture: Array, out: Array, add: bool = False) -> None:
        """Set out to block @ mixture, or add that to it. `out` may be `block`."""
        blocks.combine(block, mixture, out, add)

    def residual_norms(self, block: Array, image: Array, values: Array) -> Array:
        """Return the length of each column of image − block · values."""
        return blocks.residual_norms(block, image, values, self.metric)

    def _row_ranges(self, block: Array) -> list[tuple[int, int]]:
        """Cut the rows into ranges of equal work. Rows are independent, so any cut will do."""
        n_lines = block.strides[0] // blocks.CACHE_LINE
        if n_lines not in self._chunks:
            work = (self.graph.indptr + _WORK_PER_ROW * np.arange(self.size + 1)) * n_lines
            count = min(work[-1] // _LEAST_SHARED_WORK, 4) * n_threads()
            count = max(1, count, work[-1] // _MOST_CHUNK_WORK)
            cuts = np.searchsorted(work, np.linspace(0, work[-1], count + 1))
            self._chunks[n_lines] = list(pairwise(cuts.tolist()))
        return self._chunks[n_lines]
