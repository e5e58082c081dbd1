"""The table that describes each community."""

from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.names import take
from graphspectral.scores.totals import Totals, share

if TYPE_CHECKING:
    import pandas as pd

_TOP_MEMBERS = 3


def summary_table(
    nodes: Nodes, labels: Array, inner: Array, totals: Totals, n_pairs: Array, communities: Array
) -> "pd.DataFrame":
    """Return a row for each community. `inner` is each node's weight inside its own."""
    import pandas as pd

    sizes, volumes, cuts = totals
    ranking = np.lexsort((-inner, labels))
    ranks = np.arange(len(ranking)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    names = iter(take(nodes, ranking[ranks < _TOP_MEMBERS]))
    counts = np.minimum(sizes[communities], _TOP_MEMBERS)
    tops = [list(islice(names, count)) for count in counts.tolist()]
    table = pd.DataFrame(
        {
            "size": sizes,
            "volume": volumes,
            "density": share(volumes - cuts, n_pairs),
            "conductance": totals.conductance(),
        }
    )
    return table.iloc[communities].assign(top_members=tops).rename_axis("community")


def side_totals(labels: Array, links: sp.csr_array, n_parts: int) -> tuple[Totals, Array]:
    """Add up one side of a two-mode network; also return each node's weight inside its part."""
    entries, degrees = links.tocoo(), links.sum(axis=1)
    inner = np.bincount(
        entries.row, entries.data * (entries.col == labels[entries.row]), len(labels)
    )
    volumes, cuts = (
        np.bincount(labels, weights, n_parts) for weights in (degrees, degrees - inner)
    )
    return Totals(np.bincount(labels, minlength=n_parts), volumes, cuts), inner
