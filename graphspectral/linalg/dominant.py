"""The strongest eigenvectors of a normalized adjacency matrix, of either sign, found roughly."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.progress import progress
from graphspectral.linalg.dense import dense_is_cheaper
from graphspectral.linalg.filtered import chebyshev_steps, growth_rate
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.ritz import rayleigh_ritz

_DEGREE, _WARM_DEGREE = 22, 3
_MOST_GROWTH = 7.0


def dominant_eigenpairs(
    operator: Laplacian, count: int, rng: np.random.Generator, known: Array | None = None
) -> tuple[Array, Array]:
    """Return the `count` eigenvalues of I − A that are largest in size, with unit vectors of its
    symmetric form. The filter's degree is fixed, and far lower from `known` vectors.
    """
    roots = np.sqrt(operator.metric)[:, None]
    if dense_is_cheaper(2 * operator.size, count):
        values, vectors = np.linalg.eigh(operator.dense())
    else:
        dtype = np.float32 if operator.fits_float32 else np.float64
        roots = roots.astype(dtype)
        block = operator.start_block(count, dtype, None if known is None else known / roots, rng)
        radius, left = 0.1, _DEGREE if known is None else _WARM_DEGREE
        with progress("features") as report:
            while left:
                # The polynomial is even or odd about 1, so both ends of the spectrum grow alike.
                rate = growth_rate(0, 1 - radius, 1 + radius)
                degree = min(left, 1 + int(_MOST_GROWTH / rate))
                steps = chebyshev_steps(1 - radius, 1 + radius, 0, degree)
                block = operator.recur(block, operator.new_block(count, dtype), steps)[0]
                pairs = rayleigh_ritz(operator, block, rng)
                radius = max(0.02, 0.95 * float(np.hypot(1 - pairs.values, pairs.residuals).min()))
                left -= degree
                report(1 - left / _DEGREE)
        values, vectors = pairs.values, block
        vectors *= roots
    strongest = np.argsort(-abs(1 - values), kind="stable")[:count]
    return 1 - values[strongest], np.take(vectors, strongest, axis=1).astype(np.float32, copy=False)
