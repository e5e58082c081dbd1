"""Colours for classes and for numbers, all of which show on white."""

from colorsys import hls_to_rgb
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array

# Each has a contrast of 3 : 1 or more.
PALETTE = [
    "#0072B2", "#D55E00", "#009E73", "#C9629E", "#332288", "#B8860B",
    "#8E5BD6", "#882255", "#6B8E23", "#2B9BC4", "#8C564B", "#E0344B",
]  # fmt: skip
_GREY = "#8F8F8F"
_GOLDEN_TURN = 0.381966
_MOST_LUMINANCE = 0.29


def class_colours(numbers: Array) -> Array:
    """Return a row of red, green and blue from 0 to 1 for each number, and grey for −1."""
    used, which = np.unique(numbers, return_inverse=True)
    return np.array([_class_colour(number) for number in used.tolist()]).reshape(-1, 3)[which]


def _class_colour(number: int) -> Array:
    if number < len(PALETTE):
        return np.array(list(bytes.fromhex((PALETTE[number] if number >= 0 else _GREY)[1:]))) / 255
    colour = np.array(hls_to_rgb(number * _GOLDEN_TURN % 1, 0.35 + 0.12 * (number % 3), 0.55))
    luminance = ((colour + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    return np.asarray(colour * min(1, _MOST_LUMINANCE / luminance) ** 0.5)


def number_colours() -> Any:
    """Return the colour map for numbers: viridis, without its pale end."""
    from matplotlib import colormaps
    from matplotlib.colors import ListedColormap

    return ListedColormap(colormaps["viridis"](np.linspace(0, 0.8, 256))).with_extremes(bad=_GREY)


def as_hex(colour: Array) -> str:
    """Return a colour as CSS writes it."""
    return "#" + bytes((255 * colour).round().astype(np.uint8)).hex()
