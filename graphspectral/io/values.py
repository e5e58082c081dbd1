"""Reading ids, numbers and attributes from the text that files hold."""

import re
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.runtime.errors import InputError, Option, brief

type NodeType = Callable[[Any], Hashable] | None

_PLAIN_INTEGER = r"(?:0|-?[1-9][0-9]{0,99})"
_PLAIN_INTEGERS = re.compile(rf"(?:{_PLAIN_INTEGER}\0)*+")
_NUMBER = re.compile(r"[+\-−]?(?:[0-9][0-9.,]*+|[.,][0-9]++)(?:[eE][+\-]?[0-9]++)?")
_FLOAT = re.compile(r"[+\-]?(?:(?:0|[1-9][0-9]*+)(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][+\-]?[0-9]++)?")
_DECIMAL_COMMA = re.compile(r"[+\-]?[0-9]*+,[0-9]++(?:[eE][+\-]?[0-9]++)?")
_MAYBE_THOUSANDS = re.compile(r"[+\-]?[1-9][0-9]{0,2},[0-9]{3}")


def is_number(text: str) -> bool:
    """Tell whether a cell looks like a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(text) is not None


def all_integers(words: list[str]) -> bool:
    """Tell whether every word is an integer as Python prints it, so that none is `007`."""
    return _PLAIN_INTEGERS.fullmatch("\0".join([*words, ""])) is not None


def text_ids(words: list[str]) -> list[Any]:
    """Return integers if all the ids are plain ones, and otherwise the text."""
    return list(map(int, words)) if all_integers(words) else words


def whole_if_exact(value: Any) -> Any:
    """Return a float as the integer that it certainly stands for, and anything else as it is."""
    return (
        int(value)
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**53
        else value
    )


def typed_nodes(ids: list[Any], node_type: NodeType) -> tuple[tuple[Hashable, ...], Array | None]:
    """Apply `node_type`. If that merges some ids, also return each id's new position."""
    if node_type is None:
        return tuple(ids), None
    if not callable(node_type):
        raise InputError(f"node_type must be a function, such as int or str, not {node_type!r}")
    positions: dict[Hashable, int] = {}
    numbers = np.empty(len(ids), np.int32)
    for i, word in enumerate(ids):
        try:
            numbers[i] = positions.setdefault(node_type(word), len(positions))
        except (TypeError, ValueError) as error:
            raise InputError(f"node_type cannot convert the id {brief(word)}: {error}") from None
    return tuple(positions), None if len(positions) == len(ids) else numbers


def distinct_nodes(ids: list[Any], node_type: NodeType) -> tuple[Hashable, ...]:
    """Apply `node_type` to nodes that the source declared one by one, so none may merge."""
    nodes, merged = typed_nodes(ids, node_type)
    if merged is not None:
        raise InputError("node_type gives two nodes the same name; leave it out to keep them apart")
    return nodes


def parse_number(text: str) -> float:
    """Read a decimal number, or a hexadecimal one as graph-tool writes it."""
    if "_" in text:
        raise ValueError(text)
    try:
        return float.fromhex(text) if "x" in text else float(text.replace("−", "-"))
    except OverflowError:
        return np.inf


def parse_numbers(
    words: list[str], place: Callable[[int], str], semicolons: bool, is_field: bool = True
) -> Array:
    """Read weights, with decimal points or commas throughout. `place` names a word's line.

    Between semicolons a comma is decimal and 1.234 alone could be either; elsewhere the reverse.
    """

    def refuse(word: int, *why: str | Option) -> InputError:
        return InputError(f"{place(word)}: the weight {brief(words[word])} ", *why)

    joined = "".join(words)
    texts = words
    if semicolons and "." in joined:
        dotted = [i for i, word in enumerate(words) if "." in word]
        if all(_MAYBE_THOUSANDS.fullmatch(words[i].replace(".", ",")) for i in dotted):
            raise refuse(dotted[0], "may have a thousands separator; use a decimal comma or none")
    if "," in joined:
        commas = [i for i, word in enumerate(words) if _DECIMAL_COMMA.fullmatch(word)]
        thousands = not semicolons and all(_MAYBE_THOUSANDS.fullmatch(words[i]) for i in commas)
        if commas and ("." in joined or thousands):
            why = (
                "may have a decimal comma or a thousands separator; save plain numbers like 1234.5"
            )
            raise refuse(commas[0], why)
        texts = [word.replace(",", ".") for word in words]
    if len(words) <= 2 and {word.lower() for word in words} <= {"true", "false"}:
        return np.array([word.lower() == "true" for word in words], float)
    numbers: list[float] = []
    try:
        numbers.extend(map(parse_number if re.search("[_x−]", joined) else float, texts))
    except ValueError:
        advice = (
            "; name another column with ",
            Option("weight"),
            ", or pass ",
            Option("weight", None),
        )
        raise refuse(len(numbers), "is not a plain number", *advice * is_field) from None
    return np.array(numbers)


def typed_values(words: list[str]) -> list[Any]:
    """Return a column's distinct cells as integers or floats, where that loses nothing."""
    if all_integers(words):
        return list(map(int, words))
    for pattern in (r"\.", ","):
        number = re.compile(rf"-?(0|[1-9][0-9]{{0,14}})({pattern}[0-9]+)?([eE][+\-]?[0-9]+)?")
        with_commas = (word for word in words if "," in word)
        thousands = pattern == "," and all(map(_MAYBE_THOUSANDS.fullmatch, with_commas))
        if not thousands and all(map(number.fullmatch, words)):
            return [float(word.replace(",", ".")) for word in words]
    return words


def typed_word(word: str) -> Any:
    """Return one cell as an integer or a float, if it is written as one."""
    if all_integers([word]):
        return int(word)
    return float(word) if _FLOAT.fullmatch(word) else word
