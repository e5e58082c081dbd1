"""Communities through time, as an alluvial diagram."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from graphspectral.core.arrays import Array
from graphspectral.export.colouring import short
from graphspectral.export.palette import class_colours
from graphspectral.export.subject import community_names
from graphspectral.plot.labels import BESIDE, write_labels
from graphspectral.plot.style import axes_or_new, name_style
from graphspectral.results.lineage import Flows, flows_between
from graphspectral.results.partition import Partition
from graphspectral.results.timeline import Timeline, time_text
from graphspectral.runtime.errors import InputError

_HALF_WIDTH = 0.05
_MOST_COMMUNITIES, _MOST_TICKS, _MOST_NAMES = 40, 12, 60
_N_SWEEPS = 4


def timeline(found: Timeline, *, names: Any = None, ax: Axes | None = None) -> Axes:
    """Draw a bar for each community at each time, and bands for the nodes that pass between them.

    A bar's height is its number of members; the part without a band joins or leaves the network.
    Each time shows its 40 largest communities.

    Parameters
    ----------
    found : Timeline
        The result of `track`.
    names : mapping or Series, optional
        What to call the communities, by label; by default the label and a description.
    ax : matplotlib.axes.Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> gs.plot.timeline(gs.track([nx.ring_of_cliques(3, 6), nx.ring_of_cliques(4, 6)])).get_title()
    'Communities over 2 snapshots'
    """
    if not isinstance(found, Timeline):
        raise InputError("this draws the result of gs.track")
    ax, partitions = axes_or_new(ax, (10, 6.5)), found.partitions
    flows = [flows_between(*pair) for pair in pairwise(partitions)]
    tops = _stacked(partitions, flows)
    for time, (own, top) in enumerate(zip(partitions, tops, strict=True)):
        labels = np.flatnonzero(~np.isnan(top))
        bars = own.sizes[labels], 2 * _HALF_WIDTH, top[labels]
        ax.bar(np.full(len(labels), time), *bars, color=class_colours(labels), zorder=2)
    for time, step in enumerate(flows):
        _draw_bands(ax, time, step, *tops[time : time + 2])
    ticks = range(0, len(partitions), -(-len(partitions) // _MOST_TICKS))
    texts = [short(time_text(found.times[i])) for i in ticks]
    is_crowded = sum(map(len, texts)) > 80
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if is_crowded else {}
    ax.set_xticks(ticks, texts, **slant, **name_style())
    ax.use_sticky_edges = False
    ax.margins(0.08, 0.04)
    ax.invert_yaxis()
    ax.set(title=f"Communities over {len(partitions)} snapshots", yticks=[], frame_on=False)
    largest = max(own.sizes[own.community_labels].max(initial=0) for own in partitions)
    ax.set_ylabel(f"height: members (the tallest bar has {largest:,})", size="small", color="0.35")
    _name(ax, partitions, tops, {} if names is None else dict(names))
    return ax


def _stacked(partitions: tuple[Partition, ...], flows: list[Flows]) -> list[Array]:
    """Return where each bar starts, or NaN. Bars move to the mean of those that they are joined to,
    in sweeps to and fro, which undoes most crossings.
    """
    shown = [
        labels[np.argsort(-own.sizes[labels], kind="stable")[:_MOST_COMMUNITIES]]
        for own in partitions
        for labels in [own.community_labels]
    ]
    gap = max(own.sizes[labels].sum() for own, labels in zip(partitions, shown, strict=True))
    gap *= 0.3 / max(8, *map(len, shown))

    def stack(time: int, keys: Array) -> Array:
        order = shown[time][np.argsort(keys[shown[time]], kind="stable")]
        heights, top = partitions[time].sizes[order] + gap, np.full(len(keys), np.nan)
        top[order] = np.cumsum(heights) - heights - heights.sum() / 2
        return top

    tops = [stack(time, np.arange(len(own))) for time, own in enumerate(partitions)]
    forwards = [(t, t + 1, *step[:3]) for t, step in enumerate(flows)]
    backwards = [(t + 1, t, step.later, step.earlier, step.counts) for t, step in enumerate(flows)]
    for fixed, moved, sources, targets, counts in (
        forwards + backwards[::-1]
    ) * _N_SWEEPS + forwards:
        middles = (tops[fixed] + partitions[fixed].sizes / 2)[sources]
        pulls, size = np.where(np.isnan(middles), 0, counts), len(tops[moved])
        totals = np.bincount(targets, pulls * np.nan_to_num(middles), size) + 1e-3 * tops[moved]
        tops[moved] = stack(moved, totals / (np.bincount(targets, pulls, size) + 1e-3))
    return tops


def _draw_bands(ax: Axes, time: int, flows: Flows, left: Array, right: Array) -> None:
    kept = np.flatnonzero(~np.isnan(left[flows.earlier] + right[flows.later]))
    sources, targets, counts, is_descent = (column[kept] for column in flows)
    starts = _offsets(sources, right[targets], counts) + left[sources]
    ends = _offsets(targets, left[sources], counts) + right[targets]
    shares = np.linspace(0, 1, 30)
    xs, eased = time + _HALF_WIDTH + shares * (1 - 2 * _HALF_WIDTH), shares**2 * (3 - 2 * shares)
    for start, end, count, tint, is_main in zip(
        starts, ends, counts, class_colours(sources), is_descent, strict=True
    ):
        edge = start + (end - start) * eased
        ax.fill_between(xs, edge, edge + count, color=tint, alpha=0.45 if is_main else 0.18, lw=0)


def _offsets(bars: Array, far_ends: Array, counts: Array) -> Array:
    """Return where each band starts within its bar, in the order of their far ends."""
    order, offsets = np.lexsort((far_ends, bars)), np.empty(len(bars))
    before = np.cumsum(counts[order]) - counts[order]
    offsets[order] = before - before[np.searchsorted(bars[order], bars[order])]
    return offsets


def _name(
    ax: Axes, partitions: tuple[Partition, ...], tops: list[Array], names: dict[int, Any]
) -> None:
    """Name each community where it appears, the largest first."""
    entries, seen = [], set[int]()
    for time, (own, top) in enumerate(zip(partitions, tops, strict=True)):
        labels = set(np.flatnonzero(~np.isnan(top)).tolist())
        texts = community_names(own, None, {}) if labels - seen else {}
        for label in labels - seen:
            text = names.get(label, texts[label].partition(";")[0])
            entries.append((-own.sizes[label], time, top[label] + own.sizes[label] / 2, str(text)))
        seen = labels
    entries = sorted(entries)[:_MOST_NAMES]
    points = np.array([entry[1:3] for entry in entries]).reshape(-1, 2)
    reach = 4 + 72 * ax.bbox.width / ax.figure.dpi * _HALF_WIDTH / max(len(tops) - 0.5, 1)
    write_labels(ax, [entry[3] for entry in entries], points, np.full(len(entries), reach), BESIDE)
