"""Colours, axes and text that all pictures share."""

from collections.abc import Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D

from graphspectral.export.colouring import Colouring
from graphspectral.export.palette import PALETTE, number_colours
from graphspectral.runtime.errors import InputError, brief

MAIN, ACCENT = PALETTE[:2]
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


def draw_legend(ax: Axes, colouring: Colouring, extras: Sequence[tuple[Any, str]] = ()) -> None:
    """Put the meaning of the colours, and of any further marks, to the right of the axes."""
    if colouring.span is not None:
        scale = ScalarMappable(Normalize(*colouring.span), number_colours())
        bar = ax.figure.colorbar(scale, ax=ax, location="bottom", shrink=0.4, aspect=30, pad=0.02)
        bar.set_label(colouring.title, **name_style())
    keys: list[tuple[Any, str]] = colouring.keys
    lines = [
        (Line2D([], [], marker="" if tint is None else "o", linestyle="", color=tint), text)
        for tint, text in keys
    ]
    if not (lines := [*lines, *extras]):
        return
    marks, texts = zip(*lines, strict=True)
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "alignment": "left"}
    # Texts are set afterwards, as matplotlib would drop one that starts with an underscore.
    legend = ax.legend(marks, ["x"] * len(marks), frameon=False, fontsize="small", **place)
    for text, name in zip(legend.get_texts(), texts, strict=True):
        text.set(text=name, **name_style())
    if colouring.keys and colouring.title:
        legend.set_title(colouring.title)
        legend.get_title().set(size="small", weight="bold", **name_style())


def tidy(ax: Axes, title: str, x: str, y: str) -> Axes:
    """Label a chart and drop its box."""
    ax.set(title=title, xlabel=x, ylabel=y)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
