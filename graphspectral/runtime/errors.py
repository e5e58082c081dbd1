"""The errors that the package raises, and the argument checks that raise them."""

import math
from collections.abc import Callable, Iterable
from itertools import islice
from numbers import Integral, Real
from typing import Any, NamedTuple


class Option(NamedTuple):
    """An argument that a message names. Each interface spells it in its own way."""

    name: str
    value: Any = ...
    in_python: str | None = None
    """How Python callers pass it, where that is not `name=value`."""

    def __str__(self) -> str:
        return self.in_python or f"{self.name}={'' if self.value is ... else repr(self.value)}"


def named(name: str) -> Option:
    """Return an option as the subject of a sentence, where Python shows no equals sign."""
    return Option(name, in_python=name)


type Message = tuple[str | Option, ...]


class GraphSpectralError(Exception):
    """The base of every error that graphspectral raises on purpose.

    Its `args` are the pieces of the message: text, and the options that it names.
    """

    def spelled(self, spell: Callable[[Option], str]) -> str:
        """Return the message, with each option as `spell` writes it.

        Parameters
        ----------
        spell : callable
            Turns an option into text, such as a flag of the command line.
        """
        return "".join(spell(p) if isinstance(p, Option) else str(p) for p in self.args)

    def __str__(self) -> str:
        return self.spelled(str)


class InputError(GraphSpectralError, ValueError):
    """A graph, file or argument cannot be used. The message says why."""


class ConvergenceError(GraphSpectralError):
    """An eigensolver spent its budget. The message says what it reached and what to try."""


def check_count(name: str, value: Any, most: float = math.inf, why: str = "") -> int:
    """Return the value if it is a whole number from 1 to `most`; `why` explains that limit."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(named(name), f" must be a whole number of at least 1, not {value!r}")
    if int(value) > most:
        raise InputError(Option(name, int(value)), f" is more than {most}: {why}")
    return int(value)


def check_number(name: str, value: Any, least: float = 0, most: float = math.inf) -> float:
    """Return the value if it is a finite number from `least` to `most`."""
    if not isinstance(value, Real) or not math.isfinite(value) or not least <= float(value) <= most:
        bounds = f"from {least:g} to {most:g}" if most < math.inf else f"of at least {least:g}"
        raise InputError(named(name), f" must be a number {bounds}, not {value!r}")
    return float(value)


def check_choice(name: str, value: Any, choices: Iterable[str]) -> None:
    """Refuse a value that is not one of the choices."""
    choices = list(choices)
    if value not in choices:
        raise InputError(
            named(name), f" must be one of {listing(choices, len(choices))}, not {value!r}"
        )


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
