"""Charts of eigenvalues, evidence, sweeps and embeddings."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, ScalarFormatter

import graphspectral as gs
from graphspectral.export.colouring import colouring_by
from graphspectral.io.convert import as_graph
from graphspectral.plot.style import ACCENT, MAIN, axes_or_new, draw_legend, tidy
from graphspectral.results.embedding import Embedding
from graphspectral.results.hierarchy import Hierarchy
from graphspectral.results.partition import Partition
from graphspectral.results.spectra import Fiedler, Spectrum
from graphspectral.runtime.errors import InputError, listing

_MOST_POINTS = 50_000
_MOST_LEAVES = 50


def spectrum(found: Any, *, ax: Axes | None = None) -> Axes:
    """Plot a `Spectrum`, or a graph's lowest 20 eigenvalues, and mark the widest gap after λ₂.

    Parameters
    ----------
    found : Spectrum or graph-like
        The result, or a graph to compute it from.
    ax : matplotlib.axes.Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> gs.plot.spectrum(nx.ring_of_cliques(4, 6)).get_title()
    'Widest gap after 4 eigenvalues'
    """
    if not isinstance(found, Spectrum):
        found = gs.spectrum(graph := as_graph(found), min(20, graph.n_nodes))
    ax, values, title = axes_or_new(ax), found.values, "Lowest eigenvalues"
    ax.plot(np.arange(1, len(values) + 1), values, "o", color=MAIN, markersize=5)
    if len(values) > 2 and values[-1] > values[1]:
        count = int(np.diff(values[1:]).argmax()) + 2
        ax.axhspan(values[count - 1], values[count], color=ACCENT, alpha=0.15, linewidth=0)
        ax.axvline(count + 0.5, color=ACCENT, linewidth=1)
        title = f"Widest gap after {count} eigenvalues"
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    return tidy(ax, title, "rank", f"eigenvalue of the {found.kind} Laplacian")


def selection(found: Any, *, ax: Axes | None = None) -> Axes:
    """Plot the evidence for each number of communities that `communities` weighed.

    Parameters
    ----------
    found : Partition or graph-like
        The result, or a graph to compute it from.
    ax : matplotlib.axes.Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> gs.plot.selection(gs.communities(nx.ring_of_cliques(4, 6))).get_title()
    'k = 4 chosen'
    """
    found = found if isinstance(found, Partition) else gs.communities(found)
    if not found.evidence:
        raise InputError(
            "there is evidence only where `communities` chose k by itself; leave out k"
        )
    ax = axes_or_new(ax)
    ax.plot(*zip(*sorted(found.evidence.items()), strict=True), "o-", color=MAIN)
    ax.axvline(found.n_communities, color=ACCENT, linewidth=1)
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    ax.yaxis.set_major_formatter(ScalarFormatter(useOffset=False))
    title = f"k = {found.n_communities} chosen"
    return tidy(ax, title, "number of communities", "evidence (nats)")


def sweep(found: Any, *, ax: Axes | None = None) -> Axes:
    """Plot the sorted Fiedler vector, and on a second scale the conductance of each cut.

    Parameters
    ----------
    found : Fiedler or graph-like
        The result, or a graph to compute it from.
    ax : matplotlib.axes.Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> gs.plot.sweep(gs.fiedler(nx.barbell_graph(5, 0))).get_title()
    'Best cut after 5 nodes: conductance 0.0476'
    """
    found, ax = found if isinstance(found, Fiedler) else gs.fiedler(found), axes_or_new(ax)
    entries, conductances = found.sweep()
    best = int(conductances.argmin())
    ax.plot(np.arange(len(entries)) + 0.5, entries, ".-" if len(entries) < 200 else "-", color=MAIN)
    ax.axvline(best + 1, color="0.5", linestyle=":", linewidth=1)
    ax.locator_params("x", nbins=5)
    twin = ax.twinx()
    twin.semilogy(np.arange(1, len(entries)), np.maximum(conductances, 1e-300), "--", color=ACCENT)
    twin.set_ylabel("conductance of the cut (dashed)", color=ACCENT)
    twin.spines["top"].set_visible(False)
    ax.yaxis.label.set_color(MAIN)
    title = f"Best cut after {best + 1:,} nodes: conductance {conductances[best]:.3g}"
    return tidy(ax, title, "nodes, in Fiedler order", "Fiedler entry")


def hierarchy(found: Any, *, ax: Axes | None = None) -> Axes:
    """Draw a `Hierarchy` as a tree over its finest communities, with a line at each level.

    Parameters
    ----------
    found : Hierarchy or graph-like
        The result, or a graph to compute it from.
    ax : matplotlib.axes.Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> gs.plot.hierarchy(gs.hierarchy(nx.ring_of_cliques(2, 6))).get_title()
    'Levels of 2 communities'
    """
    from scipy.cluster.hierarchy import dendrogram

    found, ax = found if isinstance(found, Hierarchy) else gs.hierarchy(found), axes_or_new(ax)
    heights = found.linkage[:, 2]
    if len(heights):
        tree = dendrogram(found.linkage, _MOST_LEAVES, "lastp", no_plot=True)
        floor = max(np.min(tree["dcoord"], axis=0)[1] / 2, 1e-300)
        ax.semilogy(np.transpose(tree["icoord"]), np.maximum(tree["dcoord"], floor).T, color=MAIN)
        ax.set_xticks(5 + 10 * np.arange(len(tree["ivl"])), tree["ivl"], rotation=90, size=7)
        for count in found.counts[:-1]:
            step = len(heights) - count
            ax.axhline(
                max(floor, np.sqrt(heights[step] * heights[step + 1])), color=ACCENT, lw=1, ls="--"
            )
    title = f"Levels of {listing(found.counts, 8)} communities"
    legend = " (in brackets: how many are merged)" * (len(heights) >= _MOST_LEAVES)
    return tidy(ax, title, f"finest communities{legend}", "weakness of the link")


def embedding(found: Embedding, color: Any = None, *, ax: Axes | None = None) -> Axes:
    """Scatter an `Embedding`: an eigenmap's first two dimensions, or else the two principal ones.

    Parameters
    ----------
    found : Embedding
        What to draw, of which up to 50,000 nodes are sampled.
    color : optional
        A partition in any form, an attribute's name, or a number for each node.
    ax : matplotlib.axes.Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> gs.plot.embedding(gs.eigenmap(nx.karate_club_graph()), "club").get_legend() is not None
    True
    """
    ax = axes_or_new(ax, (6.4, 5.2))
    rows = np.random.default_rng(0).permutation(len(found))[:_MOST_POINTS]
    points, names = found.vectors[rows].astype(float), ["dimension 0", "dimension 1"]
    if points.shape[1] == 1:
        points, names = np.column_stack([rows, points]), ["node", "dimension 0"]
    elif points.shape[1] > 2 and found.method != "eigenmap":
        points -= points.mean(axis=0)
        points = points @ np.linalg.eigh(points.T @ points)[1][:, :-3:-1]
        names = ["principal axis 1", "principal axis 2"]
    style: dict[str, Any] = {
        "s": np.clip(8000 / len(rows), 2, 40),
        "linewidths": 0,
        "rasterized": len(rows) > 5000,
    }
    colouring = None if color is None else colouring_by(found, color)
    ax.scatter(*points.T[:2], color=MAIN if colouring is None else colouring.tints[rows], **style)
    if colouring is not None:
        draw_legend(ax, colouring)
    return tidy(ax, f"{found.method.capitalize()} of {len(found):,} nodes", *names)
