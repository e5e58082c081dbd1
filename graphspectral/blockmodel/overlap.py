"""Which further parts a node belongs to, besides its own."""

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import indicator
from graphspectral.scores.totals import Totals, share

_PRIOR_ODDS = 5  # against a second membership


def membership_shares(adjacency: sp.csr_array, labels: Array, totals: Totals) -> sp.csr_array:
    """Return a row of shares for each node, over its own part and those that it also belongs to.

    A node belongs to another part where its edges are likelier if it splits its attention evenly
    between the two than if the edges to the other are background.
    """
    size, n_parts = len(labels), len(totals.sizes)
    own = indicator(labels, n_parts)
    links = (adjacency @ own).tocoo()
    nodes, parts = links.coords
    is_own = parts == labels[nodes]
    degrees = np.bincount(nodes, links.data, size)
    edges_per_weight = share(np.diff(adjacency.indptr), degrees)
    counts = links.data * edges_per_weight[nodes]
    own_counts = np.bincount(nodes[is_own], counts[is_own], size)[nodes]

    volume = totals.volumes.sum() or 1
    fractions = totals.volumes / volume
    noise = np.clip(totals.cuts.sum() / volume / max(1 - fractions @ fractions, 1e-9), 0.01, 0.99)
    other_rate, own_rate = noise * fractions[parts], noise * fractions[labels[nodes]]
    attention = 1 - noise
    gain = counts * np.log1p(attention / 2 / np.maximum(other_rate, 1e-300))
    loss = own_counts * np.log((attention + own_rate) / (attention / 2 + own_rate))
    kept = is_own | (gain - loss > np.log(_PRIOR_ODDS))

    shares = sp.csr_array((counts[kept], (nodes[kept], parts[kept])), own.shape)
    shares += sp.diags_array((shares.multiply(own).sum(axis=1) == 0) * 1.0) @ own
    return sp.diags_array(1 / shares.sum(axis=1)) @ shares
