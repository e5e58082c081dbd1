"""Rough eigenvectors: starts for rounding and for the exact solver, and never answers."""

from dataclasses import replace

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.components import find_components
from graphspectral.linalg.blocks import padded_width
from graphspectral.linalg.dense import dense_eigenpairs, dense_is_cheaper
from graphspectral.linalg.filtered import Filter
from graphspectral.linalg.operator import Laplacian
from graphspectral.linalg.ritz import Eigenpairs
from graphspectral.multilevel.grouping import coarsen
from graphspectral.multilevel.levels import Level
from graphspectral.runtime.memory import check_fits

_MOST_PRODUCTS = 600
_N_SPARE = 4
_ROUNDING_ANGLE, _COARSE_ANGLE = 0.15, 0.3
MESH_DEPTH = 40
"""A graph whose breadth-first search takes this many steps is like a mesh."""
_LEAST_COARSENED = 5000
_SHRINKING = 25
# A cluster that hangs on less than this has a low eigenvector of its own, so it stays a node.
_LEAST_LINK = 2e-3


def rough_eigenpairs(operator: Laplacian, k: int, rng: np.random.Generator) -> Eigenpairs[Array]:
    """Return k vectors within a few degrees of the spectrum's low end, and some rougher ones."""
    width, count, depth = padded_width(k + max(_N_SPARE, k // 4), np.float32), k + _N_SPARE, 0
    check_fits(16 * width * operator.size, f"{k:,} eigenvectors", "ask for fewer")
    if operator.size >= _LEAST_COARSENED:
        depth = find_components(operator.graph).depths.max()
    pairs = _from_coarser(operator, k, width, depth, _ROUNDING_ANGLE, rng)
    return replace(pairs, values=pairs.values[:count], vectors=pairs.vectors[:, :count])


def _filtered(
    operator: Laplacian,
    k: int,
    known: Array | None,
    width: int,
    angle: float,
    rng: np.random.Generator,
) -> Eigenpairs[Array]:
    """Filter a block until its first k vectors are within the angle, or the budget is spent."""

    def excess(pairs: Eigenpairs[Array]) -> Array:
        gaps = pairs.values[-1] - pairs.values[:k]
        return pairs.residuals[:k] / (angle * np.maximum(gaps, 0.1 * gaps[0] + 1e-12))

    dtype = np.float32 if operator.fits_float32 else float
    block = operator.start_block(width, dtype, known, rng)
    for pairs, _ in Filter(operator).rounds(block, k, excess, rng, None if known is None else 0):
        if excess(pairs).max() <= 1 or pairs.n_iterations > _MOST_PRODUCTS:
            break
    return pairs


def coarse_start(
    operator: Laplacian, width: int, depth: int, rng: np.random.Generator
) -> Array | None:
    """Return a coarser graph's low eigenvectors if the graph is like a mesh, and otherwise None.

    On social networks the low eigenvectors sit on small clusters, which contraction blurs.
    `depth` is that of a breadth-first search.
    """
    if depth < MESH_DEPTH or operator.size < _LEAST_COARSENED or operator.is_signed:
        return None
    fine = Level(operator.graph, operator.mass, operator.diagonal * operator.mass)
    size = max(operator.size // _SHRINKING, 10 * width)
    coarse, owners = coarsen(fine, size, rng, least_link=_LEAST_LINK)
    if coarse.size > operator.size / 2:
        return None
    ground = np.bincount(owners, operator.ground * operator.mass)
    coarser = Laplacian(coarse.graph, mass=coarse.volumes, ground=ground)
    pairs = _from_coarser(coarser, 2 * width // 3, width, depth // 2, _COARSE_ANGLE, rng)
    return pairs.vectors[owners]


def _from_coarser(
    operator: Laplacian, k: int, width: int, depth: int, angle: float, rng: np.random.Generator
) -> Eigenpairs[Array]:
    if dense_is_cheaper(operator, width):
        return dense_eigenpairs(operator, min(k + _N_SPARE, operator.size))
    return _filtered(operator, k, coarse_start(operator, width, depth, rng), width, angle, rng)
