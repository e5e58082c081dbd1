"""The agreement of two partitions, as a result."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from graphspectral.core.immutable import Immutable
from graphspectral.results.labels import count_pairs
from graphspectral.runtime.errors import counted

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Immutable):
    """The agreement of two partitions, from `compare`. Both scores are 1 for equal partitions and
    about 0 for unrelated ones.

    >>> gs.compare([0, 0, 1, 1], "a a b b".split())
    <Comparison: AMI 1.000, ARI 1.000 on 4 nodes>
    """

    ami: float
    """Adjusted mutual information: (MI − E[MI]) / (mean entropy − E[MI])."""
    ari: float
    """The adjusted Rand index, which counts pairs of nodes."""
    n_nodes: int
    n_unmatched: int
    """The nodes that were left out because only one side labels them."""
    sides: "tuple[pd.Categorical, pd.Categorical]"

    @property
    def crosstab(self) -> "pd.DataFrame":
        """The number of nodes in each pair of parts; the first partition's are the rows."""
        return count_pairs(*self.sides)

    def __repr__(self) -> str:
        rest = f"; {self.n_unmatched:,} on one side only" * bool(self.n_unmatched)
        scores = f"AMI {self.ami:.3f}, ARI {self.ari:.3f}"
        return f"<Comparison: {scores} on {counted(self.n_nodes, 'node')}{rest}>"
