"""The eigenvectors that cuts start from."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.rough import rough_eigenpairs
from graphspectral.multilevel.levels import Level

_EXTRA_VECTORS = 3
# A vector that lives on very light nodes is huge there, and float32 must hold its square.
_MOST_ENTRY = 1e12


def low_eigenpairs(level: Level, k: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return rough values and float32 vectors, a few more than k."""
    count = min(k + _EXTRA_VECTORS, level.size)
    pairs = rough_eigenpairs(Laplacian(level.graph, mass=level.volumes), count, rng)
    vectors = pairs.vectors[:, :count].clip(-_MOST_ENTRY, _MOST_ENTRY)
    return abs(pairs.values[:count]), vectors.astype(np.float32)
