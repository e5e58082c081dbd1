"""Laplacian positional encodings for a data set of many graphs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.io.batches import disjoint_union
from graphspectral.runtime.errors import check_count
from graphspectral.runtime.memory import check_fits
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import using_threads
from graphspectral.spectral.components import Solved, solve_components

_TOLERANCE = 1e-9  # so that vectors are about as exact as float32 can show
_LEAST_GAP = 1e-6
_COLOURING_ROUNDS = 4


def positional_encodings(
    graphs: Iterable[Any],
    dim: int,
    *,
    return_eigenvalues: bool = False,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Any:
    """Return each graph's lowest nontrivial eigenvectors of the symmetric normalized Laplacian.

    Each has unit length and lives on one component. Its sign follows from the graph and not from
    the order of the nodes, unless a symmetry leaves no choice. Columns beyond those that a graph
    has are zero.

    Parameters
    ----------
    graphs : iterable of graph-like
        Anything that `as_graph` takes, for each graph.
    dim : int
        The number of columns.
    return_eigenvalues : bool
        Whether to return the eigenvalues too.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    encodings : list of array
        For each graph, float32 values with a row a node, in the graph's order.
    eigenvalues : array
        Only on request: a row for each graph, with zeros for the columns that are.

    Examples
    --------
    >>> [rows.shape for rows in gs.positional_encodings([nx.path_graph(3), nx.cycle_graph(9)], 4)]
    [(3, 4), (9, 4)]
    """
    dim = check_count("dim", dim)
    union, bounds = disjoint_union(graphs, "positional_encodings")
    check_fits(24 * dim * union.n_nodes, f"{dim:,} dimensions", "ask for fewer")
    rows = np.zeros((union.n_nodes, dim), np.float32)
    values = np.zeros((len(bounds) - 1, dim), np.float32)
    with using_threads(n_jobs):
        solved = solve_components(union, dim + 1, True, _TOLERANCE, generator_of(rng))
        batches = [batch.without_null() for batch in solved]
    owners = [np.searchsorted(bounds, batch.members[:, 0], "right") - 1 for batch in batches]
    colours = _colours(union)
    for batch, owner, ranks in zip(batches, owners, _ranks(batches, owners), strict=True):
        vectors = _oriented(batch, union.degrees, colours)
        components, pairs = np.nonzero(ranks < dim)
        columns = ranks[components, pairs]
        rows[batch.members[components], columns[:, None]] = vectors[components, :, pairs]
        values[owner[components], columns] = batch.values[components, pairs]
    encodings = np.split(rows, bounds[1:-1]) if len(values) else []
    return (encodings, values) if return_eigenvalues else encodings


def _ranks(batches: list[Solved], owners: list[Array]) -> list[Array]:
    """Return each eigenvalue's rank among those of its graph, in the shape of each batch."""
    if not batches:
        return []
    shapes = [batch.values.shape for batch in batches]
    values = np.concatenate([batch.values.ravel() for batch in batches])
    graphs = np.concatenate([np.repeat(o, s[1]) for o, s in zip(owners, shapes, strict=True)])
    order, ranks = np.lexsort((values, graphs)), np.empty(len(values), np.int64)
    in_order = graphs[order]
    ranks[order] = np.arange(len(order)) - np.searchsorted(in_order, in_order)
    pieces = np.split(ranks, np.cumsum([batch.values.size for batch in batches])[:-1])
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]


def _colours(graph: Graph) -> Array:
    """Give each node a number that depends on its surroundings alone (Weisfeiler and Leman)."""
    walk = sp.diags_array(1 / np.where(graph.degrees > 0, graph.degrees, 1)) @ graph.adjacency
    colours: Array = np.sin(np.diff(graph.adjacency.indptr))
    for _ in range(_COLOURING_ROUNDS):
        colours = np.sin(1 + 2 * colours + 3 * (walk @ colours))
    return colours


def _oriented(batch: Solved, degrees: Array, colours: Array) -> Array:
    """Return unit vectors, each signed by an odd function of its entries and the nodes' colours.

    Where a symmetry makes that zero, any sign will do, but later vectors must follow the choice.
    So each vector joins the colours, unless its eigenvalue is repeated and leaves it arbitrary.
    """
    masses, colours = degrees[batch.members], colours[batch.members]
    vectors = batch.vectors * np.sqrt(masses / masses.sum(axis=1, keepdims=True))[:, :, None]
    is_apart = np.diff(batch.values, prepend=-1, append=3) > _LEAST_GAP
    for i in range(vectors.shape[2]):
        column = vectors[:, :, i]
        is_wrong = np.sum(column * np.cos(colours + column * column), axis=1) < 0
        column[is_wrong] *= -1
        colours = colours + column * (is_apart[:, i] & is_apart[:, i + 1])[:, None]
    return np.asarray(vectors)
