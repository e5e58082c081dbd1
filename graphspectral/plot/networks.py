"""The picture of a divided network."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from graphspectral.core.arrays import Array
from graphspectral.core.names import locate
from graphspectral.export.scene import Scene, scene_of
from graphspectral.export.subject import title_of
from graphspectral.plot.labels import write_labels
from graphspectral.plot.style import axes_or_new, draw_legend
from graphspectral.results.labels import values_by_node
from graphspectral.runtime.errors import check_number

_MOST_NODES, _MOST_EDGES = 100_000, 150_000
_MOST_VECTOR_MARKS = 5000
_MOST_NAMED, _MOST_ALL_NAMED, _N_HUBS = 500, 120, 30
_BRIDGE_INK, _ENEMY_INK = (0.45, 0.45, 0.45), (0.8, 0.1, 0.1)


def communities(
    found: Any,
    parts: Any = None,
    *,
    positions: Any = None,
    color: Any = None,
    size: Any = None,
    names: Any = None,
    labels: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a network, coloured by community, with a legend and the names of its hubs.

    Past 100,000 nodes or 150,000 edges a sample is drawn, and a note under the picture says so.

    Parameters
    ----------
    found : Partition, Coclusters or graph-like
        A graph without `parts` is first divided into communities.
    parts : optional
        Another division of the graph, in any form that the scores take.
    positions : optional
        A `layout`, a mapping or DataFrame from nodes to x and y, or the names of two attributes.
        By default the graph is laid out, with its small components set below.
    color : str, mapping or Series, optional
        An attribute or values by node, to colour by in place of the communities.
    size : str, mapping or Series, optional
        Numbers to size the nodes by, in place of their degrees.
    names : list, mapping or Series, optional
        What the legend calls the communities: in order, by label, or by a member of each.
    labels : int, bool, list, mapping or str, optional
        How many hubs to name, True for up to 500, which nodes, or their texts by node or by
        attribute. A name that would cover another is left out.
    ax : matplotlib.axes.Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> gs.plot.communities(gs.communities(nx.karate_club_graph())).get_title()
    '2 communities, 34 nodes'
    """
    scene = scene_of(found, parts, positions, color, size, names)
    (named, texts), ax = _labelled(scene, labels), axes_or_new(ax, (9, 7))
    placed = np.flatnonzero(scene.is_placed)
    others = np.random.default_rng(0).permutation(np.setdiff1d(placed, named))
    rows = np.append(named, others)[:_MOST_NODES]
    n_edges, edge_keys = _draw_edges(ax, scene, np.isin(np.arange(len(scene.points)), rows))
    areas = scene.areas * np.clip(14_000 / len(rows), 0.6, 75) * _room(ax)
    draw_legend(ax, scene.colouring, _draw_nodes(ax, scene, rows, areas) + edge_keys)
    ax.set(
        title=title_of(scene.found),
        aspect="equal",
        adjustable="datalim",
        xticks=[],
        yticks=[],
        frame_on=False,
    )
    ax.margins(0.04)
    notes = [f"node size by {scene.size_by}"]
    ax.set_xlabel(
        "; ".join(notes + scene.notes(len(rows), n_edges)),
        size="x-small",
        color="0.35",
        parse_math=False,
    )
    if len(named) < len(rows):  # a ring tells which node of a crowd is meant
        ring: dict[str, Any] = {"facecolors": "none", "edgecolors": "0.15", "linewidths": 0.6}
        ax.scatter(
            scene.points[named, 0],
            scene.points[named, 1],
            s=np.maximum(areas[named], 8),
            zorder=2.5,
            **ring,
        )
    write_labels(ax, texts, scene.points[named], np.sqrt(areas[named]) / 2)
    return ax


def _room(ax: Axes) -> float:
    """Return how much marks shrink on small axes, such as one panel of several."""
    return float(np.clip(min(ax.bbox.size) / ax.figure.dpi / 5, 0.3, 1.2) ** 2)


def _labelled(scene: Scene, labels: Any) -> tuple[Array, list[str]]:
    """Return the nodes to name, with their texts."""
    if not isinstance(labels, str) and not hasattr(labels, "keys"):
        rows = _named_rows(scene, _MOST_NAMED if labels is True else labels)
        return rows, scene.captions(rows)
    texts = values_by_node(scene.found.graph, labels, complete=False)
    rows = _named_rows(scene, len(texts))
    rows = rows[texts.codes[rows] >= 0][
        : _N_HUBS if isinstance(labels, str) and len(rows) > _MOST_ALL_NAMED else _MOST_NAMED
    ]
    return rows, list(map(str, texts[rows]))


def _named_rows(scene: Scene, labels: Any) -> Array:
    """Return the nodes to name, by priority: each community's hub, and then the other hubs."""
    found, is_placed = scene.found, scene.is_placed
    if labels is not None and not isinstance(labels, int | np.integer):
        rows = locate(labels, found.graph.positions)
        return rows[is_placed[rows]]
    ranking = np.flatnonzero(is_placed)[np.argsort(-scene.areas[is_placed], kind="stable")]
    leaders = np.sort(np.unique(found.labels[ranking], return_index=True)[1])
    leaders = leaders[~found.is_stray[ranking[leaders]]][: _N_HUBS // 2]
    ranking = np.append(ranking[leaders], np.delete(ranking, leaders))
    if labels is not None:
        return ranking[: int(check_number("labels", int(labels)))]
    if len(ranking) <= _MOST_ALL_NAMED:
        return ranking
    are_ids = all(text[-1:].isdecimal() for text in scene.captions(ranking[:_N_HUBS]))
    return ranking[: min(len(leaders), 8) if are_ids else _N_HUBS]


def _draw_edges(ax: Axes, scene: Scene, is_shown: Array) -> tuple[int, list[tuple[Any, str]]]:
    """Return the number of edges drawn, and the legend's lines for them."""
    sources, targets, weights = scene.edges(is_shown, _MOST_EDGES)
    if not len(weights):
        return 0, []
    tints, sizes = scene.colouring.tints, abs(weights)
    is_inner = (tints[sources] == tints[targets]).all(axis=1)
    inks = np.where(is_inner[:, None], tints[sources], _BRIDGE_INK)
    inks[weights < 0] = _ENEMY_INK
    lines: Any = np.stack([scene.points[sources], scene.points[targets]], axis=1)
    # Ink goes with length, so many long edges must each be faint.
    lengths = np.linalg.norm(lines[:, 0] - lines[:, 1], axis=1)
    lengths /= np.ptp(lines.reshape(-1, 2), axis=0).max() or 1
    total = lengths.sum() + 1e-9
    alpha = np.clip(min(2.2 / np.sqrt(total), 90 / total), 0.008, 0.6)
    alphas = np.where(is_inner, alpha, 0.6 * alpha)
    thinnest = 0.7 if len(weights) < _MOST_VECTOR_MARKS else 0.35
    is_weighted = sizes.min() < sizes.max()

    def width(size: Any) -> Any:
        return thinnest * (0.4 + 5 * np.sqrt(size / sizes.max()) if is_weighted else 1)

    style = {
        "linewidths": width(sizes),
        "rasterized": len(weights) > _MOST_VECTOR_MARKS,
        "zorder": 1,
    }
    ax.add_collection(LineCollection(lines, colors=np.column_stack([inks, alphas]), **style))
    keys = [
        (Line2D([], [], color=_BRIDGE_INK, alpha=0.6, linewidth=width(size)), f"weight {size:.3g}")
        for size in (sizes.min(), sizes.max()) * int(is_weighted)
    ]
    keys += [(Line2D([], [], color=_ENEMY_INK), "negative")] * bool(weights.min() < 0)
    return len(weights), keys


def _draw_nodes(ax: Axes, scene: Scene, rows: Array, areas: Array) -> list[tuple[Any, str]]:
    """Draw the two modes as discs and squares, and return the legend's lines for those."""
    is_second, keys = scene.is_second_mode, []
    rows = np.random.default_rng(0).permutation(rows)  # so that no class covers the others
    rows = rows[np.argsort(scene.areas[rows] > 2, kind="stable")]
    for marker, mode, own in ("o", "first", ~is_second), ("s", "second", is_second):
        if len(own := rows[own[rows]]):
            ax.scatter(
                scene.points[own, 0],
                scene.points[own, 1],
                s=areas[own],
                c=scene.colouring.tints[own],
                marker=marker,
                edgecolors="white",
                linewidths=np.where(areas[own] > 8, 0.4, 0).tolist(),
                rasterized=len(rows) > _MOST_VECTOR_MARKS,
                zorder=2,
            )
            mark = Line2D([], [], marker=marker, linestyle="", color="0.3", fillstyle="none")
            keys.append((mark, f"{mode} mode ({len(own):,})"))
    return keys if len(keys) > 1 else []
