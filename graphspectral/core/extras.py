"""Importing an optional dependency."""

from importlib import import_module
from typing import Any

from graphspectral.core.errors import InputError


def import_extra(module: str, extra: str) -> Any:
    """Return the module, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"this needs {module}: run `pip install {module.partition('.')[0]}`, or install graphspectral with its "
            f"[{extra}] extra"
        ) from None
