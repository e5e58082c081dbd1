"""The only doors for vector data: rows become nodes, and similar rows are joined."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import scipy.sparse as sp

from graphspectral.builders.neighbours import (
    EUCLIDEAN,
    centred,
    nearest_neighbours,
    refusing_bad_input,
    whitened,
)
from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.graph import Graph
from graphspectral.core.names import check_distinct
from graphspectral.io.assembly import Description, graph_from_matrix
from graphspectral.io.convert import is_instance
from graphspectral.io.foreign import plain
from graphspectral.runtime.errors import (
    InputError,
    check_choice,
    check_count,
    check_number,
    listing,
)
from graphspectral.runtime.memory import check_fits
from graphspectral.runtime.seeds import Seed

Weights = Literal["local", "heat", "binary"]
Kernel = Literal["rbf", "polynomial", "sigmoid", "cosine"]

N_NEIGHBORS = 10
_LEAST_WEIGHT = 1e-8
"""No neighbour weighs less, so that an outlier stays attached."""
_BEYOND_COPIES = 1e-3  # for the other edges of a row whose nearest neighbours are all its copies
_MEDIAN_SAMPLE = 1000


def knn_graph(
    X: Any,
    n_neighbors: int = N_NEIGHBORS,
    *,
    weights: Weights = "local",
    mutual: bool = False,
    metric: Any = "euclidean",
    approximate: bool = False,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Graph:
    """Join each row of X to its nearest ones.

    With σᵢ the mean distance from row i to its neighbours, an edge of length d weighs
    exp(−2 d² / (σᵢ σⱼ)) for "local", the same with the median σ for "heat", and 1 for "binary".
    Weighted edges that only one end chose count half. Copies of a row share their neighbours, and
    do not crowd them out.

    Parameters
    ----------
    X : matrix or DataFrame
        A row for each point. A DataFrame's index names the nodes.
    n_neighbors : int
        How many each row chooses.
    weights : {"local", "heat", "binary"}
        How a length becomes a weight.
    mutual : bool
        Keeps only the edges that both ends chose.
    metric : str or callable
        Any of scikit-learn's distances.
    approximate : bool
        Searches with pynndescent, from the extra of this name.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Graph

    Examples
    --------
    >>> gs.knn_graph([[0.0], [1.0], [9.0], [10.0]], 1, weights="binary").adjacency.toarray()[0]
    array([0., 1., 0., 0.])
    """
    check_choice("weights", weights, ("local", "heat", "binary"))
    n_neighbors = check_count("n_neighbors", n_neighbors)
    points, nodes = _as_points(X)
    distinct, owners = _distinct_rows(points)
    points, metric = whitened(points[distinct], metric, points)
    distances, indices = nearest_neighbours(points, n_neighbors, metric, approximate, rng, n_jobs)
    is_found = (indices != np.arange(len(distinct))[:, None]) & np.isfinite(distances)
    distances, values = np.where(is_found, distances, 0), np.ones(distances.shape)
    if weights != "binary" and distances.size:
        scales = distances.sum(axis=1) / np.maximum(is_found.sum(axis=1), 1)
        scales[scales == 0] = scales.max() or 1
        if weights == "heat":
            scales[:] = np.median(scales)
        exponents = (distances / scales[:, None]) * (distances / scales[indices])
        values = np.maximum(np.exp(-2 * exponents), _LEAST_WEIGHT)
        if len(distinct) <= n_neighbors:  # all would be neighbours, however far apart
            values[np.bincount(owners) > n_neighbors] *= _BEYOND_COPIES
    steps = np.arange(len(distinct) + 1) * distances.shape[1]
    chosen = sp.csr_array(
        ((values * is_found).ravel(), indices.ravel(), steps), shape=(len(distinct),) * 2
    )
    chosen.sum_duplicates()
    chosen.eliminate_zeros()
    if mutual:
        matrix = chosen.minimum(chosen.T)
    else:
        matrix = chosen.maximum(chosen.T) if weights == "binary" else (chosen + chosen.T) / 2
    if len(distinct) < len(nodes):
        matrix = _with_copies(matrix, distinct, owners)
    return _graph(matrix, nodes, None if weights == "binary" else f"{weights} similarity")


def radius_graph(
    X: Any, radius: float, *, metric: Any = "euclidean", n_jobs: int | None = None
) -> Graph:
    """Join rows of X that are at most `radius` apart, with weight 1.

    Parameters
    ----------
    X : matrix or DataFrame
        A row for each point. A DataFrame's index names the nodes.
    radius : float
        The greatest length of an edge.
    metric : str or callable
        Any of scikit-learn's distances.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Graph

    Examples
    --------
    >>> gs.radius_graph([[0.0], [1.0], [9.0]], 2)
    <Graph: 3 nodes, 1 edge, unweighted>
    """
    from sklearn.neighbors import NearestNeighbors

    points, nodes = _as_points(X)
    radius = check_number("radius", radius)
    points, metric = whitened(points, metric, points)
    if metric in EUCLIDEAN and not sp.issparse(points):
        points = centred(points)
    with refusing_bad_input():
        search = NearestNeighbors(radius=radius, metric=metric, n_jobs=n_jobs).fit(points)
        probes = points[:: 1 + len(nodes) // 50]
        n_links = search.radius_neighbors_graph(probes).nnz / probes.shape[0] * len(nodes)
        check_fits(60 * n_links, "this radius", "lower it, or use knn_graph")
        matrix = sp.csr_array(search.radius_neighbors_graph())
    matrix.sort_indices()
    return _graph(matrix.maximum(matrix.T), nodes, None)


def kernel_graph(
    X: Any,
    kernel: Kernel = "rbf",
    *,
    gamma: float | None = None,
    degree: float = 3,
    coef0: float = 1,
) -> Graph:
    """Join all rows of X, weighted by a kernel, unless it is negative or under 1e-250 of the most.

    - "rbf": exp(−γ ‖x − y‖²), where γ is by default 1 / the median of ‖x − y‖²
    - "polynomial": (γ x·y + coef0)^degree, and "sigmoid": tanh(γ x·y + coef0), with the same γ
    - "cosine": x·y / (‖x‖ ‖y‖)

    Parameters
    ----------
    X : matrix or DataFrame
        A row for each point. A DataFrame's index names the nodes.
    kernel : {"rbf", "polynomial", "sigmoid", "cosine"}
        Which of those.
    gamma : float, optional
        The factor γ.
    degree : float
        That of the polynomial kernel.
    coef0 : float
        The constant in the polynomial and sigmoid kernels.

    Returns
    -------
    Graph

    Examples
    --------
    >>> gs.kernel_graph([[1, 0], [1, 1], [-1, 0]], "cosine")
    <Graph: 3 nodes, 1 edge, weighted by the cosine kernel>
    """
    from sklearn.metrics.pairwise import pairwise_kernels

    check_choice("kernel", kernel, ("rbf", "polynomial", "sigmoid", "cosine"))
    points, nodes = _as_points(X)
    check_fits(48 * len(nodes) ** 2, f"a kernel on {len(nodes):,} rows", "use knn_graph")
    if kernel == "rbf" and not sp.issparse(points):
        points = centred(points)
    gamma = usual_gamma(points, kernel) if gamma is None else check_number("gamma", gamma)
    options = {"gamma": gamma, "degree": degree, "coef0": coef0}
    with refusing_bad_input():
        values = pairwise_kernels(points, metric=kernel, filter_params=True, **options)
    values[values <= 1e-250 * float(values.max())] = 0  # spectra could not hold a wider range
    values = sp.csr_array(np.triu(values, 1), dtype=float)
    return _graph(values + values.T, nodes, f"the {kernel} kernel")


def image_graph(image: Any) -> Graph:
    """Join each pixel to the four beside it, by exp(−‖colour difference‖² / its mean).

    Nodes are numbered row by row, so
    `gs.partition(graph, 8).labels.reshape(height, width)` is a segmentation.

    Parameters
    ----------
    image : array
        Height × width, or that × channels.

    Returns
    -------
    Graph

    Examples
    --------
    >>> gs.partition(gs.image_graph([[0, 0, 9], [0, 9, 9]]), 2).labels.reshape(2, 3).tolist()
    [[0, 0, 1], [0, 1, 1]]
    """
    pixels = np.asarray(image)
    if pixels.ndim not in (2, 3) or not pixels.size:
        raise InputError(f"an image must be height × width (× channels), not {pixels.shape}")
    numbers = np.arange(pixels.shape[0] * pixels.shape[1]).reshape(pixels.shape[:2])
    colours = _as_points(pixels.reshape(numbers.size, -1))[0]
    sources = np.append(numbers[:, :-1], numbers[:-1])
    targets = np.append(numbers[:, 1:], numbers[1:])
    squares = ((colours[sources] - colours[targets]) ** 2).sum(axis=1, dtype=float)
    # The floor keeps specks of noise from being cheaper to cut than the edges of objects.
    values = np.exp(-squares * len(squares) / (squares.sum() or 1)) + 1e-3
    edges = sp.csr_array((values, (sources, targets)), shape=(numbers.size,) * 2)
    return _graph(edges + edges.T, range(numbers.size), "colour similarity")


def _as_points(X: Any) -> tuple[Any, Nodes]:
    """Return finite float rows, and their names: a DataFrame's index, or else their numbers."""
    from sklearn.utils import check_array

    is_frame = is_instance(X, "pandas", "DataFrame")
    others = listing(X.select_dtypes(exclude=["number", "bool"])) if is_frame else ""
    with refusing_bad_input(f"; drop or encode the columns {others}" if others else ""):
        points = check_array(
            plain(X), accept_sparse="csr", dtype=[np.float64, np.float32], input_name="X"
        )
    if not is_frame:
        return points, range(points.shape[0])
    check_distinct(names := X.index.tolist(), "the index")
    return points, tuple(names)


def row_keys(points: Any) -> Iterator[bytes]:
    """Yield keys that are equal for equal rows."""
    if not sp.issparse(points):
        return (row.tobytes() for row in points + 0.0)
    rows = points.copy()
    rows.sum_duplicates()
    rows.eliminate_zeros()
    arrays = rows.indices.astype(np.int64), rows.data
    pieces = (np.split(array, rows.indptr[1:-1]) for array in arrays)
    return (indices.tobytes() + data.tobytes() for indices, data in zip(*pieces, strict=True))


def _distinct_rows(points: Any) -> tuple[Array, Array]:
    """Return the first row of each set of equal ones, and each row's position among those."""
    seen: dict[bytes, int] = {}
    owners = np.fromiter((seen.setdefault(key, len(seen)) for key in row_keys(points)), np.int64)
    return np.unique(owners, return_index=True)[1], owners


def _with_copies(matrix: sp.csr_array, distinct: Array, owners: Array) -> sp.csr_array:
    """Give each copy of a row the edges of the first, and an edge to it."""
    rows, size = matrix[owners], len(owners)
    links = sp.csr_array((rows.data, distinct[rows.indices], rows.indptr), shape=(size, size))
    copies = np.flatnonzero(distinct[owners] != np.arange(size))
    links += sp.csr_array((np.ones(len(copies)), (copies, distinct[owners[copies]])), (size, size))
    return links.maximum(links.T)


def usual_gamma(points: Any, kernel: str) -> float:
    """Return 1 / the median distance that a kernel decays with; for most, the squared one."""
    from sklearn.metrics import pairwise

    sample = points[:: 1 + points.shape[0] // _MEDIAN_SAMPLE]
    if kernel == "chi2":
        distances = -pairwise.additive_chi2_kernel(sample)
    elif kernel == "laplacian":
        distances = pairwise.manhattan_distances(sample)
    else:
        distances = pairwise.euclidean_distances(sample, squared=True)
    apart = distances[distances > 1e-12 * distances.max()]
    return 1 / float(np.median(apart)) if len(apart) else 1.0


def _graph(matrix: Any, nodes: Nodes, weight: str | None) -> Graph:
    matrix = sp.csr_array(matrix, dtype=float)
    matrix.sum_duplicates()
    return replace(graph_from_matrix(Description(nodes, weight), matrix), from_vectors=True)
