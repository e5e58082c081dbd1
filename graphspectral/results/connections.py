"""How communities are joined: by which nodes, how strongly, and by which edges."""

from typing import TYPE_CHECKING

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.names import node_index
from graphspectral.multilevel.coarsening import weights_between
from graphspectral.runtime.memory import check_fits
from graphspectral.scores.totals import Ties, share

if TYPE_CHECKING:
    import pandas as pd

# Guimerà and Amaral's regions, each with the highest participation that it holds.
_LEAST_HUB_Z = 2.5
_NON_HUBS = {"ultra-peripheral": 0.05, "peripheral": 0.62, "connector": 0.8, "kinless": 1}
_HUBS = {"provincial hub": 0.3, "connector hub": 0.75, "kinless hub": 1}


def role_table(graph: Graph, labels: Array, ties: Ties) -> "pd.DataFrame":
    """Return the table of `Partition.roles`."""
    import pandas as pd

    inner, participation = ties.own, np.maximum((graph.degrees > 0) - ties.concentration, 0)
    sizes = np.bincount(labels)
    means = share(np.bincount(labels, inner), sizes)[labels]
    excess = share(inner, means) - (means > 0)  # as a share, so that no square leaves the range
    spreads = np.sqrt(share(np.bincount(labels, excess**2), sizes))[labels]
    z = share(excess, np.where(spreads > 1e-9, spreads, 0))
    plain, hubs = (
        np.searchsorted(list(limits.values()), participation - 1e-12)
        for limits in (_NON_HUBS, _HUBS)
    )
    codes = np.where(z >= _LEAST_HUB_Z, len(_NON_HUBS) + hubs, plain)
    table = {
        "community": labels,
        "participation": participation,
        "inner_degree_z": z,
        "role": pd.Categorical.from_codes(codes, [*_NON_HUBS, *_HUBS]),
    }
    return pd.DataFrame(table, node_index(graph.nodes))


def mixing_table(graph: Graph, labels: Array, communities: Array) -> "pd.DataFrame":
    """Return the table of `Partition.mixing`."""
    import pandas as pd

    check_fits(16 * len(communities) ** 2, "a table of all pairs of communities", "use bridges()")
    between = weights_between(graph.csr, labels, int(labels.max()) + 1)
    weights = between[communities][:, communities].toarray()
    weights[np.diag_indices(len(weights))] /= 2
    index = pd.Index(communities, name="community")
    return pd.DataFrame(weights, index, index, copy=False)


def bridge_rows(graph: Graph, labels: Array) -> tuple[Array, Array, Array]:
    """Return the ends and weights of the edges between parts, each from the lower label.

    The heaviest come first, and among equals those whose lesser end has most weight.
    """
    edges = graph.adjacency
    narrow, lengths = labels.astype(np.int32), np.diff(edges.indptr)
    entries = np.flatnonzero(np.repeat(narrow, lengths) < narrow.take(edges.indices))
    sources = np.repeat(np.arange(graph.n_nodes, dtype=np.int32), lengths).take(entries)
    targets, weights = edges.indices.take(entries), edges.data.take(entries)
    keys = [-np.minimum(graph.degrees.take(sources), graph.degrees.take(targets))]
    order = np.lexsort(keys if graph.csr.is_even else [*keys, -abs(weights)])
    return sources[order], targets[order], weights[order]


def bridge_table(graph: Graph, labels: Array) -> "pd.DataFrame":
    """Return the table of `Partition.bridges`."""
    import pandas as pd

    (sources, targets, weights), names = bridge_rows(graph, labels), node_index(graph.nodes)
    if graph.arcs is not None and len(sources):
        is_forward = graph.arcs[sources, targets] != 0
        sources, targets = np.where(is_forward, [sources, targets], [targets, sources])
    return pd.DataFrame(
        {
            "source": names.take(sources),
            "target": names.take(targets),
            "source_community": labels[sources],
            "target_community": labels[targets],
            "weight": weights,
        }
    )
