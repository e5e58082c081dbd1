"""The operator and block protocols, on shards. The solver and the kernels are the usual ones."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array, csr_of
from graphspectral.distributed.tiles import TiledGraph
from graphspectral.linalg import blocks
from graphspectral.linalg.product import Stencil, run_recurrence
from graphspectral.runtime.errors import InputError


@dataclass
class Sharded:
    """Some columns of a block. Tasks never change a shard: writing swaps the list's items."""

    shards: list[Any]
    """A future for each shard, or None while the block is all zeros."""
    columns: range
    dtype: Any

    @property
    def shape(self) -> tuple[int, ...]:
        return -1, len(self.columns)

    @property
    def pieces(self) -> list[tuple[Any, slice]]:
        """Each shard with these columns, for a task to pass to `columns_of`."""
        return [(shard, slice(self.columns.start, self.columns.stop)) for shard in self.shards]

    def __getitem__(self, columns: tuple[slice, slice], /) -> Sharded:
        return Sharded(self.shards, self.columns[columns[1]], self.dtype)


def columns_of(piece: tuple[Array, slice]) -> Array:
    """Return the columns that a piece stands for."""
    return piece[0][:, piece[1]]


def whole_block(values: Array, dtype: Any = None, width: int = 0) -> Array:
    """Return a new block that begins with these columns."""
    block = blocks.new_block(len(values), width or values.shape[1], dtype or values.dtype)
    block[:, : values.shape[1]] = values
    return block


class ShardedLaplacian:
    """As `Laplacian`. Without regularization each component gives a null vector."""

    fits_float32, bound = True, 2.0

    def __init__(
        self, graph: TiledGraph, normalized: bool = True, regularization: float = 0
    ) -> None:
        self.graph, self.grid, self.size = graph, graph.grid, graph.n_nodes
        self.n_null = 0 if regularization else len(graph.components.sizes)
        self.unit = 1.0 if normalized else graph.largest_degree
        mean_degree = graph.volume / self.size
        self.terms = self.grid.each(
            _row_terms,
            graph.degrees,
            graph.sizes,
            regularization * mean_degree,
            normalized,
            mean_degree,
            graph.largest_degree,
        )
        total = sum(self.grid.gather(self.grid.each(lambda terms: terms[0].sum(), self.terms)))
        self.metric = self.grid.each(lambda terms, total: terms[0] / total, self.terms, total)
        self._stencils: dict[Any, list[list[Any]]] = {}

    def lazy_walk(self) -> ShardedLaplacian:
        """Return, for `recur` alone, I − a walk that stays put with an average edge's weight."""
        graph, walk = self.graph, copy(self)
        loop = graph.volume / (2 * graph.n_edges)
        walk.terms = self.grid.each(_walk_terms, graph.degrees, loop, graph.largest_degree)
        return walk

    def new_block(self, width: int, dtype: Any, start: Sharded | None = None) -> Sharded:
        width = blocks.padded_width(width, dtype)
        shards: list[Any] = [None] * self.grid.n_shards
        if start is not None:
            shards = self.grid.each(
                lambda piece: whole_block(columns_of(piece), dtype, width), start.pieces
            )
        return Sharded(shards, range(width), np.dtype(dtype))

    def start_block(
        self, width: int, dtype: Any, known: Sharded | None, rng: np.random.Generator
    ) -> Sharded:
        width = blocks.padded_width(width, dtype)
        if self.size < 2 * width:
            raise InputError(f"{self.size:,} nodes are too few for this on a cluster; use gs.read")
        known = None if known is None else known[:, :width]
        block = self.new_block(width, dtype, known)
        self.randomize(block, 0 if known is None else known.shape[1], rng)
        if self.n_null:
            block.shards[:] = self.grid.each(
                _with_null_vectors, block.shards, self.graph.components.labels, self.n_null
            )
        return block

    def randomize(self, block: Sharded, first: int, rng: np.random.Generator) -> None:
        seeds = rng.integers(2**62, size=self.grid.n_shards).tolist()
        form = len(block.columns), block.dtype, first, self.size
        block.shards[:] = self.grid.each(_randomized, block.shards, self.metric, seeds, form)

    def assign(self, columns: Sharded, values: Sharded) -> None:
        columns.shards[:] = self.grid.each(_assigned, columns.pieces, values.pieces)

    def spread(self, shards: list[Any], dtype: Any) -> list[Any]:
        """Return, for each shard, the terms of W @ block over the largest degree."""
        number, scale = np.dtype(dtype).type, self.graph.largest_degree
        if number not in self._stencils:
            tiles = self.graph.tiles
            self._stencils[number] = self.grid.tiles(
                lambda i, j: (_stencil, tiles[i][j], scale, number)
            )
        return self.grid.across(_tile_products, self._stencils[number], shards)

    def apply(self, block: Sharded, out: Sharded) -> None:
        self.recur(block, out, np.array([[1, 0, 0]]))

    def recur(self, current: Sharded, previous: Sharded, steps: Array) -> tuple[Sharded, Sharded]:
        for step in steps.tolist():
            terms = self.spread(current.shards, current.dtype)
            earlier = previous.shards if step[2] else None
            previous.shards[:] = self.grid.each(
                _advanced, current.shards, earlier, terms, self.terms, tuple(step)
            )
            current, previous = previous, current
        return current, previous

    def map_panels(self, task: Callable[[Sharded], None], block: Sharded) -> None:
        for first in range(0, block.shape[1], 64):
            task(block[:, first : first + 64])

    def gram(self, left: Sharded, right: Sharded, symmetric: bool = False) -> Array:
        grams = self.grid.each(blocks.gram, left.shards, right.shards, self.metric, symmetric)
        return np.sum(self.grid.gather(grams), axis=0)

    def combine(self, block: Sharded, mixture: Array, out: Sharded, add: bool = False) -> None:
        out.shards[:] = self.grid.each(
            _combined, block.pieces, mixture, out.shards if add else None
        )

    def subtract_multiples(self, block: Sharded, values: Array, out: Sharded) -> None:
        self.combine(block, -np.diag(values), out, add=True)

    def norms(self, block: Sharded) -> Array:
        squares = self.grid.each(blocks.column_dots, block.shards, block.shards, self.metric)
        return np.sqrt(np.sum(self.grid.gather(squares), axis=0))


def _row_terms(
    degrees: Array, size: int, tau: float, normalized: bool, mean: float, largest: float
) -> tuple[Array, Array, Array]:
    """Return the mass, which padding lacks, the diagonal, and the factors of `spread`."""
    raised = degrees + tau
    mass = np.where(raised > 0, raised, mean) if normalized else np.full(len(degrees), largest)
    return mass * (np.arange(len(mass)) < size), raised / mass, largest / mass


def _walk_terms(degrees: Array, loop: float, largest: float) -> tuple[Array, Array, Array]:
    mass = degrees + loop
    return mass, degrees / mass, largest / mass


def _stencil(tile: sp.csr_array, scale: float, number: type) -> Stencil:
    """The ground cancels each row's own entry, which leaves minus the plain product."""
    indptr, indices, weights, _ = csr_of(tile)
    shares, ground = weights / scale, -tile.sum(axis=1) / scale
    return Stencil(
        indptr, indices, shares.astype(number), np.ones(len(ground), number), ground.astype(number)
    )


def _tile_products(stencils: list[Stencil], shards: list[Array]) -> Array:
    total = blocks.new_block(len(shards[0]), shards[0].shape[1], shards[0].dtype)
    cuts = np.array([0, len(total)])
    for keep, (stencil, shard) in enumerate(zip(stencils, shards, strict=True)):
        steps = np.array([[-1, 0, keep > 0]], total.dtype)
        run_recurrence(Stencil(*stencil), shard, total, steps, cuts, np.zeros(2, np.int64), 0)
    return total


def _advanced(
    current: Array, previous: Array | None, sums: tuple[Array, ...], terms: Any, step: Any
) -> Array:
    (_, diagonal, factors), (scale, shift, keep) = terms, step
    out = blocks.new_block(len(current), current.shape[1], current.dtype)
    blocks.add_scaled_rows(current, scale * (diagonal - shift), out)
    for partial in sums:
        blocks.add_scaled_rows(partial, -scale * factors, out)
    if previous is not None:
        blocks.add_scaled_rows(previous, np.full(len(out), keep), out)
    return out


def _randomized(block: Array | None, metric: Array, seed: int, form: Any) -> Array:
    width, dtype, first, size = form
    block = blocks.new_block(len(metric), width, dtype) if block is None else whole_block(block)
    scales = np.divide(1, np.sqrt(size * metric), out=np.zeros(len(metric)), where=metric > 0)
    blocks.randomize(block, first, scales, seed)
    return block


def _with_null_vectors(block: Array, components: Array, n_null: int) -> Array:
    block = whole_block(block)
    block[:, :n_null] = components[:, None] == np.arange(n_null)
    return block


def _assigned(target: Any, values: Any) -> Array:
    block = whole_block(target[0])
    block[:, target[1]] = columns_of(values)
    return block


def _combined(piece: Any, mixture: Array, added: Array | None) -> Array:
    source, width = columns_of(piece), mixture.shape[1]
    if added is None:
        out = blocks.new_block(len(source), width, source.dtype)
    else:
        out = whole_block(added)
    blocks.combine(np.ascontiguousarray(source), mixture, out, add=added is not None)
    return out
