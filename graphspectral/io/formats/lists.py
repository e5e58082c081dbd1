"""Formats with a line for each node or interaction: SIF, adjacency lists, METIS and GDF."""

import csv
import re
from collections.abc import Iterator

from graphspectral.core.graph import Graph
from graphspectral.io.fields import Listing, Record
from graphspectral.io.formats.guards import reading
from graphspectral.io.options import Options
from graphspectral.io.streams import Stream, read_text
from graphspectral.io.values import all_integers, typed_word
from graphspectral.runtime.errors import InputError

_MOST_WEIGHTS = 99  # so that a damaged header cannot ask for any number of columns
_GDF_CELL = re.compile(
    r"""\s*+(?:'((?:[^']|''|'(?!\s*+(?:,|$)))*+)'|"((?:[^"]|"")*+)"|([^,]*+))\s*+(?:,|$)"""
)


def _lines(stream: Stream) -> list[str]:
    return re.split(r"\r\n?|\n", read_text(stream))


def _with_plain_ids(found: Listing, mentioned: list[str], options: Options) -> Graph:
    """Declare the nodes in order of mention, as integers if all are written so."""
    found.ids = list(dict.fromkeys(mentioned))
    found.nodes = [{}] * len(found.ids)
    if options.node_type is None and all_integers(found.ids):
        found.ids, found.ends = list(map(int, found.ids)), list(map(int, found.ends))
    return found.graph(options)


def read_sif(stream: Stream, options: Options) -> Graph:
    """Read a node, an interaction and its partners. Tabs, if there are any, alone split a line."""
    lines, found, mentioned = _lines(stream), Listing(), []
    separator = "\t" if any("\t" in line for line in lines) else None
    for number, line in enumerate(lines, 1):
        words = [word for word in map(str.strip, line.split(separator)) if word]
        if len(words) == 2:
            raise InputError(f"line {number} has two cells, where SIF needs one, or three or more")
        mentioned += words[:1] + words[2:]
        for target in words[2:]:
            found.add_edge(words[0], target, {"interaction": words[1]}, False)
    return _with_plain_ids(found, mentioned, options)


def read_adjacency_list(stream: Stream, options: Options) -> Graph:
    """Read a node and its neighbours on each line, as networkx writes them."""
    found, mentioned = Listing(), []
    lines = [line for line in _lines(stream) if not line.startswith("#")]
    separator = options.delimiter or next(
        (d for d in "\t,;" if any(d in x for x in lines[:100])), " "
    )
    with reading("adjacency list"):
        for cells in csv.reader(lines, delimiter=separator):
            words = [word for word in map(str.strip, cells) if word]
            if any(word.startswith("{") for word in words):
                raise InputError("this is networkx's multi-line list; read it with networkx")
            mentioned += words
            for target in words[1:]:
                found.add_edge(words[0], target, {}, False)
    return _with_plain_ids(found, mentioned, options)


def read_metis(stream: Stream, options: Options) -> Graph:
    """Read the counts and flags, and then on line i the neighbours of node i."""
    lines, found = [line.split() for line in _lines(stream) if line[:1] != "%"], Listing()
    with reading("METIS"):
        top = next(i for i, words in enumerate(lines) if words)
        counts = list(map(int, lines[top]))
        size, n_edges, flags, n_weights = counts + [0, 0, 0, 1][len(counts) :]
        rows, step = lines[top + 1 :], 1 + flags % 10
        if any(rows[size:]) or size > len(rows) + 1:
            raise ValueError(f"it declares {size:,} nodes, but has other than that many lines")
        names = ["size"] * (flags // 100)
        names += [f"weight{i}" for i in range(min(flags // 10 % 10 * n_weights, _MOST_WEIGHTS))]
        for node, words in enumerate([*rows, []][:size], 1):
            found.add_node(node, dict(zip(names, map(int, words), strict=False)))
            for at in range(len(names), len(words), step):
                record: Record = {"weight": float(words[at + 1])} if step > 1 else {}
                found.add_edge(node, int(words[at]), record, False)
        if len(found.edges) != 2 * n_edges or not all(1 <= end <= size for end in found.ends):
            raise ValueError(f"its lines do not hold the {n_edges:,} edges that it declares")
    return found.graph(options).to_undirected()


def read_gdf(stream: Stream, options: Options) -> Graph:
    """Read the tables under nodedef> and edgedef>."""
    found, is_edge, names, is_text = Listing(), False, list[str](), list[bool]()
    for number, line in enumerate(_lines(stream), 1):
        if title := re.match(r"(?i)\s*(node|edge)def>", line):
            fields = [field.split() or [""] for field in line[title.end() :].split(",")]
            is_edge, names = title[1].lower() == "edge", [field[0] for field in fields]
            is_text = ["VARCHAR" in "".join(field[1:]).upper() for field in fields]
        elif line.strip():
            cells, n_keys = list(_gdf_cells(line.rstrip())), 1 + is_edge
            if any(cells[len(names) :]) or not all([*cells, ""][:n_keys]):
                raise InputError(
                    f"line {number} does not fit the columns that GDF declares above it"
                )
            rest = list(zip(names, is_text, cells, strict=False))[n_keys:]
            record: Record = {
                name: cell if text else typed_word(cell) for name, text, cell in rest if cell
            }
            if is_edge:
                is_directed = str(record.pop("directed", "")).lower() in ("true", "1")
                found.add_edge(cells[0], cells[1], record, not is_directed)
            else:
                found.add_node(cells[0], record)
    return found.graph(options)


def _gdf_cells(line: str) -> Iterator[str]:
    for single, double, bare in _GDF_CELL.findall(line):
        yield single.replace("''", "'") or double.replace('""', '"') or bare.strip()
