"""Colours, axes and text that all pictures share."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.font_manager import fontManager

from graphspectral.core.arrays import Array
from graphspectral.runtime.errors import InputError, brief

# Okabe and Ito's colour-blind safe palette, then three of Paul Tol's.
PALETTE = [
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9",
    "#D55E00", "#F0E442", "#332288", "#882255", "#999933",
]  # fmt: skip
MAIN, ACCENT, GREY = PALETTE[0], PALETTE[5], "#BBBBBB"
# Common system fonts for the scripts that matplotlib's own font lacks.
_WIDE_FONTS = (
    "Noto Sans CJK JP", "Droid Sans Fallback", "WenQuanYi Micro Hei", "Arial Unicode MS",
    "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI",
)  # fmt: skip


def name_style() -> dict[str, Any]:
    """Return text options that draw a name in any script, and never read $x$ as a formula."""
    installed = {font.name for font in fontManager.ttflist if font.weight == 400}
    family = [*rcParams["font.family"], *(font for font in _WIDE_FONTS if font in installed)]
    return {"parse_math": False, "usetex": False, "family": family}


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (6.4, 4.2)) -> Axes:
    """Return the caller's axes, or those of a new figure."""
    if isinstance(ax, Axes):
        return ax
    if ax is not None:
        raise InputError(f"ax must be one matplotlib Axes, not {brief(ax)}")
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=size, layout="constrained")[1]


def colours(labels: Array, n_coloured: int) -> Array:
    """Return a colour for each label from 0 to `n_coloured`, repeating; the others are grey."""
    coloured = (labels >= 0) & (labels < n_coloured)
    return to_rgba_array([*PALETTE, GREY])[np.where(coloured, labels % len(PALETTE), -1)]


def short(name: Any) -> str:
    """Return a name as one short line."""
    text = "".join(c if c.isprintable() else " " for c in str(name)[:25])
    return text if len(text) <= 24 else text[:23] + "…"


def tidy(ax: Axes, title: str, x: str, y: str) -> Axes:
    """Label a chart and drop its box."""
    ax.set(title=title, xlabel=x, ylabel=y)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
