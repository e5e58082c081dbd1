"""Saving a picture, for the command line."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from graphspectral.export.atomic import replacing
from graphspectral.runtime.errors import InputError

_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")


def picture_format(path: str) -> str:
    """Return the format that the extension names."""
    if (suffix := Path(path).suffix.lower()[1:]) not in _FORMATS:
        raise InputError(f"cannot draw into {path}; end its name in .png, .svg, .pdf or .jpg")
    return suffix


def save_picture(draw: Callable[..., Any], arguments: tuple[Any, ...], path: str) -> None:
    """Draw without pyplot, so that no window or screen is needed."""
    figure = Figure((9, 7), layout="constrained")
    draw(*arguments, ax=figure.subplots())
    with replacing(Path(path).expanduser()) as file:
        figure.savefig(file, format=picture_format(path), dpi=150)
