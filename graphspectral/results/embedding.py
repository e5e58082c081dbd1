"""Node vectors as a result."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from graphspectral.attributed.profiles import Profiles
from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.names import locate, positions_by_name, take
from graphspectral.results.newcomers import arrive, neighbour_means
from graphspectral.results.recommendation import best_others
from graphspectral.results.tabular import Tabular
from graphspectral.rounding.rotation import unit_rows
from graphspectral.runtime.errors import InputError, check_count, counted

if TYPE_CHECKING:
    import pandas as pd
    import scipy.sparse as sp


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(Tabular):
    """A vector for each node. Index it by node; `in`, `len` and iteration are about nodes too.

    >>> layout = gs.eigenmap(nx.path_graph("abc"), 1)
    >>> layout["a"].round(3)
    array([-0.707])
    >>> layout.rows(["c", "a"]).round(3).tolist()
    [[0.707], [-0.707]]
    """

    vectors: Array
    """A row a node."""
    nodes: Nodes
    method: str
    columns: Mapping[Hashable, Any] = field(default_factory=dict)
    """The graph's node attributes."""
    extension: Array | None = None
    """The matrix that takes the mean of a new node's neighbours to its row."""
    row_length: float | None = None
    basis: Array | None = None
    """The eigenvectors in half precision, from which `embed` can start again."""
    unplaced: tuple[Hashable, ...] = ()
    """The nodes from `with_nodes` that reach no known one; their rows are zero."""
    profiles: Profiles | None = None
    """The features that `embed` was given, encoded. They follow the mean in `extension`."""
    adjacency: "sp.csr_array | None" = None
    """From `embed`: the graph's edges, for recommending new ones."""

    @cached_property
    def positions(self) -> Mapping[Hashable, int]:
        """The row of each node."""
        return positions_by_name(self.nodes)

    def rows(self, nodes: Iterable[Hashable]) -> Array:
        """Return the vectors of these nodes, in the order asked.

        Parameters
        ----------
        nodes : iterable of nodes, or a mask
            The nodes to look up.
        """
        return self.vectors[locate(nodes, self.positions)]

    def most_similar(self, node: Any, n: int = 10, *, exclude_neighbors: bool = False) -> Any:
        """Return the n other nodes with the highest cosine to a node, each with its cosine.

        Parameters
        ----------
        node : node, or list or array of nodes
            For several nodes, the result is a list with the answer for each.
        n : int
            The most nodes to return.
        exclude_neighbors : bool
            Recommends new links: to nodes that are not yet neighbours, and on a two-mode graph to
            the other kind. The score then weighs short paths by the cosine.
        """
        is_many = isinstance(node, list | range) or getattr(node, "shape", ()) != ()
        rows, edges, sides = locate(node if is_many else [node], self.positions), None, None
        if exclude_neighbors:
            if (edges := self.adjacency) is None:
                raise InputError("this embedding does not hold its edges; make one with gs.embed")
            sides = _sides(self.columns.get("bipartite"), edges)
        answers = [
            list(zip(take(self.nodes, best), scores.tolist(), strict=True))
            for best, scores in best_others(self.vectors, rows, check_count("n", n), edges, sides)
        ]
        return answers if is_many else answers[0]

    def with_nodes(self, edges: Any, features: Any = None) -> "Embedding":
        """Return this embedding with rows for the new nodes in `edges`, without a new solve.

        A new row is the mean of its neighbours' rows over the eigenvalues (Nyström's extension).
        Edges among newcomers count, and old rows stay as they are, unless they were unplaced.

        Parameters
        ----------
        edges : graph-like
            The new edges. A networkx graph or a `Graph` can also hold newcomers that have none.
        features : optional
            The newcomers', if this was made with features: a DataFrame joined by node, or a matrix
            with a row for each in the order in which they appear.

        Examples
        --------
        >>> features = gs.embed(nx.ring_of_cliques(4, 6), 4)
        >>> grown = features.with_nodes([("new", 2), ("new", 3), ("x", "y")])
        >>> grown.most_similar("new", 1)[0][0] in range(6), grown.unplaced
        (True, ('x', 'y'))
        """
        if self.extension is None:
            raise InputError("a directed embedding cannot place new nodes; embed the graph again")
        arrival = arrive(edges, self.positions, self.unplaced)
        anchors, n_new = arrival.anchors(arrival.adjacency), len(arrival.nodes) - len(self)
        rows = neighbour_means(arrival, anchors, self.vectors)
        if profiles := arrival.profiles(self.profiles, features):
            own = profiles.rows[arrival.waiting]
            rows, anchors = np.hstack([rows, own]), np.where(own.any(axis=1), 0, anchors)
        rows = rows @ self.extension
        vectors = np.pad(self.vectors, ((0, n_new), (0, 0)))
        vectors[arrival.waiting] = unit_rows(rows, self.row_length) if self.row_length else rows
        return replace(
            self,
            vectors=vectors,
            nodes=arrival.nodes,
            profiles=profiles,
            adjacency=None if self.adjacency is None else arrival.joined(self.adjacency),
            columns={name: values + [None] * n_new for name, values in self.columns.items()},
            basis=None if self.basis is None else np.pad(self.basis, ((0, n_new), (0, 0))),
            unplaced=arrival.unplaced(anchors),
        )

    def to_columns(self) -> dict[str, Array]:
        """Return the dimensions, called x0, x1, …, or x and y for a layout."""
        if self.method == "layout":
            return dict(zip("xy", self.vectors.T, strict=True))
        return {f"x{i}": column for i, column in enumerate(self.vectors.T)}

    def to_pandas(self) -> "pd.DataFrame":
        """Return `to_columns()`, indexed by node."""
        return self._frame()

    def __getitem__(self, node: Hashable) -> Array:
        return self.rows([node])[0]

    def __contains__(self, node: Hashable) -> bool:
        return node in self.positions

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.nodes)

    def __len__(self) -> int:
        return len(self.nodes)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.vectors, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        size = counted(self.vectors.shape[1], "dimension")
        size += f"; {len(self.unplaced):,} unplaced" * bool(self.unplaced)
        return f"<Embedding: {self.method} of {counted(len(self), 'node')} in {size}>"


def _sides(marks: list[Any] | None, edges: "sp.csr_array") -> Array | None:
    """Return each node's kind if the graph has two. A newcomer's is not its neighbours'."""
    if marks is None:
        return None
    sides = np.array([0 if mark is None else 1 if mark else -1 for mark in marks])
    return np.where(sides == 0, -np.sign(abs(edges) @ sides), sides)
