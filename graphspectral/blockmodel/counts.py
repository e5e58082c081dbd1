"""A graph as the model sees it: counts of edges between groups of nodes."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr, unweighted
from graphspectral.core.rows import row_sums
from graphspectral.core.subgraphs import subgraph
from graphspectral.multilevel.coarsening import contract
from graphspectral.multilevel.levels import Level, finest_level
from graphspectral.runtime.kernels import jitable


class Counts(NamedTuple):
    """The graph's weights and, if those differ, its bare edges. Either may prove a border.

    Uneven weights count as fewer edges, so that a few heavy ones prove nothing; the bare edges are
    heard too, so that weights cannot hide groups which those alone show.
    """

    views: tuple[Level, ...]
    units: tuple[float, ...]
    """For each view, the weight that carries as much information as one edge."""
    sizes: Array
    """How many of the graph's nodes each node stands for."""

    @property
    def level(self) -> Level:
        """The weights, which every search follows."""
        return self.views[0]

    def contracted(self, labels: Array) -> Counts:
        """Return the counts with a node for each label. The labels have no gaps."""
        labels, count = labels.astype(np.int32), int(labels.max()) + 1
        views = tuple(contract(view, labels, count) for view in self.views)
        return Counts(views, self.units, np.bincount(labels, self.sizes))

    def inside(self, members: Array, labels: Array) -> Counts:
        """Return the counts on some nodes, without the edges between different labels."""

        def cut_out(view: Level) -> Level:
            graph = subgraph(view.graph, members, constraints=labels)
            degrees = row_sums(graph)
            return Level(graph, degrees + view.inner_weights[members], degrees)

        return Counts(tuple(map(cut_out, self.views)), self.units, self.sizes[members])


def counts_of(level: Level) -> Counts:
    """Return the counts of a graph whose nodes are single."""
    weights, sizes = level.graph.weights, np.ones(level.size)
    distinct = weights[:1] if level.graph.is_even else weights
    least, most = distinct.min(initial=np.inf), distinct.max(initial=0)
    if least >= most or least < 0:  # signed weights are no counts, and are never judged
        return Counts((level,), (float(most) or 1.0,), sizes)
    bare = finest_level(unweighted(level.graph))
    return Counts((level, bare), (_unit(level.graph), 1.0), sizes)


def _unit(graph: Csr) -> float:
    largest = graph.weights.max()
    scaled = graph.weights / largest
    return float(largest * dispersion(scaled.sum(), scaled @ scaled, graph.size * (graph.size - 1)))


@jitable
def dispersion(total: float, squares: float, n_pairs: int) -> float:
    """Return variance / mean of the weights over some pairs of nodes, joined or not.

    Dividing weights by it gives them the noise of Poisson counts. Equal weights on all pairs have
    no variance, so it is kept above a thousandth of that of the same weights on a sparse graph.
    """
    return max(squares - total * total / n_pairs, 1e-3 * squares) / total
