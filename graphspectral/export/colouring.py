"""A colour for each node, by its community or by a value, with the legend that says so."""

from typing import Any, NamedTuple

import numpy as np

from graphspectral.attributed.encoding import as_numbers
from graphspectral.core.arrays import Array
from graphspectral.export.palette import class_colours, number_colours
from graphspectral.results.labels import Attributed, values_by_node
from graphspectral.results.partition import Partition
from graphspectral.runtime.errors import counted

_MOST_KEYS = 12
_SECONDS_A_YEAR = 31_556_952
_MOST_WHOLE_CLASSES = 20  # more whole numbers than this are a quantity


class Colouring(NamedTuple):
    """A colour for each node, and what the colours mean."""

    tints: Array
    title: str
    keys: list[tuple[Array | None, str]]
    """The legend's lines, each with a colour or none."""
    span: tuple[float, float] | None = None
    """In place of keys: the numbers at the ends of the colour map."""


def colouring_by(graph: Attributed, color: Any) -> Colouring:
    """Colour by a value for each node: classes from the palette, and numbers along a scale."""
    values, title = values_by_node(graph, color, complete=False), option_title(color, "")
    numbers = None if isinstance(color, Partition) else as_numbers(values.categories)
    if numbers is not None:
        if "date" in values.categories.inferred_type:
            numbers = 1970 + numbers / _SECONDS_A_YEAR
        numbers = np.where(np.isfinite(numbers), numbers, np.nan)
        if len(numbers) > (_MOST_KEYS if (numbers % 1 > 0).any() else _MOST_WHOLE_CLASSES):
            low, high = float(np.nanmin(numbers)), float(np.nanmax(numbers))
            shares = (np.append(numbers, np.nan)[values.codes] - low) / (high - low)
            return Colouring(number_colours()(shares)[:, :3], title, [], (low, high))
    sizes = np.bincount(values.codes + np.int64(1), minlength=len(values.categories) + 1)
    ranks = np.append(np.argsort(np.argsort(-sizes[1:], kind="stable")), -1)
    texts = {code: str(values.categories[code]) for code in np.flatnonzero(ranks[:-1] < _MOST_KEYS)}
    keys = _keys(texts, ranks, sizes[1:], len(values.categories), "value", "values")
    keys += [(class_colours(ranks[-1:])[0], f"no value ({sizes[0]:,})")] * bool(sizes[0])
    return Colouring(class_colours(ranks[values.codes]), title, keys)


def colouring_by_community(found: Partition, names: dict[int, str]) -> Colouring:
    """A colour follows the label, so that a community has one colour at all times."""
    labels = found.community_labels
    largest = np.sort(labels[np.argsort(-found.sizes[labels], kind="stable")[:_MOST_KEYS]])
    texts = {label: names.get(label, str(label)) for label in largest.tolist()}
    keys = _keys(texts, np.arange(len(found)), found.sizes, len(labels), "community", "communities")
    if n_strays := int(found.is_stray.sum()):
        text = names.get(len(found) - 1, "small components")
        keys.append((class_colours(np.array([-1]))[0], f"{text} ({n_strays:,})"))
    return Colouring(class_colours(np.where(found.is_stray, -1, found.labels)), "community", keys)


def _keys(
    texts: dict[Any, str], numbers: Array, sizes: Array, n_classes: int, *noun: str
) -> list[tuple[Array | None, str]]:
    colours = class_colours(numbers[list(texts)])
    keys: list[tuple[Array | None, str]] = [
        (colour, f"{short(text, 40)} ({sizes[key]:,})")
        for colour, (key, text) in zip(colours, texts.items(), strict=True)
    ]
    if n_others := n_classes - len(keys):
        keys.append((None, "and " + counted(n_others, *(f"more {word}" for word in noun))))
    return keys


def short(name: Any, most: int = 24) -> str:
    """Return a name as one short line."""
    text = "".join(c if c.isprintable() else " " for c in str(name)[: most + 1])
    return text if len(text) <= most else text[: most - 1] + "…"


def option_title(option: Any, default: str) -> str:
    name = option if isinstance(option, str) else getattr(option, "name", None)
    return default if option is None else "" if name is None else short(name)
