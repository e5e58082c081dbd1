"""The features that a result was made with."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.attributed.encoding import Encoding, encode
from graphspectral.attributed.sources import aligned
from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.graph import Graph
from graphspectral.core.names import rows_among
from graphspectral.io.convert import as_graph


@dataclass(frozen=True, eq=False)
class Profiles:
    """Encoded features, with a row for each node of a result."""

    encoding: Encoding
    rows: Array

    def carried(self, nodes: Nodes, earlier: Nodes) -> Profiles:
        """Return these for another list of nodes; nothing is known of a new one."""
        positions = rows_among(nodes, earlier)
        return replace(self, rows=self.rows[positions] * (positions >= 0)[:, None])

    def extended(self, features: Any, newcomers: Nodes) -> Profiles:
        """Add rows for new nodes, from a table joined by node or a matrix in their order."""
        rows = np.zeros((len(newcomers), self.rows.shape[1]), np.float32)
        if features is not None:
            alone = replace(as_graph(sp.csr_array((len(newcomers),) * 2)), nodes=newcomers)
            rows = self.encoding.rows(aligned(features, alone))
        return replace(self, rows=np.vstack([self.rows, rows]))


def profiles_of(
    graph: Graph, features: Any, start: Any, rng: np.random.Generator
) -> Profiles | None:
    """Return the features that are given, or else those of an earlier result, if it has any.

    The random stream is left as it was, so that features which turn out useless change nothing.
    """
    if features is not None:
        return Profiles(*encode(aligned(features, graph), deepcopy(rng)))
    if getattr(start, "profiles", None) is None:
        return None
    return start.profiles.carried(graph.nodes, start.nodes)
