"""The lowest eigenpairs of a graph's Laplacian."""

from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.io.convert import as_graph, as_unsigned
from graphspectral.results.spectra import Fiedler, Spectrum
from graphspectral.runtime.dispatch import dispatched
from graphspectral.runtime.errors import (
    InputError,
    Option,
    check_choice,
    check_count,
    check_number,
    listing,
)
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import using_threads
from graphspectral.spectral.components import lowest_solutions
from graphspectral.spectral.laplacian import KINDS, Kind
from graphspectral.spectral.orientation import fix_signs
from graphspectral.spectral.signed import signed_solutions

DEFAULT_TOLERANCE = 1e-6


@dispatched
def spectrum(
    graph: Any,
    k: int,
    *,
    kind: Kind = "symmetric",
    tol: float = DEFAULT_TOLERANCE,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Spectrum:
    """Return the k smallest eigenpairs L x = λ x of a Laplacian, zeros included.

    Each component gives one exact zero. Every other eigenvalue has a relative error of at most
    `tol`, or an absolute one of 1e-18 of the largest eigenvalue where that is more. Vectors have
    unit length. On a signed graph only a balanced component gives a zero.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    k : int
        The number of eigenpairs.
    kind : {"symmetric", "random_walk", "combinatorial"}
        Which Laplacian.
    tol : float
        Each eigenvalue's relative error.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Spectrum

    Examples
    --------
    >>> gs.spectrum(nx.path_graph(3), 3).values.round(6)
    array([0., 1., 2.])
    """
    check_choice("kind", kind, KINDS)
    tol = check_tolerance(tol)
    graph = as_graph(graph)
    k = check_count("k", k, graph.n_nodes, "a graph has one eigenvalue a node")
    with using_threads(n_jobs):
        solve = signed_solutions if graph.signed else lowest_solutions
        found = solve(graph, k, kind != "combinatorial", tol, generator_of(rng))
    _to_unit_vectors(found.vectors, graph, kind)
    return Spectrum(
        found.values,
        found.vectors,
        found.residuals,
        graph.nodes,
        kind,
        found.solver,
        found.n_iterations,
    )


def fiedler(
    graph: Any,
    kind: Kind = "symmetric",
    *,
    tol: float = DEFAULT_TOLERANCE,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Fiedler:
    """Return the second eigenpair of a connected graph's Laplacian.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    kind : {"symmetric", "random_walk", "combinatorial"}
        Which Laplacian.
    tol : float
        Each eigenvalue's relative error.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Fiedler

    Examples
    --------
    >>> found = gs.fiedler(nx.path_graph("abcd"))
    >>> round(found.value, 6), found.order()
    (0.5, ['a', 'b', 'c', 'd'])
    >>> [sorted(part) for part in found.cut()]
    [['a', 'b'], ['c', 'd']]
    """
    graph = as_unsigned(graph, "fiedler")
    if graph.n_nodes < 2:
        raise InputError("a Fiedler vector needs a graph of at least 2 nodes")
    sizes = sorted(graph.components.sizes.tolist(), reverse=True)
    if len(sizes) > 1:
        raise InputError(
            f"a Fiedler vector needs a connected graph, and this one has {len(sizes):,} components "
            f"with {listing(sizes)} nodes; use ",
            Option("largest_component", True, "as_graph(graph).largest_component()"),
        )
    pairs = spectrum(graph, 2, kind=kind, tol=tol, rng=rng, n_jobs=n_jobs)
    return Fiedler(float(pairs.values[1]), pairs.vectors[:, 1].copy(), kind, graph)


def check_tolerance(tol: float) -> float:
    """Refuse a tolerance that means nothing, or that float64 cannot meet."""
    return check_number("tol", tol, 1e-14, 0.5)


def _to_unit_vectors(vectors: Array, graph: Graph, kind: Kind) -> None:
    """Turn solutions of L y = λ M y into unit eigenvectors of the Laplacian, in place."""
    if kind == "symmetric":
        labels, degrees = graph.components.labels, np.where(graph.degrees > 0, graph.degrees, 1)
        vectors *= np.sqrt(degrees / np.bincount(labels, degrees)[labels])[:, None]
    else:
        vectors /= np.sqrt(np.einsum("ij,ij->j", vectors, vectors))
    fix_signs(vectors)
