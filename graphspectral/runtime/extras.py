"""Importing an optional dependency."""

from importlib import import_module
from typing import Any

from graphspectral.runtime.errors import InputError


def import_extra(module: str, extra: str) -> Any:
    """Return the module, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise InputError(
            f"this needs {package}: run `pip install {package}`, or install graphspectral with "
            f"its [{extra}] extra"
        ) from None
