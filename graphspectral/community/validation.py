"""The result of `significance`. Users' pickles name this module, so the class stays in it."""

from dataclasses import dataclass

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.immutable import Immutable


@dataclass(frozen=True, eq=False, repr=False)
class Significance(Immutable):
    """A partition's modularity beside the best on rewired graphs, from `significance`.

    >>> gs.significance(nx.ring_of_cliques(4, 6), [i // 6 for i in range(24)]).p_value
    0.04
    """

    modularity: float
    rewired: Array
    """The modularity reached on each rewired graph."""

    @property
    def p_value(self) -> float:
        """(1 + the rewired graphs that scored as high) / (1 + all of them)."""
        return float(
            (1 + np.sum(self.rewired >= self.modularity - 1e-12)) / (1 + len(self.rewired))
        )

    @property
    def z_score(self) -> float:
        """The lead over the rewired graphs' mean, in their standard deviations; ±inf if all are
        alike.
        """
        lead, spread = self.modularity - self.rewired.mean(), self.rewired.std()
        if abs(lead) < 1e-12:
            return 0.0
        return float(lead / spread if spread > 1e-12 else np.copysign(np.inf, lead))

    def __repr__(self) -> str:
        return (
            f"<Significance: modularity {self.modularity:.3f} against {self.rewired.mean():.3f} ± "
            f"{self.rewired.std():.3f} on {len(self.rewired)} rewired graphs; "
            f"z = {self.z_score:.1f}, p = {self.p_value:.2g}>"
        )
