"""Array types shared by all floors."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Nodes: TypeAlias = Sequence[Hashable]
Seed: TypeAlias = int | np.random.Generator | None


class Csr(NamedTuple):
    """A square sparse matrix as kernels take it. Build it with `as_csr`."""

    indptr: Array
    indices: Array
    weights: Array

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.indptr) - 1


def as_csr(indptr: Array, indices: Array, weights: Array) -> Csr:
    """Give the arrays one fixed set of types, so that each kernel compiles once.

    Unsigned indices also spare numba its check for negative ones.
    """
    return Csr(
        frozen(np.ascontiguousarray(indptr, np.int64)),
        frozen(np.ascontiguousarray(indices, np.int32).view(np.uint32)),
        frozen(np.ascontiguousarray(weights, np.float64)),
    )


def frozen(array: Array) -> Array:
    """Return a read-only view."""
    view = array.view()
    view.flags.writeable = False
    return view


def members_by_label(labels: Array, n_labels: int) -> tuple[Array, Array]:
    """Return `members, bounds`, where members[bounds[i]:bounds[i + 1]] have label i."""
    bounds = np.zeros(n_labels + 1, np.int64)
    np.cumsum(np.bincount(labels, minlength=n_labels), out=bounds[1:])
    # NumPy sorts 16-bit keys by radix, which is ten times faster.
    keys = labels.astype(np.uint16) if n_labels <= 2**16 else labels
    return np.argsort(keys, kind="stable"), bounds


def rows_by_label(labels: Array, n_labels: int) -> list[Array]:
    """Return the rows that have each label."""
    members, bounds = members_by_label(labels, n_labels)
    return np.split(members, bounds[1:-1])
