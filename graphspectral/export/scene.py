"""Each node's place, colour and size, which are the same on paper, in a page and in Gephi."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.attributed.encoding import as_numbers
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.names import rows_among, take
from graphspectral.embedding.layout import layout
from graphspectral.export.colouring import (
    Colouring,
    colouring_by,
    colouring_by_community,
    option_title,
)
from graphspectral.export.subject import community_names, subject_of
from graphspectral.io.convert import is_instance
from graphspectral.io.two_mode import declared_sides
from graphspectral.results.embedding import Embedding
from graphspectral.results.labels import values_by_node
from graphspectral.results.partition import Partition
from graphspectral.runtime.errors import InputError, counted, listing

_LEAST_AREA, _MOST_AREA = 0.25, 9.0
_GEPHI_SPACING = 60


@dataclass(frozen=True, eq=False)
class Scene:
    """A partition, ready to draw."""

    found: Partition
    names: dict[int, str]
    points: Array
    """NaN where a node has no position."""
    colouring: Colouring
    areas: Array
    """About 1 for a usual node."""
    size_by: str

    @property
    def is_placed(self) -> Array:
        """Marks the nodes that have a position."""
        return ~np.isnan(self.points[:, 0])

    @property
    def is_second_mode(self) -> Array:
        """Marks the columns of a two-mode network."""
        is_row = declared_sides(self.found.graph)
        return np.zeros(len(self.points), bool) if is_row is None else ~is_row

    def captions(self, rows: Array) -> list[str]:
        """Return what to call some nodes: their attribute `label`, or else their names."""
        graph = self.found.graph
        column = graph.columns.get("label", graph.columns.get("Label", graph.nodes))
        pairs = zip(take(column, rows), take(graph.nodes, rows), strict=True)
        return [str(node if label is None else label) for label, node in pairs]

    def edges(self, is_shown: Array, most: int) -> tuple[Array, Array, Array]:
        """Return the ends and weights of edges among some nodes, sampled by weight if too many."""
        edges = sp.triu(self.found.graph.adjacency, format="coo")
        kept = np.flatnonzero(is_shown[edges.row] & is_shown[edges.col])
        if len(kept) > most:
            waits = np.random.default_rng(0).exponential(size=len(kept))
            kept = kept[np.argpartition(np.log(waits) - np.log(abs(edges.data[kept])), most)[:most]]
        return edges.row[kept], edges.col[kept], edges.data[kept]

    def looks(self) -> dict[str, Any]:
        """Return the columns that Gephi takes for positions, colours and sizes."""
        placed = self.points[self.is_placed]
        scale = _GEPHI_SPACING * len(placed) ** 0.5 / (np.ptp(placed, axis=0).max() or 1)
        points = np.ma.masked_invalid((self.points - placed.mean(axis=0)) * scale).round(3)
        channels = (255 * self.colouring.tints).round().astype(int)
        looks = dict(zip("xyrgb", [*points.T.tolist(), *channels.T], strict=True))
        return looks | {"size": (_GEPHI_SPACING / 6 * np.sqrt(self.areas)).round(3)}

    def notes(self, n_nodes: int, n_edges: int) -> list[str]:
        """Say what a picture with so many nodes and edges leaves out."""
        graph, is_placed = self.found.graph, self.is_placed
        n_lost = graph.n_nodes - int(is_placed.sum())
        notes = [f"{counted(n_lost, 'node')} without a position left out"] * bool(n_lost)
        if n_nodes < graph.n_nodes - n_lost:
            notes.append(f"a sample of {n_nodes:,} of the {graph.n_nodes:,} nodes")
        placed = graph.adjacency[is_placed][:, is_placed] if n_lost else graph.adjacency
        if n_edges < placed.nnz // 2:
            notes.append(f"a sample of {n_edges:,} of the {graph.n_edges:,} edges")
        return notes


def scene_of(found: Any, parts: Any, positions: Any, color: Any, size: Any, names: Any) -> Scene:
    """Resolve the arguments that all pictures share."""
    found, known = subject_of(found, parts)
    names = community_names(found, names, known)
    graph = found.graph
    colouring = (
        colouring_by_community(found, names) if color is None else colouring_by(graph, color)
    )
    size_by = option_title(size, "degree" if graph.csr.is_even else "weighted degree") or "value"
    numbers = graph.degrees if size is None else _numbers(graph, size, "size")
    size_by += f", from {np.nanmin(numbers):.4g} to {np.nanmax(numbers):.4g}"
    areas = _degree_areas(numbers) if size is None else _value_areas(numbers)
    return Scene(found, names, _points(graph, positions), colouring, areas, size_by)


def _numbers(graph: Graph, values: Any, option: str) -> Array:
    if np.isscalar(values) and not isinstance(values, str):
        raise InputError(f"{option} needs an attribute's name, or a number for each node")
    if not len((found := values_by_node(graph, values, complete=False)).categories):
        raise InputError(f"every value for {option} is missing")
    if (numbers := as_numbers(found.categories)) is None:
        raise InputError(f"{option} needs numbers, not {listing(found.categories, 3)}")
    return np.append(np.where(np.isfinite(numbers), numbers, np.nan), np.nan)[found.codes]


def _degree_areas(degrees: Array) -> Array:
    return np.asarray(np.clip(np.sqrt(degrees / (degrees.mean() or 1)), _LEAST_AREA, _MOST_AREA))


def _value_areas(numbers: Array) -> Array:
    """An area grows from the least value on."""
    numbers = np.nan_to_num(numbers - np.nanmin(numbers, initial=np.inf))
    scale = min(1 / (numbers.mean() or 1), _MOST_AREA / (numbers.max() or 1))
    return np.asarray(_LEAST_AREA + numbers * scale)


def _points(graph: Graph, positions: Any) -> Array:
    rows: Any
    if positions is None:
        return layout(graph).vectors
    if isinstance(positions, list | tuple) and all(isinstance(name, str) for name in positions):
        nodes, rows = (
            graph.nodes,
            np.transpose([_numbers(graph, n, "positions") for n in positions]),
        )
    elif isinstance(positions, Embedding):
        nodes, rows = positions.nodes, positions.vectors[:, :2]
    elif is_instance(positions, "pandas", "DataFrame"):
        nodes, rows = tuple(positions.index), positions
    elif hasattr(positions, "items"):
        nodes, rows = tuple(positions.keys()), [point for _, point in positions.items()]
    else:
        nodes, rows = graph.nodes, getattr(positions, "coords", positions)
    try:
        points = np.asarray(rows, float)
    except TypeError, ValueError:
        points = np.empty(0)
    if points.shape != (len(nodes), 2):
        raise InputError(
            "positions must be a layout, a mapping or DataFrame from each node to x and y, the "
            "names of two attributes, or a row of x and y for each node"
        )
    points = np.vstack([points, [np.nan, np.nan]])[rows_among(graph.nodes, nodes)]
    points[~np.isfinite(points).all(axis=1)] = np.nan
    if np.isnan(points).all():
        raise InputError(f"no node has a position; those given are for {listing(nodes, 3)}")
    return points
