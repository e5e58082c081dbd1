"""Reading UCINET's DL. igraph refuses most of the headers that UCINET itself writes."""

import re
from collections.abc import Iterator
from typing import Any

from graphspectral.core.graph import Graph
from graphspectral.io.fields import Listing
from graphspectral.io.formats.guards import check_declared, reading
from graphspectral.io.options import Options
from graphspectral.io.streams import Stream, read_text
from graphspectral.runtime.errors import InputError

_WORD = re.compile(r'"([^"]*+)"|([^\s,]++)')
_SECTION = re.compile(
    r"(?i)\b(?:(row|col(?:umn)?|matrix|level)\s++)?labels\s*+(embedded\s*+:?|:)|\bdata\s*+:"
)


def read_dl(stream: Stream, options: Options) -> Graph:
    """Read one square matrix, whole or half, or a list of edges or of neighbours."""
    text = read_text(stream)
    with reading("UCINET DL"):
        header, labels, is_embedded, rows = _sections(text)
        settings = dict(re.findall(r"\b(n|nm|nr|nc|format)\b\s*=?\s*(\w+)", header))
        layout = settings.get("format", "fullmatrix")
        if int(settings.get("nm", 1)) > 1 or "nr" in settings or layout.endswith("2"):
            raise InputError("only DL files with one square matrix are read; save each on its own")
        check_declared(size := int(settings["n"]), len(text))
        numbers = {label.lower(): node for node, label in enumerate(labels, 1)}

        def node_of(word: str) -> int:
            if is_embedded and word.lower() not in numbers:
                labels.append(word)
                numbers[word.lower()] = len(labels)
            node = numbers[word.lower()] if is_embedded else int(word)
            if not 1 <= node <= size:
                raise ValueError(f"{word} is not one of its {size} nodes")
            return node

        found = Listing()
        if layout in ("edgelist1", "el1"):
            for source, target, *value in rows:
                record: Any = {"weight": float(value[0])} if value else {}
                found.add_edge(node_of(source), node_of(target), record, False)
        elif layout in ("nodelist1", "nl1"):
            for source, *others in rows:
                node = node_of(source)
                for target in others:
                    found.add_edge(node, node_of(target), {}, False)
        else:
            words = (word for row in rows for word in row)
            order = (
                [node_of(next(words)) for _ in range(size)] if is_embedded else range(1, size + 1)
            )
            for row, columns in enumerate(_matrix_rows(layout, size, "absent" in header)):
                node = node_of(next(words)) if is_embedded else row + 1
                for column in columns:
                    if weight := float(next(words)):
                        found.add_edge(node, order[column], {"weight": weight}, "half" in layout)
            if next(words, None) is not None:
                raise ValueError(f"it has more entries than {size} nodes allow")
    for node in range(1, size + 1):
        found.add_node(
            node, {"label": labels[node - 1] if node <= len(labels) else node} if labels else {}
        )
    return found.graph(options, ["label"])


def _sections(text: str) -> tuple[str, list[str], bool, list[list[str]]]:
    """Return the settings in lower case, the labels, whether rows embed them, and the rows."""
    header, labels, is_embedded, start, kind = "", list[str](), False, 0, "header"
    for match in _SECTION.finditer(text):
        between, start = text[start : match.start()], match.end()
        if kind == "header":
            header += between.lower()
        elif kind == "labels" and not labels:
            labels = _words(re.split(r"(?im)^\s*format\b", between)[0])
            header += "".join(re.findall(r"(?m)^\s*format\b.*", between.lower()))
        elif kind == "labels" and _words(between)[: len(labels)] != labels:
            raise InputError("rows and columns have different labels; only one-mode DL is read")
        if match[2] is None:
            rows = map(_words, re.split(r"[\r\n]+", text[start:]))
            return header, labels, is_embedded, [row for row in rows if row and row != ["!"]]
        is_embedded |= match[2] != ":"
        is_other = (match[1] or "").lower() in ("matrix", "level")
        kind = "header" if match[2] != ":" else "other" if is_other else "labels"
    raise ValueError("it has no line `data:`")


def _words(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(text)]


def _matrix_rows(layout: str, size: int, skips_diagonal: bool) -> Iterator[Iterator[int]]:
    if layout not in ("fullmatrix", "fm", "lowerhalf", "upperhalf"):
        raise InputError(f"DL files in the format {layout} are not read; save it as edgelist1")
    for row in range(size):
        span = range(row * (layout == "upperhalf"), row + 1 if layout == "lowerhalf" else size)
        yield (column for column in span if not (skips_diagonal and column == row))
