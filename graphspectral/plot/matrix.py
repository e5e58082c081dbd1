"""The adjacency matrix of a divided network."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from graphspectral.core.arrays import Array
from graphspectral.export.subject import subject_of, title_of
from graphspectral.plot.style import ACCENT, axes_or_new
from graphspectral.results.partition import Partition

_MOST_PARTS = 300
_MOST_PIXELS = 500


def adjacency(found: Any, parts: Any = None, *, ax: Axes | None = None) -> Axes:
    """Draw the adjacency matrix with its rows in order of community, then of falling degree.

    Parameters
    ----------
    found : Partition, Coclusters or graph-like
        A graph without `parts` is first divided into communities.
    parts : optional
        Another division of the graph, in any form that the scores take.
    ax : matplotlib.axes.Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> gs.plot.adjacency(nx.karate_club_graph(), "club").get_title()
    '2 communities, 34 nodes'
    """
    found, ax = subject_of(found, parts)[0], axes_or_new(ax, (6.4, 5.6))
    size = found.graph.n_nodes
    n_pixels = min(size, _MOST_PIXELS)
    ranks = np.argsort(np.lexsort((-found.graph.degrees, found.labels)))
    weights = _between(found, ranks * n_pixels // size, n_pixels)
    filled = weights[weights > 0] if weights.any() else np.ones(1)
    low, high = np.quantile(filled, [0.01, 0.995])
    scale = LogNorm(low / 3, high)
    ax.imshow(
        np.ma.masked_equal(weights, 0),
        "Blues",
        scale,
        extent=(0, size, size, 0),
        interpolation="nearest",
    )
    ends = np.cumsum(found.sizes[found.community_labels])[:_MOST_PARTS]
    for start, end in zip([0, *ends], ends, strict=False):
        ax.plot([start, end, end, start, start], [start, start, end, end, start], ACCENT, lw=0.6)
    ax.locator_params(nbins=5)
    ax.set(title=title_of(found), xlabel="nodes, by community")
    return ax


def _between(found: Partition, bins: Array, n_bins: int) -> Array:
    """Return the total weight between each two bins of nodes."""
    edges = found.graph.adjacency.tocoo()
    cells = bins[edges.row] * n_bins + bins[edges.col]
    return np.bincount(cells, abs(edges.data), n_bins**2).reshape(n_bins, n_bins).astype(float)
