"""A graph's Laplacian as an operator on blocks of vectors in memory."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array, Csr, as_csr
from graphspectral.core.rows import over_rows, row_sums
from graphspectral.linalg import blocks
from graphspectral.linalg.product import Stencil, run_recurrence, scale_weights
from graphspectral.runtime.threads import in_parallel, n_threads

REGULARIZATION = 0.25
"""The usual τ, as a share of the mean degree. It keeps fragments out of the low vectors."""
LEAST_METRIC = 1e-290
"""A node with a smaller share of the total mass has entries whose squares can overflow."""
# Work is counted in cache lines gathered. Less than this is not worth waking a thread for.
_LEAST_SHARED_WORK = 150_000
# More than this in one kernel call would keep Ctrl-C waiting.
_MOST_CALL_WORK = 100_000_000
_WORK_PER_ROW = 4
_CACHE_BYTES = 2**24


class Laplacian:
    """A = M⁻¹ (D + τ − W), for a graph without isolated nodes; D adds up absolute weights.

    Normalized, the mass M is D + τ. Otherwise it is the largest degree, so that every spectrum
    lies in [0, 2]; `unit` turns an eigenvalue back into one of D − W. Vectors have unit length
    when their mass-weighted mean square is 1, so the constant null vector is all ones.
    """

    def __init__(
        self,
        graph: Csr,
        *,
        normalized: bool = True,
        regularization: float = 0,
        mass: Array | None = None,
        ground: Array | None = None,
    ) -> None:
        """`regularization` is τ as a share of the mean degree. On a graph of groups, `mass` gives M
        and `ground` gives each group's τ.
        """
        degrees = row_sums(graph)
        tau: Any = regularization * degrees.mean() if ground is None else ground
        if mass is None:
            mass = degrees + tau if normalized else np.ones(graph.size)
        self.unit = ((degrees + tau) / mass).max()
        mass = mass * self.unit
        if (largest := mass.max()) > 1e100 or (largest < 1 and mass.min() < 1e-100):
            graph = as_csr(*graph[:2], graph.weights / largest)
            degrees, tau, mass = degrees / largest, tau / largest, mass / largest
        self.is_signed = bool(graph.weights[: 1 if graph.is_even else None].min(initial=0) < 0)
        self.graph, self.size = graph, graph.size
        self.n_null = int(not (np.any(tau) or self.is_signed))
        self.mass = np.maximum(mass, np.finfo(float).tiny * max(1, mass.sum()))
        self.inverse_mass = 1 / self.mass
        self.metric = self.mass / self.mass.sum()
        self.diagonal = (degrees + tau) * self.inverse_mass
        self.bound = float((self.diagonal + degrees * self.inverse_mass).max())
        self.ground = tau * self.inverse_mass
        self._stencils: dict[type, Stencil] = {}
        self._work = graph.indptr + _WORK_PER_ROW * np.arange(self.size + 1)

    @property
    def fits_float32(self) -> bool:
        """Whether float32 has the range for vectors that live on the lightest nodes."""
        return bool(self.metric.min() > 1e-20)

    @cached_property
    def _noise_scales(self) -> Array:
        return 1 / np.sqrt(self.size * self.metric)

    def dense(self) -> Array:
        """Return the symmetric matrix M^½ A M^-½."""
        indptr, indices, weights, _ = self.graph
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

    def start_block(
        self, width: int, dtype: Any, known: Array | None, rng: np.random.Generator
    ) -> Array:
        """Return the null vector and the known vectors after it, filled up with random ones."""
        known = None if known is None else known[:, : blocks.padded_width(width, dtype)]
        block = self.new_block(width, dtype, known)
        self.randomize(block, 0 if known is None else known.shape[1], rng)
        block[:, : self.n_null] = 1
        return block

    def assign(self, columns: Array, values: Array) -> None:
        """Overwrite some columns of a block."""
        blocks.copy_columns(values, columns)

    def randomize(self, block: Array, first: int, rng: np.random.Generator) -> None:
        """Fill the columns from `first` on with random vectors of about unit length."""
        blocks.randomize(block, first, self._noise_scales, int(rng.integers(2**62)))

    def apply(self, block: Array, out: Array) -> None:
        """Set out to A block."""
        self.recur(block, out, np.array([[1, 0, 0]]))

    def recur(self, current: Array, previous: Array, steps: Array) -> tuple[Array, Array]:
        """Advance yₙ₊₁ = scale · (A − shift) yₙ + keep · yₙ₋₁ in place, a row of `steps` each."""
        stencil, steps = self._stencil(current.dtype.type), steps.astype(current.dtype)
        work = int(self._work[-1]) * current.strides[0] // blocks.CACHE_LINE
        n_workers = n_threads() if work * len(steps) > _LEAST_SHARED_WORK else 1
        share = min(8, 1 + work // (4 * _LEAST_SHARED_WORK))
        cuts, homes = self._cuts(n_workers * share), range(0, n_workers * share, share)
        batch = max(1, _MOST_CALL_WORK // work)
        for first in range(0, len(steps), batch):
            part = steps[first : first + batch]
            claims = np.zeros(len(part) * n_workers * share + 1, np.int64)
            in_parallel(
                partial(run_recurrence, stencil, current, previous, part, cuts, claims), homes
            )
            if len(part) % 2:
                current, previous = previous, current
        return current, previous

    def map_panels(self, task: Callable[[Array], None], block: Array) -> None:
        """Run a task on each panel of columns, cut to the width that multiplies fastest."""
        lanes, width = blocks.padded_width(1, block.dtype), block.shape[1]
        line_bytes = 2 * self.size * blocks.CACHE_LINE  # for a panel of one line and its partner
        step, is_small = 4 * lanes, 2 * line_bytes <= _CACHE_BYTES
        if is_small:
            # Threads that share these rows would pass them to and fro, so each keeps a half.
            step = min(step, blocks.padded_width(-(-width // 2), block.dtype))
        elif line_bytes <= _CACHE_BYTES and len(self.graph.indices) < 4 * self.size:
            step = lanes  # with so few edges the time goes into streaming, so stay in cache
        panels = [block[:, first : first + step] for first in range(0, width, step)]
        if is_small and len(panels) >= n_threads():
            in_parallel(task, panels)
        else:
            for panel in panels:
                task(panel)

    def gram(self, left: Array, right: Array, symmetric: bool = False) -> Array:
        """Return the inner products of all pairs of columns, in float64."""
        return blocks.gram(left, right, self.metric, symmetric)

    def combine(self, block: Array, mixture: Array, out: Array, add: bool = False) -> None:
        """Set out to block @ mixture, or add that to it. `out` may be `block`."""
        blocks.combine(block, mixture, out, add)

    def subtract_multiples(self, block: Array, values: Array, out: Array) -> None:
        """Take from each column of out its value times the block's column."""
        blocks.mix_columns(block, -values, out, 1)

    def norms(self, block: Array) -> Array:
        """Return the length of each column."""
        return np.sqrt(blocks.column_dots(block, block, self.metric))

    def remove_null(self, block: Array) -> None:
        """Make the columns orthogonal to the null vector, if there is one."""
        if self.n_null:
            block -= self.metric @ block

    def _stencil(self, number: type) -> Stencil:
        if number not in self._stencils:
            graph, is_even = self.graph, self.graph.is_even and not self.is_signed
            shares: Array = np.empty(0 if is_even else len(graph.weights), number)
            if is_even:
                scales = self.inverse_mass * graph.weights[:1].sum()
            else:  # scaled before they are rounded, since a weight may be out of float32's range
                scales = np.ones(self.size)
                over_rows(scale_weights, graph, self.inverse_mass, shares)
            terms = scales.astype(number), self.ground.astype(number)
            self._stencils[number] = Stencil(*graph[:2], shares, *terms)
        return self._stencils[number]

    def _cuts(self, count: int) -> Array:
        """Cut the rows into ranges of equal work. Rows are independent, so any cut will do."""
        return np.searchsorted(self._work, np.arange(count + 1) * self._work[-1] // count)
