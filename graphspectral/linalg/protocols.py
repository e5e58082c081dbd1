"""All that the filtered eigensolver asks of an operator and of its blocks of vectors."""

from collections.abc import Callable
from typing import Any, Protocol, Self

import numpy as np

from graphspectral.core.arrays import Array


class Block(Protocol):
    """A tall matrix with a row a node. A slice of its columns is only ever copied."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> Any: ...
    def __getitem__(self, columns: tuple[slice, slice], /) -> Self: ...


class Operator[AnyBlock: Block](Protocol):
    """A matrix A, self-adjoint under the inner product of `gram`, with spectrum in [0, bound]."""

    size: int
    bound: float
    n_null: int
    """How many null vectors are known; they are the first columns of a start block."""

    @property
    def fits_float32(self) -> bool:
        """Whether float32 has the range for its vectors."""

    def start_block(
        self, width: int, dtype: Any, known: AnyBlock | None, rng: np.random.Generator
    ) -> AnyBlock:
        """Return the null vectors and the known ones after them, filled up with random ones."""

    def new_block(self, width: int, dtype: Any, start: AnyBlock | None = None) -> AnyBlock:
        """Return a block that begins with the columns of `start` and is zero elsewhere."""

    def assign(self, columns: AnyBlock, values: AnyBlock) -> None:
        """Overwrite some columns of a block."""

    def randomize(self, block: AnyBlock, first: int, rng: np.random.Generator) -> None:
        """Fill the columns from `first` on with random vectors of about unit length."""

    def apply(self, block: AnyBlock, out: AnyBlock) -> None:
        """Set out to A block."""

    def recur(
        self, current: AnyBlock, previous: AnyBlock, steps: Array
    ) -> tuple[AnyBlock, AnyBlock]:
        """Advance yₙ₊₁ = scale · (A − shift) yₙ + keep · yₙ₋₁ in place, a row of `steps` each."""

    def map_panels(self, task: Callable[[AnyBlock], None], block: AnyBlock) -> None:
        """Run a task on each panel of columns, cut to the width that multiplies fastest."""

    def gram(self, left: AnyBlock, right: AnyBlock, symmetric: bool = False) -> Array:
        """Return the inner products of all pairs of columns in float64, mirrored if `symmetric`."""

    def combine(self, block: AnyBlock, mixture: Array, out: AnyBlock, add: bool = False) -> None:
        """Set out to block @ mixture, or add that to it. `out` may be `block`."""

    def subtract_multiples(self, block: AnyBlock, values: Array, out: AnyBlock) -> None:
        """Take from each column of out its value times the block's column."""

    def norms(self, block: AnyBlock) -> Array:
        """Return the length of each column."""
