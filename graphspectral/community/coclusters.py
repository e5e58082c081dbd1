"""Groups of rows and groups of columns that belong together."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from graphspectral.blockmodel.two_mode import refine_blocks
from graphspectral.community.routes import with_any_k
from graphspectral.community.scope import component_volumes, components_by_share
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.numbering import indicator, numbered_by_size
from graphspectral.core.subgraphs import restricted
from graphspectral.io.two_mode import sides_of
from graphspectral.linalg.operator import REGULARIZATION, Laplacian
from graphspectral.linalg.rough import rough_eigenpairs
from graphspectral.multilevel.merging import fill_up
from graphspectral.results.partition import Partition
from graphspectral.rounding.kmeans import kmeans
from graphspectral.rounding.rotation import unit_rows
from graphspectral.runtime.errors import InputError, check_count
from graphspectral.runtime.seeds import Seed, generator_of
from graphspectral.runtime.threads import using_threads


class Coclusters(NamedTuple):
    """Two partitions, from `coclusters`: row community i links mostly to column community i.

    >>> rows, columns = gs.coclusters(np.array([[1, 1, 0], [0, 0, 1]]), 2)
    >>> columns.labels
    array([0, 0, 1])
    """

    rows: Partition
    columns: Partition


def coclusters(
    graph: Any,
    k: int | None = None,
    *,
    two_mode: bool | None = None,
    rng: Seed = 0,
    n_jobs: int | None = None,
) -> Coclusters:
    """Group the senders and the receivers of a directed graph, the two sides of a bipartite one,
    or the rows and columns of any matrix M.

    With k given, each side is k-means on the unit rows of the singular vectors of
    (D_rows + τ)^-½ M (D_columns + τ)^-½ (Rohe, Qin and Yu, 2016). Otherwise the groups are the
    communities of the graph that has a node for each row and column. Both are refined under a block
    model. A node outside the main components, such as one that sends nothing, has no community.

    Parameters
    ----------
    graph : graph-like or matrix
        Anything that `as_graph` takes, or a matrix or DataFrame of any shape.
    k : int, optional
        The number of groups on each side. It is chosen if left out.
    two_mode : bool, optional
        Whether the two ends in a table of edges are different kinds of node, each with its own ids.
    rng : int or numpy.random.Generator, optional
        The seed.
    n_jobs : int, optional
        The number of threads; all cores by default.

    Returns
    -------
    Coclusters

    Examples
    --------
    >>> women, events = gs.coclusters(nx.davis_southern_women_graph(), 2)
    >>> women.label_of("Evelyn Jefferson") == events.label_of("E1") != events.label_of("E14")
    True
    """
    (rows, columns, joint), generator = sides_of(graph, two_mode), generator_of(rng)
    if not joint.n_edges:
        raise InputError("each group needs a row and a column that have edges, and there are none")
    with using_threads(n_jobs):
        start = (
            with_any_k(joint, None, generator)
            if k is None
            else _spectral(joint, rows.n_nodes, k, generator)
        )
        members = np.flatnonzero(~start.is_stray)
        n_rows = int(np.searchsorted(members, rows.n_nodes))
        matrix = joint.adjacency[members[:n_rows]][:, members[n_rows:]]
        k = start.n_communities
        first, second = (fill_up(side, k) for side in np.split(start.labels[members], [n_rows]))
        labels = joint.components.labels + np.int64(k)
        labels[members] = numbered_by_size(np.concatenate(refine_blocks(matrix, first, second, k)))
    links = joint.adjacency @ indicator(np.minimum(labels, k), k + 1)[:, :k]
    sides = slice(rows.n_nodes), slice(rows.n_nodes, None)
    network = None if rows is columns else joint
    return Coclusters(
        *(
            _side(nodes, labels[own], links[own], labels[other], start, network)
            for nodes, own, other in zip((rows, columns), sides, sides[::-1], strict=True)
        )
    )


def _spectral(joint: Graph, n_rows: int, k: int, rng: np.random.Generator) -> Partition:
    k = check_count("k", k, joint.n_nodes, "a group needs a node")
    is_main = components_by_share(component_volumes(joint), k)[joint.components.labels]
    n_rows = int(is_main[:n_rows].sum())
    most = min(n_rows, int(is_main.sum()) - n_rows)
    check_count("k", k, most, "each group needs a row and a column that have edges")
    operator = Laplacian(restricted(joint.csr, is_main), regularization=REGULARIZATION)
    sides = np.split(unit_rows(rough_eigenpairs(operator, k, rng).vectors[:, :k]), [n_rows])
    labels = np.full(joint.n_nodes, k)
    labels[is_main] = np.concatenate([kmeans(side, k, 4, rng) for side in sides])
    return Partition(labels, k, joint)


def _side(
    graph: Graph,
    labels: Array,
    links: sp.csr_array,
    opposite: Array,
    start: Partition,
    joint: Graph | None,
) -> Partition:
    """Keep the communities' numbers, and close the gaps among the strays'."""
    labels, k = labels.copy(), start.n_communities
    labels[labels >= k] = k + np.unique(labels[labels >= k], return_inverse=True)[1]
    sizes = np.bincount(opposite)[:k]
    return Partition(
        labels,
        k,
        graph,
        start.selection,
        evidence=start.evidence,
        links=links,
        opposite_sizes=sizes,
        joint=joint,
    )
