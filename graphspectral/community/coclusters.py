"""Groups of rows and groups of columns that belong together."""

from typing import Any, NamedTuple

import numpy as np

from graphspectral.blockmodel.two_mode import refine_blocks
from graphspectral.community.scope import in_main_components
from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.rows import restricted
from graphspectral.io.two_mode import two_mode
from graphspectral.linalg.operator import REGULARIZATION, Laplacian
from graphspectral.linalg.rough import rough_eigenpairs
from graphspectral.multilevel.merging import fill_up
from graphspectral.results.partition import Partition, numbered_by_size
from graphspectral.rounding.kmeans import kmeans
from graphspectral.rounding.rotation import unit_rows
from graphspectral.runtime.errors import check_count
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


def coclusters(graph: Any, k: int, *, rng: Seed = 0, n_jobs: int | None = None) -> Coclusters:
    """Group the senders and the receivers of a directed graph, the two sides of a bipartite one,
    or the rows and columns of any matrix M.

    Each side is k-means on the unit rows of the singular vectors of
    (D_rows + τ)^-½ M (D_columns + τ)^-½ (Rohe, Qin and Yu, 2016), refined under a block model.
    Nodes outside the main components, such as those that send nothing, are strays.

    >>> women, events = gs.coclusters(nx.davis_southern_women_graph(), 2)
    >>> women.label_of("Evelyn Jefferson") == events.label_of("E1") != events.label_of("E14")
    True
    """
    rows, columns, joint = two_mode(graph)
    is_main = in_main_components(joint, check_count("k", k, joint.n_nodes, "a group needs a node"))
    members, n_rows = np.flatnonzero(is_main), int(is_main[: rows.n_nodes].sum())
    most = min(n_rows, len(members) - n_rows)
    k = check_count("k", k, most, "each group needs a row and a column that have edges")
    generator = generator_of(rng)
    with using_threads(n_jobs):
        main = restricted(joint.csr, is_main)
        pairs = rough_eigenpairs(Laplacian(main, regularization=REGULARIZATION), k, generator)
        sides = np.split(unit_rows(pairs.vectors[:, :k]), [n_rows])
        first, second = (fill_up(kmeans(side, k, 4, generator), k) for side in sides)
        matrix = joint.adjacency[members[:n_rows]][:, members[n_rows:]]
        labels = np.concatenate(refine_blocks(matrix, first, second, k))
    found = joint.components.labels + np.int64(k)
    found[members] = numbered_by_size(labels)
    return Coclusters(
        _side(rows, found[: rows.n_nodes], k), _side(columns, found[rows.n_nodes :], k)
    )


def _side(graph: Graph, labels: Array, k: int) -> Partition:
    """Keep the communities' numbers, and close the gaps among the strays'."""
    labels[labels >= k] = k + np.unique(labels[labels >= k], return_inverse=True)[1]
    return Partition(labels, k, graph)
