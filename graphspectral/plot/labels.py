"""Names beside points, which never cover each other."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation

from graphspectral.core.arrays import Array
from graphspectral.export.colouring import short
from graphspectral.plot.style import name_style

_GAP = 1.0  # points
BESIDE = np.array([(1, 0), (-1, 0)])
_AROUND = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])


def write_labels(
    ax: Axes, texts: list[str], points: Array, radii: Array, sides: Array = _AROUND
) -> None:
    """Name points whose marks have these radii, on one of some sides. Earlier names go first."""
    style: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False, **name_style()}
    style["path_effects"] = [withStroke(linewidth=2, foreground="white", alpha=0.85)]
    style["size"] = 8 if len(texts) <= 50 else 6.5
    labels = [
        ax.annotate(short(text), point, (0, 0), textcoords="offset points", zorder=4, **style)
        for text, point in zip(texts, points.tolist(), strict=True)
    ]
    ax.add_artist(_Arranger(ax, labels, points, radii, sides))


class _Arranger(Artist):
    """Places the names just before they are drawn, as only then is the figure's size settled."""

    def __init__(
        self, ax: Axes, labels: list[Annotation], points: Array, radii: Array, sides: Array
    ) -> None:
        super().__init__()
        self._ax, self._labels, self._points, self._radii = ax, labels, points, radii
        self._sides = sides
        self.set(zorder=3, in_layout=False)

    def draw(self, renderer: Any) -> None:
        """Put each name on the free side that hides the fewest named points, or hide it."""
        unit = renderer.points_to_pixels(1)
        anchors = self._ax.transData.transform(self._points) / unit
        low, high = self._ax.bbox.get_points() / unit
        centres, halves = np.empty((0, 2)), np.empty((0, 2))
        for label, anchor, radius in zip(self._labels, anchors, self._radii, strict=True):
            label.set_visible(True)
            half = label.get_window_extent(renderer).size / unit / 2 + _GAP / 2
            offsets = self._sides * (
                half + radius / np.linalg.norm(self._sides, axis=1, keepdims=True)
            )
            spots = anchor + offsets
            is_free = ((spots - half >= low) & (spots + half <= high)).all(axis=1)
            is_free &= (abs(spots[:, None] - centres) >= half + halves).any(axis=2).all(axis=1)
            label.set_visible(bool(is_free.any()))
            if is_free.any():
                is_hidden = abs(spots[:, None] - anchors) < half + self._radii[:, None] / 2
                best = np.where(is_free, is_hidden.all(axis=2).sum(axis=1), np.inf).argmin()
                label.xyann = tuple(offsets[best])
                centres, halves = np.vstack([centres, spots[best]]), np.vstack([halves, half])
