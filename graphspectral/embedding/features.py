"""Node features for machine learning."""

from dataclasses import replace
from typing import Any

import numpy as np

from graphspectral.attributed.profiles import profiles_of
from graphspectral.attributed.smoothing import Walk
from graphspectral.core.arrays import Array, matrix_of
from graphspectral.core.components import nearest_marked
from graphspectral.core.graph import Graph
from graphspectral.core.names import rows_among
from graphspectral.core.rows import CACHED_NODES
from graphspectral.core.subgraphs import subgraph
from graphspectral.embedding.attributed import blended, structural_width, with_profiles
from graphspectral.embedding.locality import local_order
from graphspectral.io.convert import as_graph, as_unsigned
from graphspectral.io.two_mode import dilation
from graphspectral.linalg.dominant import dominant_eigenpairs
from graphspectral.linalg.operator import REGULARIZATION, Laplacian
from graphspectral.results.embedding import Embedding
from graphspectral.rounding.rotation import unit_rows
from graphspectral.runtime.dispatch import dispatched
from graphspectral.runtime.errors import InputError, Option, check_count
from graphspectral.runtime.memory import check_fits
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import using_threads
from graphspectral.spectral.orientation import fix_signs

LEAST_WIDTH = 2
"""The strongest vector has one sign, so alone it would give all nodes the same unit row."""
_ROLE_WEIGHT = 0.8
_OWN_WEIGHT = 0.5
# Rows this long suit the default penalty of linear classifiers.
ROW_LENGTH = 1.6
_LEAST_AGREEMENT, _LEAST_REACH, _MOST_REACH = 0.6, 0.01, 0.9
_FAINT = 1e-3  # of the regularized degree
_FAINT_ROUNDS = 8
_MOST_ALIGNED_ROWS = 20_000


@dispatched
def embed(
    graph: Any,
    dim: int = 128,
    *,
    features: Any = None,
    directed: bool = False,
    two_mode: bool | None = None,
    start: Embedding | None = None,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Embedding:
    """Return float32 features for each node, from the strongest eigenvectors of
    (D + τ)^-½ A (D + τ)^-½.

    Positive eigenvalues tell a node's group, and negative ones its role. Each vector is weighted
    by the size of λ; each row is scaled to one length, averaged with its neighbours' and scaled
    again. Where neighbours' rows agree, they are smoothed further.
    Isolated nodes get zeros, and so do dimensions beyond the number of nodes.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    dim : int
        The number of dimensions.
    features : matrix, DataFrame, path or list of str, optional
        What else is known of the nodes, as for `communities`. Rows then blend a node's own
        features, those smoothed along the edges, and its place in the graph.
    directed : bool
        Fills half of each row with how the node sends, and half with how it receives.
    two_mode : bool, optional
        Whether a table's two ends, or a matrix's rows and columns, are two kinds of node.
    start : Embedding, optional
        That of an earlier state of the graph. It saves most of the work, and its axes are kept.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Embedding

    Examples
    --------
    >>> features = gs.embed(nx.les_miserables_graph(), 16)
    >>> features.vectors.shape, features.vectors.dtype
    ((77, 16), dtype('float32'))
    """
    graph, dim = as_graph(graph, two_mode=two_mode), check_count("dim", dim)
    check_fits(28 * dim * graph.n_nodes * (1 + directed), f"{dim:,} dimensions", "ask for fewer")
    generator = generator_of(rng)
    with using_threads(n_jobs):
        profiles = profiles_of(graph, features, start, generator)
        if directed:
            if dim % 2 or start is not None or profiles:
                raise InputError(
                    Option("directed", True),
                    " needs an even dim, and cannot take a start or features",
                )
            return _both_roles(as_unsigned(graph, "a directed embedding"), dim, generator)
        width = structural_width(dim, profiles)
        if start is None:
            found = blended(graph, _embed(graph, width, None, generator), profiles, dim, generator)
            return with_profiles(found, graph, profiles)
        if not isinstance(start, Embedding) or start.basis is None or start.vectors.shape[1] != dim:
            raise InputError(
                "start must be an undirected result of embed with ", Option("dim", dim)
            )
        rows = rows_among(graph.nodes, start.nodes)
        if not (rows >= 0).any():
            raise InputError("start has none of this graph's nodes; do the names match?")
        known = start.basis[rows].astype(np.float32)
        known[rows < 0] = 0
        found = blended(graph, _embed(graph, width, known, generator), profiles, dim, generator)
        return with_profiles(_aligned(found, start, rows), graph, profiles)


def _embed(graph: Graph, dim: int, known: Array | None, rng: np.random.Generator) -> Embedding:
    values, basis = np.zeros(0), np.zeros((graph.n_nodes, 0), np.float32)
    features = basis
    if graph.n_edges:
        solve = _solved_in_order if graph.n_nodes > CACHED_NODES else _solved
        values, basis, features = solve(graph, max(dim, LEAST_WIDTH), known, rng)
        kept = shown_columns(values, dim)
        values, features = values[kept], features[:, kept]
    if spare := dim - len(values):
        values, features = np.pad(values, (0, spare)), np.pad(features, ((0, 0), (0, spare)))
    # A node's entry is its neighbours' mean over λ; a small λ would only blow up noise.
    extension = np.diag(np.sign(values) / np.maximum(abs(values), 0.3)).astype(np.float32)
    basis *= np.float32(graph.n_nodes**0.5)
    return Embedding(
        features,
        graph.nodes,
        "features",
        graph.columns,
        extension,
        ROW_LENGTH if dim >= LEAST_WIDTH else None,
        basis.astype(np.float16),
        adjacency=graph.adjacency,
    )


def shown_columns(values: Array, dim: int) -> slice:
    """A single dimension is that of the lesser of two eigenvalues."""
    first = int(values.argmin()) if dim < LEAST_WIDTH else 0
    return slice(first, first + dim)


def _solved(
    graph: Graph, dim: int, known: Array | None, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Return the eigenvalues, their vectors and the features."""
    operator = Laplacian(graph.csr, regularization=REGULARIZATION)
    values, basis = dominant_eigenpairs(operator, dim, rng, known)
    fix_signs(basis)
    features = _features(graph, operator, values, basis, rng)
    del operator
    return values, basis, _spread(graph, features)


def _solved_in_order(
    graph: Graph, dim: int, known: Array | None, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Renumber the nodes first, since products with a large graph mostly wait for memory."""
    order = local_order(graph)
    near = Graph(matrix_of(subgraph(graph.csr, order)), range(graph.n_nodes))
    values, basis, features = _solved(near, dim, None if known is None else known[order], rng)
    rows = np.argsort(order)
    return values, basis.take(rows, axis=0), features.take(rows, axis=0)


def _features(
    graph: Graph, operator: Laplacian, values: Array, basis: Array, rng: np.random.Generator
) -> Array:
    rows = operator.new_block(len(values), np.float32, weighted_rows(basis, values))
    shares = graph.degrees / (graph.degrees + REGULARIZATION * graph.degrees.mean())
    _replace_faint_rows(graph, rows, (shares > _FAINT) & rows.any(axis=1))
    means = operator.new_block(len(values), np.float32)
    operator.apply(rows, means)
    np.subtract(rows, means, out=means)  # the neighbours' sum, over the regularized degree
    means /= np.maximum(shares, _FAINT).astype(np.float32)[:, None]
    labels = graph.components.labels
    is_small = np.bincount(labels, np.einsum("ij,ij->i", basis, basis)) < 0.5
    small = np.where(graph.degrees > 0, np.where(is_small[labels], labels, -1), -2)
    columns = np.s_[:, : len(values)]
    return smoothed_rows(rows[columns], means[columns], values, small, int(rng.integers(2**62)))


def _spread(graph: Graph, rows: Array) -> Array:
    """Smooth the rows further, by as much as neighbours already agree. Where they do, a few labels
    then reach a whole group; where they do not, smoothing would blur roles.
    """
    if graph.signed:
        return rows
    products = np.einsum("ij,ij->i", rows, Walk(graph, 0).step(rows))
    reach = reach_for(float(products[graph.degrees > 0].mean()))
    return unit_rows(Walk(graph, 1).smoothed(rows, reach), ROW_LENGTH) if reach else rows


def reach_for(product: float) -> float:
    """Return that filter's reach or 0, given the mean product of a row and its neighbours' mean."""
    reach = min(4 * (product / ROW_LENGTH**2 - _LEAST_AGREEMENT), _MOST_REACH)
    return reach if reach > _LEAST_REACH else 0


def _replace_faint_rows(graph: Graph, rows: Array, is_clear: Array) -> None:
    """Give a node whose edges are too light to show in the vectors its neighbours' mean."""
    if not len(faint := np.flatnonzero(~is_clear & (graph.degrees > 0))):
        return
    anchors = nearest_marked(graph.csr, is_clear)[faint]
    rows[faint[anchors >= 0]] = rows[anchors[anchors >= 0]]
    ties = graph.adjacency[faint]
    ties.data /= np.repeat(graph.degrees[faint], np.diff(ties.indptr))
    to_clear = (ties * is_clear).tocoo()
    totals = abs(to_clear).sum(axis=1)
    to_clear.data /= np.where(totals > 0, totals, 1)[to_clear.row]
    rows[faint[totals > 0]] = (to_clear @ rows)[totals > 0]
    ties = ties.astype(np.float32)
    for _ in range(_FAINT_ROUNDS):  # faint nodes may hang on each other
        rows[faint] = unit_rows(rows[faint] + ties @ rows)


def weighted_rows(basis: Array, values: Array) -> Array:
    """Weight the vectors by their eigenvalues, and scale the rows to length 1."""
    return unit_rows(
        basis * (abs(values) * np.where(values < 0, _ROLE_WEIGHT, 1)).astype(np.float32)
    )


def smoothed_rows(rows: Array, means: Array, values: Array, small: Array, seed: int) -> Array:
    """Add to each row its neighbours' mean, turned round where λ < 0. `means` is used up.

    `small` is -2 for an isolated node, and the component's number where that is too small for any
    of the vectors: it has only noise, so it gets a direction of its own. Otherwise it is -1.
    """
    means *= np.sign(values).astype(np.float32)
    means += _OWN_WEIGHT * rows
    if len(members := np.flatnonzero(small >= 0)):
        first, second = np.random.default_rng(seed).standard_normal(
            (2, 1024, len(values)), np.float32
        )
        directions = first[small[members] % 1021] + second[small[members] % 1024]
        means[members] = unit_rows(means[members]) / 3 + unit_rows(directions)
    means[small == -2] = 0
    return unit_rows(means, ROW_LENGTH)


def _both_roles(graph: Graph, dim: int, rng: np.random.Generator) -> Embedding:
    """Embed [[0, M], [Mᵀ, 0]]. Its eigenvalues pair up as ±σ, and one of each pair is enough."""
    matrix = graph.adjacency if graph.arcs is None else graph.arcs
    width = max(dim // 2, LEAST_WIDTH)
    joint = _embed(dilation(matrix), 2 * width, None, rng)
    assert joint.extension is not None
    positive = np.sort(np.argsort(-np.sign(joint.extension.diagonal()), kind="stable")[:width])
    roles = unit_rows(joint.vectors[:, positive], ROW_LENGTH / 2**0.5)[:, -(dim // 2) :]
    vectors = np.hstack(np.split(roles, 2))
    return Embedding(
        vectors, graph.nodes, "directed features", graph.columns, adjacency=graph.adjacency
    )


def _aligned(found: Embedding, start: Embedding, rows: Array) -> Embedding:
    """Turn the axes to lie as near as they can to the earlier ones (orthogonal Procrustes)."""
    shared = np.flatnonzero(rows >= 0)
    shared = shared[:: 1 + len(shared) // _MOST_ALIGNED_ROWS]
    left, _, right = np.linalg.svd(found.vectors[shared].T @ start.vectors[rows[shared]])
    turn = left @ right
    return replace(found, vectors=found.vectors @ turn, extension=turn.T @ found.extension @ turn)
