"""Laplacian eigenmaps (Belkin and Niyogi, 2003)."""

import math
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.components import Components
from graphspectral.embedding.packing import shelved
from graphspectral.io.convert import as_unsigned
from graphspectral.results.embedding import Embedding
from graphspectral.runtime.errors import check_count
from graphspectral.runtime.memory import check_fits
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import using_threads
from graphspectral.spectral.components import solve_components
from graphspectral.spectral.orientation import fix_signs
from graphspectral.spectral.spectrum import DEFAULT_TOLERANCE, check_tolerance

# Large networks have crowds of nearly equal eigenvalues, and each draws as well as the least.
_MOST_EXACT_NODES, _LARGE_TOLERANCE = 200_000, 0.03


def eigenmap(
    graph: Any,
    dim: int = 2,
    *,
    tol: float | None = None,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Embedding:
    """Return the lowest solutions of L y = λ D y after the constant one, with yᵀDy = 1.

    Each component of a disconnected graph gets its own eigenmap, shrunk to a width that follows
    its number of nodes, and a place of its own in the first two dimensions.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    dim : int
        The number of dimensions.
    tol : float, optional
        The relative error of each dimension's λ, which is its roughness along the edges. By
        default it is 1e-6, and 0.03 where a component has more than 200,000 nodes.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Embedding

    Examples
    --------
    >>> gs.eigenmap(nx.cycle_graph(10))
    <Embedding: eigenmap of 10 nodes in 2 dimensions>
    """
    graph = as_unsigned(graph, "eigenmap")
    if tol is None:
        is_large = graph.components.sizes.max(initial=0) > _MOST_EXACT_NODES
        tol = _LARGE_TOLERANCE if is_large else DEFAULT_TOLERANCE
    tol = check_tolerance(tol)
    dim = check_count("dim", dim, max(graph.n_nodes - 1, 0), "n nodes span only n − 1 dimensions")
    check_fits(8 * dim * graph.n_nodes, f"{dim:,} dimensions", "ask for fewer")
    vectors = np.zeros((graph.n_nodes, dim))
    with using_threads(n_jobs):
        for batch in solve_components(graph, dim + 1, True, tol, generator_of(rng)):
            volumes = graph.degrees[batch.members].sum(axis=1)[:, None, None]
            coordinates = batch.vectors[:, :, 1:] / np.sqrt(volumes)
            vectors[batch.members, : coordinates.shape[2]] = coordinates
    fix_signs(vectors)
    gains = np.ones(dim)
    if len(graph.components.sizes) > 1:
        _set_apart(vectors, graph.components)
    else:  # each entry is its neighbours' mean over 1 − λ, which says nothing where λ is near 1
        strengths = 1 - batch.values[0, 1:]
        np.divide(1, strengths, out=gains, where=abs(strengths) > 0.1)
    return Embedding(vectors, graph.nodes, "eigenmap", graph.columns, np.diag(gains))


def _set_apart(vectors: Array, components: Components) -> None:
    """Pack the components in rows of squares, largest first. The largest keeps its coordinates."""
    sizes, labels = components.sizes, components.labels
    reach = np.zeros(len(sizes))
    np.maximum.at(reach, labels, abs(vectors).max(axis=1))
    ranking = np.argsort(-sizes, kind="stable")
    radii = (reach[ranking[0]] or 1) * np.sqrt(sizes / sizes.max())
    vectors *= (radii / np.where(reach > 0, reach, 1))[labels, None]

    sides = 3 * radii[ranking]
    row_length = math.inf if vectors.shape[1] == 1 else 1.5 * np.linalg.norm(sides)
    centres = np.zeros((len(sizes), 2))
    centres[ranking] = shelved(np.column_stack([sides, sides]), float(row_length))
    vectors[:, :2] += (centres - centres[ranking[0]])[labels, : vectors.shape[1]]
