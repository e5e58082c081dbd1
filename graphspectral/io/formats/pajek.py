"""Reading Pajek. igraph stops at a blank line and gives all edges the last section's direction;
networkx merges vertices that share a label.
"""

import re
from collections.abc import Iterator
from itertools import islice

from graphspectral.core.graph import Graph
from graphspectral.io.fields import Listing, Record
from graphspectral.io.formats.guards import check_declared
from graphspectral.io.options import Options
from graphspectral.io.streams import Stream, read_text
from graphspectral.io.values import all_integers, is_number, typed_word
from graphspectral.runtime.errors import InputError, listing

_WORD = re.compile(r'"((?:[^"\\]|\\.)*+)"|(\S+)')
_SHAPES = (
    "ellipse",
    "box",
    "diamond",
    "triangle",
    "cross",
    "empty",
    "circle",
    "house",
    "man",
    "woman",
)
_PARAMETERS = {"ic": "color", "c": "color", "l": "label", "w": "width"}
_OTHER_OBJECTS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def read_pajek(stream: Stream, options: Options) -> Graph:
    """Read the one network of a file or project. Labels name the nodes where they differ."""
    text, found = read_text(stream), Listing()
    section, size, n_first, row, relation = "", 0, 0, 0, Record()
    for number, words in _network_lines(text):
        try:
            if not words[0].startswith("*"):
                row += _read_line(found, section, words, relation, row, n_first)
                continue
            section, row = words[0].lower(), 0
            relation = (
                {"relation": words[-1].lstrip(":")} if words[1:] and words[1][0] == ":" else {}
            )
            if section == "*vertices":
                if found.ids:
                    raise InputError("the file holds more than one network; save each on its own")
                size, n_first = int(words[1]), int(words[2]) if len(words) > 2 else 0
                check_declared(size, len(text))
                for node in range(1, size + 1):
                    found.add_node(node, {"bipartite": int(node > n_first)} if n_first else {})
        except InputError:
            raise
        except ValueError, IndexError:
            raise InputError(f"line {number} is not valid Pajek: {listing(words, 8)}") from None
    if not section:
        raise InputError("this is not valid Pajek: it has no *Vertices line")
    if any("label" in record for record in found.nodes):
        labels = [record.get("label", str(node)) for node, record in enumerate(found.nodes, 1)]
        for record, label in zip(
            found.nodes, map(int, labels) if all_integers(labels) else labels, strict=True
        ):
            record["label"] = label
    return found.graph(options, ["label"])


def _network_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield numbered lines of words, without comments or a project's other objects."""
    is_skipped = False
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        words = [a or b for a, b in _WORD.findall(line)] if '"' in line else line.split()
        if not words or words[0].startswith("%"):
            continue
        if words[0].lower() in ("*network", *_OTHER_OBJECTS):
            is_skipped = words[0].lower() != "*network"
        elif not is_skipped:
            yield number, words


def _read_line(
    found: Listing, section: str, words: list[str], relation: Record, row: int, n_first: int
) -> int:
    """Return how many entries of a matrix the line held."""

    def vertex(word: str | int) -> int:
        if not 1 <= (node := int(word)) <= len(found.ids):
            raise ValueError(word)
        return node

    if section == "*vertices":
        label = {"label": words[1].replace('\\"', '"')} if words[1:] and words[1] else {}
        found.nodes[vertex(words[0]) - 1] |= label | _parameters(words[2:], "xyz")
    elif section in ("*edges", "*arcs"):
        if words[0].endswith(":"):
            relation, words = {"relation": words[0][:-1]}, words[1:]
        record = relation | _parameters(words[2:], ["weight"])
        found.add_edge(vertex(words[0]), vertex(words[1]), record, section == "*edges")
    elif section in ("*edgeslist", "*arcslist"):
        for word in words[1:]:
            found.add_edge(vertex(words[0]), vertex(word), relation, section == "*edgeslist")
    elif section == "*matrix":
        for entry, word in enumerate(words, row):
            source, target = divmod(entry, len(found.ids) - n_first)
            if weight := float(word):
                record = relation | {"weight": weight}
                found.add_edge(
                    vertex(source + 1), vertex(n_first + target + 1), record, n_first > 0
                )
        return len(words)
    else:
        raise ValueError(section)
    return 0


def _parameters(words: list[str], positional: str | list[str]) -> Record:
    """Read bare numbers in turn, a shape, and pairs such as `ic Red`, in any order."""
    record, names, rest = Record(), iter(positional), iter(words)
    for word in rest:
        if is_number(word) or word.lower() in ("nan", "inf"):
            record[next(names, "size")] = float(word.replace(",", "."))
        elif word in _SHAPES:
            record["shape"] = word
        elif word.startswith("["):
            record["time"] = word
        else:
            for value in islice(rest, 1):
                record[_PARAMETERS.get(word, word)] = typed_word(value)
    return record
