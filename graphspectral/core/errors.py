"""The errors that the package raises, and the argument checks that raise them."""

import math
from collections.abc import Iterable
from itertools import islice
from numbers import Integral, Real
from typing import Any


class GraphSpectralError(Exception):
    """The base of every error that graphspectral raises on purpose."""


class InputError(GraphSpectralError, ValueError):
    """A graph, file or argument cannot be used. The message says why."""


class ConvergenceError(GraphSpectralError):
    """An eigensolver spent its budget. The message says what it reached and what to try."""


def check_count(name: str, value: Any, most: float = math.inf, why: str = "") -> int:
    """Return the value if it is a whole number from 1 to `most`; `why` explains that limit."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}")
    if int(value) > most:
        raise InputError(f"{name}={value} is more than {most}: {why}")
    return int(value)


def check_number(name: str, value: Any, least: float = 0, most: float = math.inf) -> float:
    """Return the value if it is a finite number from `least` to `most`."""
    if not isinstance(value, Real) or not math.isfinite(value) or not least <= float(value) <= most:
        bounds = f"from {least:g} to {most:g}" if most < math.inf else f"of at least {least:g}"
        raise InputError(f"{name} must be a number {bounds}, not {value!r}")
    return float(value)


def check_choice(name: str, value: Any, choices: Iterable[str]) -> None:
    """Refuse a value that is not one of the choices."""
    choices = list(choices)
    if value not in choices:
        raise InputError(f"{name} must be one of {listing(choices, len(choices))}, not {value!r}")


def listing(items: Iterable[Any], most: int = 5) -> str:
    """Return the first few items, for a message."""
    shown = [brief(item) for item in islice(items, most + 1)]
    return ", ".join(shown[:most] + ["…"] * (len(shown) > most))


def brief(item: Any) -> str:
    """Return a `repr` short enough for a one-line message."""
    text = repr(item)
    return text if len(text) <= 60 else text[:59] + "…"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return "1 node" or "2,000 nodes"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
