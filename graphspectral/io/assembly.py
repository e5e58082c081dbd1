"""The rules that turn any source's edges into a `Graph`: weights, repeats, loops and direction."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from types import EllipsisType
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array, Csr, Nodes, csr_of
from graphspectral.core.graph import Graph, are_mirrored
from graphspectral.core.names import check_distinct
from graphspectral.core.records import EdgeRecords
from graphspectral.core.rows import over_rows
from graphspectral.runtime.errors import InputError, Message, Option, brief, counted, listing
from graphspectral.runtime.kernels import kernel, scramble
from graphspectral.runtime.threads import in_parallel

type WeightChoice = str | int | EllipsisType | None
"""A field's name, a column's position, None for no weights, or `...` for the default."""

_LEAST_SHARED_EDGES = 50_000


@dataclass
class Description:
    """All that a source says, besides its edges."""

    nodes: Nodes
    weight: str | None = None
    notes: list[str] = field(default_factory=list)
    columns: Mapping[Hashable, Any] = field(default_factory=dict)
    signed: bool = False
    edge_columns: Mapping[Hashable, list[Any]] | None = None
    """The edges' other attributes. With None, the edges are not kept one by one."""


class Edges(NamedTuple):
    """Edges as a source gave them: the arguments of `graph_from_edges`."""

    description: Description
    sources: Array
    targets: Array
    weights: Array | None
    undirected: Array | bool
    place: Callable[[int], str]


def choose_weight(fields: Iterable[Any], weight: WeightChoice, usual: Iterable[str] = ()) -> Any:
    """Return the edge field that holds the weights, or None. `usual` adds default names."""
    fields = list(fields)
    if weight is None or weight in fields:
        return weight
    for wanted in ("weight", "edge weight", *usual) if weight is ... else (str(weight).lower(),):
        matches = [name for name in fields if str(name).lower() == wanted]
        if len(matches) > 1:
            raise InputError(
                f"{listing(matches)} could each be the weight; name one with ", Option("weight")
            )
        if matches:
            return matches[0]
    if weight is ...:
        return None
    raise InputError(
        f"no edge has the weight {weight!r}; the fields are {listing(fields) or 'none'}"
    )


def unused_note(names: Iterable[Any]) -> list[str]:
    """Return the note that names the fields which are neither an end nor the weight."""
    text = listing(names)
    return [f"unused: {text}"] if text else []


def two_kinds(ids: Nodes, is_second: Array, kinds: Sequence[Any] | None = None) -> Description:
    """Name nodes of two kinds apart: userId:1 and itemId:1, or u1 and v1 if kinds have no names."""
    prefixes = ["u", "v"] if not kinds or kinds[0] == kinds[1] else [f"{kind}:" for kind in kinds]
    sides = is_second.astype(int).tolist()
    nodes = tuple(f"{prefixes[side]}{own}" for side, own in zip(sides, ids, strict=True))
    check_distinct(list(nodes), "written as text, the list of nodes")
    return Description(nodes, columns={"id": list(ids), "bipartite": sides})


def graph_from_edges(
    description: Description,
    sources: Array,
    targets: Array,
    weights: Array | None = None,
    undirected: Array | bool = False,
    place: Callable[[int], str] | None = None,
) -> Graph:
    """Build a graph from edges between node positions.

    `undirected` marks the edges that the source declares so. `place` names an edge's line or row.
    """
    size = len(description.nodes)
    are_whole = weights is None or np.array_equal(weights, np.clip(weights, -1e6, 1e6).round())
    weights = checked_weights(description, sources, targets, weights, place)
    loops = sources == targets
    _note_loops(description, np.count_nonzero(loops & (weights != 0)))
    kept = ~loops & (weights != 0)

    def both_ways(chosen: Array) -> list[sp.csr_array]:
        """Return the matrix of some edges, and its transpose."""
        which = slice(None) if chosen.all() else chosen
        ends = tuple(end[which].astype(np.int32, copy=False) for end in (sources, targets))
        build = partial(sp.csr_array, shape=(size, size))
        values = weights[which]
        # Whole numbers add up alike in any order, so the two can be built side by side.
        if len(values) > _LEAST_SHARED_EDGES and are_whole:
            return in_parallel(build, [(values, ends), (values, ends[::-1])])
        matrix = build((values, ends))
        return [matrix, matrix.T.tocsr()]

    if np.any(undirected):
        edges, reverse = both_ways(kept & undirected)
        adjacency, arcs = edges + reverse, None
        if not np.all(undirected):  # an undirected edge among arcs goes half each way
            directed, arcs = _settle_direction(*both_ways(kept & np.logical_not(undirected)))
            adjacency, arcs = adjacency + directed, None if arcs is None else arcs + adjacency / 2
    else:
        adjacency, arcs = _settle_direction(*both_ways(kept))
    graph = _finish(description, adjacency, arcs)
    if description.edge_columns is None:
        return graph
    sources, targets = (ends.astype(np.int32) for ends in (sources, targets))
    flags = np.broadcast_to(undirected, len(sources)).copy()
    return replace(
        graph, records=EdgeRecords(sources, targets, weights, flags, description.edge_columns)
    )


def checked_weights(
    description: Description,
    sources: Array,
    targets: Array,
    weights: Array | None,
    place: Callable[[int], str] | None,
) -> Array:
    """Return the edges' weights, which are 1 if there are none, and refuse a bad one."""
    if weights is None:
        return np.ones(len(sources))
    _check_weights(weights, description, lambda i: (sources[i], targets[i]), place)
    return weights


def graph_from_matrix(description: Description, matrix: sp.csr_array) -> Graph:
    """Build a graph from a float64 matrix without repeats, which the graph then owns."""

    def ends(entry: int) -> tuple[int, int]:
        return int(np.searchsorted(matrix.indptr, entry, "right")) - 1, matrix.indices[entry]

    if _check_weights(matrix.data, description, ends) <= 0:
        matrix.eliminate_zeros()
    inspected = over_rows(_inspect, csr_of(matrix))
    n_loops, balance = map(sum, zip(*inspected, strict=True))
    _note_loops(description, n_loops)
    if n_loops:
        matrix = matrix - sp.diags_array(matrix.diagonal())
    if balance % 2**64 == 0:
        return _finish(description, matrix, None)
    return _finish(description, *_settle_direction(matrix, matrix.T.tocsr()))


def _check_weights(
    weights: Array,
    description: Description,
    ends: Callable[[int], tuple[int, int]],
    place: Callable[[int], str] | None = None,
) -> float:
    """Refuse a weight that is not finite, or negative in an unsigned graph; return the least."""
    least, floor = weights.min(initial=1), -np.finfo(float).max if description.signed else 0
    if not (least >= floor and weights.max(initial=1) < np.inf):
        edge = int(np.argmin((weights >= floor) & (weights < np.inf)))
        source, target = (brief(description.nodes[end]) for end in ends(edge))
        # To ignore the weights would join the pairs that are not edges, so that is not advised.
        weight, signed = weights[edge], Option("signed", True, "signed=True to as_graph")
        why: Message = (f"weight {weight:g}; weights must be finite",)
        if np.isnan(weight):
            why = ("weight nan; where that means no edge, set it to 0, as fillna(0) does",)
        elif np.isfinite(weight):
            why = (
                f"negative weight {weight:g}; for enemies, pass ",
                signed,
                "; for no edge, set it to 0",
            )
        where = f"{place(edge)}: " if place else ""
        raise InputError(f"{where}the edge from {source} to {target} has the ", *why)
    return float(least)


def _note_loops(description: Description, count: Any) -> None:
    if count:
        description.notes.insert(0, f"{counted(int(count), 'self-loop')} dropped")


def _settle_direction(
    arcs: sp.csr_array, reverse: sp.csr_array
) -> tuple[sp.csr_array, sp.csr_array | None]:
    """Return the adjacency matrix, and the arcs unless they are edges written both ways."""
    if not are_mirrored(arcs, reverse):
        return arcs + reverse, arcs
    np.maximum(reverse.data, arcs.data, out=reverse.data)
    return reverse, None


def _finish(description: Description, adjacency: sp.csr_array, arcs: sp.csr_array | None) -> Graph:
    largest = float(max(adjacency.data.max(initial=0), -adjacency.data.min(initial=0)))
    if largest * adjacency.nnz > np.finfo(float).max:
        raise InputError("the weights are too large to add up; divide them all by one number")
    if description.signed:  # repeats may have cancelled
        for matrix in (adjacency, adjacency if arcs is None else arcs):
            matrix.eliminate_zeros()
    notes = tuple(description.notes)
    return Graph(
        adjacency,
        description.nodes,
        arcs,
        description.weight,
        notes,
        description.columns,
        description.signed,
    )


@kernel
def _inspect(matrix: Csr, start: int, stop: int) -> tuple[int, Any]:
    """Count self-loops, and add up hashes that cancel if the matrix is exactly symmetric."""
    indptr, indices, weights, _ = matrix
    bits = weights.view(np.uint64)
    n_loops, balance = 0, np.uint64(0)
    for row in range(start, stop):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = np.int64(indices[entry])
            pair = (row << 32 | column) if row < column else (column << 32 | row)
            side = np.uint64(np.int64(row < column) - np.int64(row > column))
            balance += side * scramble(scramble(pair) ^ bits[entry])
            n_loops += row == column
    return n_loops, balance
