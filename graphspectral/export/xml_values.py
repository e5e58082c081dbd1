"""Attributes as the types and texts of XML formats."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any
from xml.sax.saxutils import escape

import numpy as np

from graphspectral.export.tables import NOT_IN_XML
from graphspectral.runtime.errors import InputError, brief

Columns = dict[str, list[Any]]

_ENTITIES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}


def kind_of(values: list[Any]) -> str:
    """Return the narrowest type that holds all the values."""
    types = set(map(type, values)) - {type(None)}
    if types and types <= {bool, np.bool_}:
        return "boolean"
    if bool in types or not all(issubclass(kind, Real) for kind in types):
        return "string"
    if not all(issubclass(kind, Integral) for kind in types):
        return "double"
    return "long" if all(abs(int(value or 0)) < 2**63 for value in values) else "string"


def cells(columns: Columns, size: int) -> Iterator[list[tuple[int, str]]]:
    """Yield each row's keys and values, as XML text."""
    # Java's parsers, which Gephi and Cytoscape use, spell these three their own way.
    special = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
    by_kind: dict[str, Any] = {
        "boolean": lambda value: str(value).lower(),
        "double": lambda value: special.get(text := str(float(value)), text),
        "long": str,
        "string": as_text,
    }
    kinds = map(kind_of, columns.values())
    spelled = list(enumerate(zip(columns.values(), map(by_kind.__getitem__, kinds), strict=True)))
    for row in range(size):
        yield [
            (key, spell(cells[row])) for key, (cells, spell) in spelled if cells[row] is not None
        ]


def as_text(value: Any) -> str:
    """Escape a value, so that it stays text."""
    if NOT_IN_XML.search(text := str(value)):
        raise InputError(f"XML cannot hold the control character in {brief(text)}; use .csv")
    return escape(text, _ENTITIES)
