"""Positions for drawing a network."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array, Csr, csr_of, matrix_of
from graphspectral.core.graph import Graph
from graphspectral.embedding.locality import local_order
from graphspectral.embedding.neighbours import neighbour_embedding
from graphspectral.embedding.packing import shelved
from graphspectral.io.convert import as_graph
from graphspectral.linalg.operator import REGULARIZATION, Laplacian
from graphspectral.linalg.rough import MESH_DEPTH, rough_eigenpairs
from graphspectral.multilevel.grouping import coarsen
from graphspectral.multilevel.levels import Level
from graphspectral.results.embedding import Embedding
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import using_threads

_LEAST_SOLVED_ALONE, _MOST_SOLVED_ALONE = 10, 20
_MOST_STARTED_DIRECTLY, _SHRINKING = 1500, 10
_MAIN_SHARE = 0.1  # of the largest component's nodes; those with fewer are set aside
_MARGIN = 1.0  # in the distances between near nodes


def layout(graph: Any, *, rng: Seed = 0, n_jobs: int | None = None) -> Embedding:
    """Place the nodes in the plane so that neighbours are near, by t-SNE from a spectral start.

    No partition takes part, so groups show only where the edges make them. Each component has an
    area that follows its number of nodes, and the small ones stand in rows below the large.
    Negative edges are left out.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Embedding
        Two dimensions. `dict(zip(found, found.vectors))` is networkx's `pos`.

    Examples
    --------
    >>> gs.layout(nx.karate_club_graph())
    <Embedding: layout of 34 nodes in 2 dimensions>
    """
    graph, generator = as_graph(graph).without_enemies(), generator_of(rng)
    points, components = np.zeros((graph.n_nodes, 2)), graph.components
    ranking = np.argsort(-components.sizes, kind="stable")
    alone = [c for c in ranking[:_MOST_SOLVED_ALONE] if components.sizes[c] >= _LEAST_SOLVED_ALONE]
    weights = graph.adjacency.sqrt()  # or the lightest edges would hold nothing together
    with using_threads(n_jobs):
        components = components._replace(order=local_order(graph))
        for component in alone:
            members = components.members(component)
            own = weights[members][:, members]
            points[members] = _upright(_laid_out(own, components.depths[component], generator))
        # The others share one run, in which each starts on a spot of its own.
        if len(rest := np.flatnonzero(~np.isin(components.labels, alone) & (graph.degrees > 0))):
            spots = generator.random((len(ranking), 2)) * 3 * len(rest) ** 0.5
            start = spots[components.labels[rest]] + generator.random((len(rest), 2))
            points[rest] = neighbour_embedding(weights[rest][:, rest], start)
    if graph.n_nodes:
        points = _arranged(points, graph, ranking)
    return Embedding(points, graph.nodes, "layout", graph.columns, np.eye(2))


def _laid_out(adjacency: sp.csr_array, depth: int, rng: np.random.Generator) -> Array:
    """Lay out a connected graph. Two eigenvectors cannot keep the many groups of a large one apart,
    so that starts from the layout of a coarser graph.
    """
    graph, size = csr_of(adjacency), adjacency.shape[0]
    if size > _MOST_STARTED_DIRECTLY:
        volumes = adjacency.sum(axis=1)
        coarse, owners = coarsen(Level(graph, volumes, volumes), size // _SHRINKING, rng)
        if _LEAST_SOLVED_ALONE <= coarse.size < size / 2:
            links = matrix_of(coarse.graph).copy()
            start = _drawn_in(_laid_out(links, depth, rng)[owners]) * (size / coarse.size) ** 0.25
            return neighbour_embedding(adjacency, start + rng.normal(0, 0.5, start.shape))
    return neighbour_embedding(adjacency, _spectral_start(graph, depth, rng))


def _spectral_start(graph: Csr, depth: int, rng: np.random.Generator) -> Array:
    """A mesh unfolds by its plain eigenvectors; a network's would sit on dangling fragments."""
    operator = Laplacian(graph, regularization=REGULARIZATION * (depth < MESH_DEPTH))
    points = rough_eigenpairs(operator, 3, rng).vectors[:, 1:3].astype(float)
    points = np.arcsinh(points / (np.quantile(abs(points), 0.8, axis=0) + 1e-100)).clip(-3, 3)
    return (points + 0.01 * rng.standard_normal(points.shape)) * len(points) ** 0.25


def _drawn_in(points: Array) -> Array:
    """Bring outlying groups nearer, or the rest would be a speck."""
    points = points - points.mean(axis=0)
    reach = np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
    rim = 1.4 * np.quantile(reach, 0.8)  # the corners of a square are just inside
    return np.asarray(points * np.minimum(rim / reach, 1) ** 0.8)


def _upright(points: Array) -> Array:
    """Turn the longer axis to the horizontal."""
    points = points - points.mean(axis=0)
    return np.asarray(points @ np.linalg.eigh(points.T @ points)[1][:, ::-1])


def _arranged(points: Array, graph: Graph, ranking: Array) -> Array:
    """Scale each component to about a unit of area for each node, and pack them."""
    labels, order, bounds, _ = graph.components
    low, high = (end.reduceat(points[order], bounds[:-1]) for end in (np.minimum, np.maximum))
    sizes, extents = graph.components.sizes, high - low
    scales = np.sqrt(sizes - 1) / np.maximum(extents.mean(axis=1), 1e-9)
    is_main = sizes >= _MAIN_SHARE * sizes.max()
    scales *= np.where(is_main, 1, 0.6)
    boxes = extents * scales[:, None] + _MARGIN * np.where(is_main, 1, 0.7)[:, None]
    if is_main.sum() > 1:
        boxes[is_main] *= 1.1
    main, aside = ranking[is_main[ranking]], ranking[~is_main[ranking]]
    width = max(boxes[:, 0].max(), 1.2 * np.sqrt(boxes.prod(axis=1).sum()) * (len(main) > 1))
    centres = np.empty_like(boxes)
    centres[main] = shelved(boxes[main], width)
    floor = 1.06 * (centres[main, 1] + boxes[main, 1] / 2).max()
    width = max(width, np.sqrt(boxes[aside].prod(axis=1).sum()))
    centres[aside] = shelved(boxes[aside], width) + np.array([0, floor])
    centres[:, 1] *= -1
    points = (points - (low + high)[labels] / 2) * scales[labels, None] + centres[labels]
    return np.asarray(points - centres[main[0]])
