"""The strongest eigenvectors of a normalized adjacency matrix, of either sign, found roughly."""

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.linalg.chebyshev import chebyshev_steps, growth_rate
from graphspectral.linalg.dense import dense_is_cheaper
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.protocols import Block, Operator
from graphspectral.linalg.ritz import rayleigh_ritz
from graphspectral.runtime.progress import progress

_DEGREE, _WARM_DEGREE = 22, 3
_MOST_GROWTH = 7.0


def dominant_eigenpairs(
    operator: Laplacian, count: int, rng: np.random.Generator, known: Array | None = None
) -> tuple[Array, Array]:
    """Return the `count` eigenvalues of I − A that are largest in size, with unit vectors of its
    symmetric form. The filter's degree is fixed, and far lower from `known` vectors.
    """
    roots = np.sqrt(operator.metric)[:, None]
    if dense_is_cheaper(operator, count // 2):
        values, vectors = np.linalg.eigh(np.eye(operator.size) - operator.dense())
    else:
        dtype = np.float32 if operator.fits_float32 else np.float64
        roots = roots.astype(dtype)
        vectors = operator.start_block(count, dtype, None if known is None else known / roots, rng)
        values, vectors = dominant_block(
            operator, vectors, rng, _DEGREE if known is None else _WARM_DEGREE
        )
        vectors *= roots
    strongest = np.argsort(-abs(values), kind="stable")[:count]
    return values[strongest], np.take(vectors, strongest, axis=1).astype(np.float32, copy=False)


def dominant_block[AnyBlock: Block](
    operator: Operator[AnyBlock], block: AnyBlock, rng: np.random.Generator, degree: int = _DEGREE
) -> tuple[Array, AnyBlock]:
    """Filter a block towards both ends of the spectrum, and return its Ritz pairs for I − A."""
    radius, left = 0.1, degree
    with progress("features") as report:
        while left:
            # The polynomial is even or odd about 1, so both ends grow alike.
            n_steps = min(left, 1 + int(_MOST_GROWTH / growth_rate(0, 1 - radius, 1 + radius)))
            steps = chebyshev_steps(1 - radius, 1 + radius, 0, n_steps)
            spare = operator.new_block(block.shape[1], block.dtype)
            result = operator.recur(block, spare, steps)[0]
            if result is not block:
                operator.assign(block, result)
            del result, spare
            pairs = rayleigh_ritz(operator, block, rng)
            radius = max(0.02, 0.95 * float(np.hypot(1 - pairs.values, pairs.residuals).min()))
            left -= n_steps
            report(1 - left / degree)
    return 1 - pairs.values, block
