"""The lowest eigenpairs of a graph's Laplacian."""

from typing import Any

import numpy as np

from graphspectral.core.arrays import Array, Seed
from graphspectral.core.errors import InputError, check_choice, check_count, check_number, listing
from graphspectral.core.graph import Graph
from graphspectral.core.memory import check_fits
from graphspectral.core.threads import using_threads
from graphspectral.io.convert import as_graph
from graphspectral.results.spectra import Fiedler, Spectrum
from graphspectral.spectral.components import Solved, fix_signs, solve_components
from graphspectral.spectral.laplacian import KINDS, Kind

DEFAULT_TOLERANCE = 1e-6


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
    unit length.

    >>> gs.spectrum(nx.path_graph(3), 3).values.round(6)
    array([0., 1., 2.])
    """
    check_choice("kind", kind, KINDS)
    tol = check_tolerance(tol)
    graph = as_graph(graph)
    k = check_count("k", k, graph.n_nodes, "a graph has one eigenvalue a node")
    with using_threads(n_jobs):
        found = lowest_solutions(graph, k, kind != "combinatorial", tol, np.random.default_rng(rng))
    values, vectors, residuals, solver, n_iterations = found
    _to_unit_vectors(vectors, graph, kind)
    return Spectrum(values, vectors, residuals, graph.nodes, kind, solver, n_iterations)


def fiedler(
    graph: Any,
    kind: Kind = "symmetric",
    *,
    tol: float = DEFAULT_TOLERANCE,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Fiedler:
    """Return the second eigenpair of a connected graph's Laplacian.

    >>> found = gs.fiedler(nx.path_graph("abcd"))
    >>> round(found.value, 6), found.order()
    (0.5, ['a', 'b', 'c', 'd'])
    >>> [sorted(part) for part in found.cut()]
    [['a', 'b'], ['c', 'd']]
    """
    graph = as_graph(graph)
    if graph.n_nodes < 2:
        raise InputError("a Fiedler vector needs a graph of at least 2 nodes")
    sizes = sorted(graph.components.sizes.tolist(), reverse=True)
    if len(sizes) > 1:
        raise InputError(
            f"a Fiedler vector needs a connected graph, and this one has {len(sizes):,} components "
            f"with {listing(sizes)} nodes; use as_graph(graph).largest_component()"
        )
    pairs = spectrum(graph, 2, kind=kind, tol=tol, rng=rng, n_jobs=n_jobs)
    return Fiedler(float(pairs.values[1]), pairs.vectors[:, 1].copy(), kind, graph)


def check_tolerance(tol: float) -> float:
    """Refuse a tolerance that means nothing, or that float64 cannot meet."""
    return check_number("tol", tol, 1e-14, 0.5)


def lowest_solutions(
    graph: Graph, k: int, normalized: bool, tol: float, rng: np.random.Generator
) -> tuple[Array, Array, Array, str, int]:
    """Solve L y = λ M y on a whole graph: values, vectors, residuals, solver and iterations.

    Each vector lives on one component, where its mass-weighted mean square is 1.
    """
    check_fits(8 * k * graph.n_nodes, f"{k:,} eigenvectors", "ask for fewer")
    labels, n_null = graph.components.labels, min(k, len(graph.components.sizes))
    values, vectors, residuals = np.zeros(k), np.zeros((graph.n_nodes, k)), np.zeros(k)
    solver, n_iterations = "components", 0
    if k > n_null:
        solved = list(solve_components(graph, k - n_null + 1, normalized, tol, rng))
        _merge_lowest(solved, values[n_null:], vectors[:, n_null:], residuals[n_null:])
        solver, n_iterations = solved[0].solver, sum(batch.n_iterations for batch in solved)
    in_null = np.flatnonzero(labels < n_null)
    vectors[in_null, labels[in_null]] = 1
    return values, vectors, residuals, solver, n_iterations


def _merge_lowest(solved: list[Solved], values: Array, vectors: Array, residuals: Array) -> None:
    """Fill the outputs with the lowest nonzero eigenpairs of all components."""
    candidates = np.concatenate([batch.values[:, 1:].ravel() for batch in solved])
    chosen = np.argsort(candidates, kind="stable")[: len(values)]
    values[:] = candidates[chosen]
    first = 0
    for batch in solved:
        n_components, n_pairs = batch.values[:, 1:].shape
        columns = np.flatnonzero((chosen >= first) & (chosen < first + n_components * n_pairs))
        components, pairs = np.divmod(chosen[columns] - first, n_pairs)
        residuals[columns] = batch.residuals[components, pairs + 1]
        if np.array_equal(pairs, np.arange(len(values))) and n_components == 1:
            vectors[batch.members[0]] = batch.vectors[0, :, 1:]  # whole rows: far faster
        else:
            rows = batch.members[components]
            vectors[rows, columns[:, None]] = batch.vectors[components, :, pairs + 1]
        first += n_components * n_pairs


def _to_unit_vectors(vectors: Array, graph: Graph, kind: Kind) -> None:
    """Turn solutions of L y = λ M y into unit eigenvectors of the Laplacian, in place."""
    if kind == "symmetric":
        labels, degrees = graph.components.labels, np.where(graph.degrees > 0, graph.degrees, 1)
        vectors *= np.sqrt(degrees / np.bincount(labels, degrees)[labels])[:, None]
    else:
        vectors /= np.sqrt(np.einsum("ij,ij->j", vectors, vectors))
    fix_signs(vectors)
