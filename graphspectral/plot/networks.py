"""Pictures of a divided network."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import LogNorm
from matplotlib.patheffects import withStroke

import graphspectral as gs
from graphspectral.core.arrays import Array
from graphspectral.core.numbering import rows_by_label
from graphspectral.io.convert import as_graph
from graphspectral.plot.layout import disc_layout, force_layout
from graphspectral.plot.style import ACCENT, axes_or_new, colours, name_style, short
from graphspectral.results.labels import values_by_node
from graphspectral.results.partition import Partition, make_partition
from graphspectral.runtime.errors import counted

_MOST_NAMED_NODES = 120
_MOST_DRAWN_NODES = 2000
_MOST_DRAWN_EDGES = 30_000
_MOST_PARTS = 300
_MOST_PIXELS = 500


def communities(found: Any, parts: Any = None, *, ax: Axes | None = None) -> Axes:
    """Draw the network with its communities apart; past 2,000 nodes, draw a map of communities.

    `found` is a `Partition`, or a graph that `parts` divides. Colours repeat after ten.

    >>> gs.plot.communities(gs.communities(nx.karate_club_graph())).get_title()
    '2 communities, 34 nodes'
    """
    found, ax = _partition(found, parts), axes_or_new(ax, (7, 7))
    shown = min(len(found), _MOST_PARTS)
    links = _between(found, np.minimum(found.labels, shown), shown + 1)[:shown, :shown]
    np.fill_diagonal(links, 0)
    radii = np.sqrt(found.sizes[:shown])
    centres = disc_layout(links, radii)
    if found.graph.n_nodes <= _MOST_DRAWN_NODES and shown == len(found):
        _draw_nodes(ax, found, centres, radii)
    else:
        _draw_map(ax, found, links, centres, radii)
    ax.update_datalim([*(centres - radii[:, None]), *(centres + radii[:, None])])
    ax.autoscale_view()
    ax.set_aspect("equal")
    ax.set_axis_off()
    ax.set_title(_title(found) + f"\n(the {shown} largest parts)" * (shown < len(found)))
    return ax


def adjacency(found: Any, parts: Any = None, *, ax: Axes | None = None) -> Axes:
    """Draw the adjacency matrix with its rows in order of community, then of falling degree.

    >>> gs.plot.adjacency(nx.karate_club_graph(), "club").get_title()
    '2 communities, 34 nodes'
    """
    found, ax = _partition(found, parts), axes_or_new(ax, (6.4, 5.6))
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
    ends = np.cumsum(found.sizes)[: min(found.n_communities, _MOST_PARTS)]
    for start, end in zip([0, *ends], ends, strict=False):
        ax.plot([start, end, end, start, start], [start, start, end, end, start], ACCENT, lw=0.6)
    ax.locator_params(nbins=5)
    ax.set(title=_title(found), xlabel="nodes, by community")
    return ax


def _partition(found: Any, parts: Any) -> Partition:
    if isinstance(found, Partition) and parts is None:
        return found
    graph = as_graph(found)
    if parts is None:
        return gs.communities(graph)
    if isinstance(parts, Partition) and parts.nodes == graph.nodes:
        return parts
    return make_partition(graph, values_by_node(graph, parts).codes)


def _title(found: Partition) -> str:
    count = counted(found.n_communities, "community", "communities")
    return f"{count}, {counted(found.graph.n_nodes, 'node')}"


def _between(found: Partition, bins: Array, n_bins: int) -> Array:
    """Return the total weight between each two bins of nodes."""
    edges = found.graph.adjacency.tocoo()
    cells = bins[edges.row] * n_bins + bins[edges.col]
    return np.bincount(cells, abs(edges.data), n_bins**2).reshape(n_bins, n_bins).astype(float)


def _draw_nodes(ax: Axes, found: Partition, centres: Array, radii: Array) -> None:
    graph, labels = found.graph, found.labels
    points = np.empty((graph.n_nodes, 2))
    for label, rows in enumerate(rows_by_label(labels, len(found))):
        inner = force_layout(abs(graph.adjacency[rows][:, rows]).toarray())
        points[rows] = centres[label] + 0.9 * radii[label] * inner
    tints = colours(labels, found.n_communities)
    sources, targets = sp.triu(graph.adjacency).coords
    drawn = np.random.default_rng(0).permutation(len(sources))[:_MOST_DRAWN_EDGES]
    sources, targets = sources[drawn], targets[drawn]
    inks = np.where(
        (labels[sources] == labels[targets])[:, None], tints[sources], (0.5, 0.5, 0.5, 1)
    )
    inks[:, 3] = np.clip(8 / np.sqrt(len(sources) + 1), 0.05, 0.5)
    lines = np.stack([points[sources], points[targets]], axis=1)
    ax.add_collection(LineCollection(list(lines), colors=inks, linewidths=0.7))
    prominence = np.sqrt(graph.degrees / (graph.degrees.mean() or 1))
    areas = min(70, 9000 / graph.n_nodes) * (0.4 + 0.6 * prominence)
    ax.scatter(
        points[:, 0], points[:, 1], areas, tints, edgecolors="white", linewidths=0.4, zorder=2
    )
    if graph.n_nodes <= _MOST_NAMED_NODES:
        _write(ax, graph.nodes, points, 8 if graph.n_nodes <= 50 else 5.5, lift=4)
    else:
        _write(ax, range(min(found.n_communities, 40)), centres, 10)


def _draw_map(ax: Axes, found: Partition, links: Array, centres: Array, radii: Array) -> None:
    sources, targets = np.nonzero(np.triu(links))
    strongest = np.argsort(-links[sources, targets], kind="stable")[: 4 * len(links)]
    sources, targets = sources[strongest], targets[strongest]
    widths = 0.2 + 4 * links[sources, targets] / (links.max() or 1)
    lines = np.stack([centres[sources], centres[targets]], axis=1)
    ax.add_collection(
        LineCollection(list(lines), colors="0.4", linewidths=widths, alpha=0.45, zorder=1)
    )
    tints = colours(np.arange(len(radii)), found.n_communities)
    place: dict[str, Any] = {"units": "xy", "offsets": centres, "offset_transform": ax.transData}
    ax.add_collection(
        EllipseCollection(1.5 * radii, 1.5 * radii, 0, facecolors=tints, zorder=2, **place)
    )
    _write(ax, range(min(found.n_communities, 40)), centres, 7)


def _write(ax: Axes, names: Any, points: Array, size: float, lift: float = 0) -> None:
    style: dict[str, Any] = {"ha": "center", "va": "bottom" if lift else "center", **name_style()}
    style["path_effects"] = [withStroke(linewidth=1.5, foreground="white")]
    for name, point in zip(names, points.tolist(), strict=False):
        ax.annotate(short(name), point, (0, lift), textcoords="offset points", size=size, **style)
