"""What the names and values of a table's columns say about their roles."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphspectral.runtime.errors import InputError, Option, listing

_END_PAIRS = [
    ("source", "target"), ("src", "dst"), ("src", "trg"), ("src", "tgt"), ("src", "dest"),
    ("src", "target"), ("source", "destination"), ("source", "dest"), ("from", "to"),
    ("origin", "destination"), ("origin", "dest"), ("sender", "receiver"), ("sender", "recipient"),
    ("follower", "followee"), ("follower", "followed"), ("follower", "following"),
    ("citing", "cited"), ("ego", "alter"), ("parent", "child"), ("caller", "callee"),
]  # fmt: skip
_ROLE_WORDS = {word for pair in _END_PAIRS for word in pair} | {
    "node", "vertex", "id", "name", "user", "person", "friend", "actor", "author", "character",
    "member", "item", "gene", "protein", "head", "tail", "start", "end", "left", "right",
}  # fmt: skip
_RELATION_WORDS = {word for pair in _END_PAIRS for word in pair} | {
    "friend", "neighbor", "neighbour", "contact", "partner", "peer", "other", "manager", "boss",
    "head", "tail", "start", "end", "left", "right", "first", "second",
}  # fmt: skip
_TIME_WORDS = {"time", "timestamp", "date", "datetime", "year", "month", "day", "created"}
_LETTER_PAIRS = [("u", "v"), ("i", "j")]
_ID_WORDS = {"id", "node", "name", "vertex", "person", "user"}
_ROW_NUMBER = re.compile(r"|unnamed: ?0|index|(edge|row)?[ _]?(id|no\.?|nr|number)|edge|row|#")

LEAST_ROWS_FOR_PATTERN = 10
WEIGHT_NAMES = ("w", "value", "count", "weights")


def words_of(name: Any) -> list[str]:
    """Split fromPersonId or from_person_id into its words."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", str(name))]


def named_ends(names: Sequence[Any]) -> tuple[int, int] | None:
    """Return the source and target columns, if their names make a pair like from and to."""
    words = [words_of(name) for name in names[:200]]
    present = {word for name in words for word in name}
    pairs = [pair for pair in _END_PAIRS if present.issuperset(pair)]
    # A bare "source" wins over "source_id", and that over "source_country".
    for fits in (lambda rest: not rest, _ID_WORDS.issuperset):
        for pair in pairs:
            found = [
                [i for i, w in enumerate(words) if end in w and fits(set(w) - {end})]
                for end in pair
            ]
            if all(found) and found[0][0] != found[1][0]:
                return found[0][0], found[1][0]
    return None


def numbered_ends(names: Sequence[Any]) -> tuple[int, int] | None:
    """Return the first two columns named like node1 and node2, user_a and user_b, or u and v.

    Beside an e3, e1 and e2 are no pair.
    """
    words = [tuple(words_of(name)) for name in names[:200]]
    for first, name in enumerate(words):
        twins: list[tuple[str, ...]] = [(b,) for a, b in _LETTER_PAIRS if name == (a,)]
        if len(name) > 1 and name[-1] in ("1", "a"):
            second, third = ((*name[:-1], mark) for mark in ("23" if name[-1] == "1" else "bc"))
            twins += [second] * (third not in words)
        if twins and twins[0] in words:
            return first, words.index(twins[0])
    return None


def names_its_ends(names: Sequence[Any]) -> bool:
    """Tell whether two of the names make a pair."""
    return bool(named_ends(names) or numbered_ends(names))


def is_time(name: Any) -> bool:
    """Tell whether a name is that of a column of times."""
    return not _TIME_WORDS.isdisjoint(words_of(name))


def name_two_kinds(first: Any, second: Any) -> bool:
    """Tell whether two names may stand for different kinds of node, as userId and itemId do."""
    one, two = (
        {w for w in words_of(name) if len(w) > 2} - {"node", "name"} for name in (first, second)
    )
    return bool(one and two) and not one & two and _RELATION_WORDS.isdisjoint(one | two)


def is_role(name: str) -> bool:
    """Tell whether a name says what a node is, as "user" or "friend_id" do."""
    return not _ROLE_WORDS.isdisjoint(words_of(name))


def is_row_number(name: Any) -> bool:
    """Tell whether a name is that of a column of row numbers or edge ids."""
    return _ROW_NUMBER.fullmatch(str(name).lower()) is not None


def is_counter(values: object) -> bool:
    """Tell whether a column counts upwards from 0 or 1."""
    numbers = np.asarray(values)
    return (
        numbers.dtype.kind in "iuf" and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())
    )


def find_column(names: Sequence[Any] | None, n_columns: int, wanted: Any, option: str) -> int:
    """Return the column that an option names: by name, in any letter case, or by position."""
    for key in (lambda name: name, str, lambda name: str(name).lower()):
        matches = [i for i, name in enumerate(names or ()) if key(name) == key(wanted)]
        if len(matches) == 1 and isinstance(wanted, str):
            return matches[0]
    if str(wanted).isdecimal() and int(wanted) < n_columns:
        return int(wanted)
    known = listing(names, 12) if names else f"numbered 0 to {n_columns - 1}, with no header"
    raise InputError(Option(option, wanted), f" does not name one column; the columns are {known}")
