"""Communities through time, as a result."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from graphspectral.core.arrays import Nodes
from graphspectral.core.names import rows_among
from graphspectral.results.lineage import Flows, flows_between
from graphspectral.results.partition import Partition
from graphspectral.results.tabular import Tabular
from graphspectral.runtime.errors import counted

if TYPE_CHECKING:
    import pandas as pd

_EVENTS = {"birth": "births", "death": "deaths", "split": "splits", "merge": "merges"}


@dataclass(frozen=True, eq=False, repr=False)
class Timeline(Tabular):
    """The communities of each snapshot and what became of them, from `track`.

    >>> apart = nx.ring_of_cliques(4, 6)
    >>> joined = nx.compose(apart, nx.complete_graph(12))
    >>> gs.track({2020: apart, 2021: joined}).events
       time  event  community  before after  size
    0  2021  merge          0  (0, 1)  (0,)    12
    """

    partitions: tuple[Partition, ...]
    """One for each snapshot. A community keeps its label, and no other ever takes it."""
    times: tuple[Hashable, ...]

    @cached_property
    def nodes(self) -> Nodes:
        """Every node of any snapshot, in the order of first appearance."""
        return tuple(dict.fromkeys(chain.from_iterable(found.nodes for found in self.partitions)))

    @property
    def events(self) -> "pd.DataFrame":
        """A row for each `birth`, `death`, `split` and `merge`, at the first time that shows it.

        `before` and `after` hold the labels on either side. `community` is the one that is born,
        dies, splits or results from the merge, and `size` is its number of members.
        Communities of up to ln n nodes come and go with a few edges, so they make no events.
        """
        import pandas as pd

        steps = zip(self.times[1:], pairwise(self.partitions), self._flows, strict=True)
        rows = [(time, *event) for time, pair, flows in steps for event in _events(*pair, flows)]
        return pd.DataFrame(rows, columns=["time", "event", "community", "before", "after", "size"])

    @property
    def flows(self) -> "pd.DataFrame":
        """How many nodes go from each community, `source`, to each `target` at `time`."""
        import pandas as pd

        rows = [
            (time, *row)
            for time, flows in zip(self.times[1:], self._flows, strict=True)
            for row in np.column_stack(flows[:3]).tolist()
        ]
        return pd.DataFrame(rows, columns=["time", "source", "target", "size"])

    def to_columns(self) -> dict[str, Any]:
        """Return the labels at each time, with None where a node is absent or in a stray."""
        columns = {}
        for time, found in zip(self.times, self.partitions, strict=True):
            rows = rows_among(self.nodes, found.nodes)
            labels = np.ma.masked_less(
                np.append(np.where(found.is_stray, -1, found.labels), -1)[rows], 0
            )
            columns[time_text(time)] = labels.tolist()
        return columns

    def to_pandas(self) -> "pd.DataFrame":
        """Return those labels with a row a node, and the times as the columns."""
        return self._frame().astype("Int64").set_axis(list(self.times), axis=1)

    @cached_property
    def _flows(self) -> list[Flows]:
        return [flows_between(*pair) for pair in pairwise(self.partitions)]

    def _preview(self) -> "pd.DataFrame":
        return self.events

    def __repr__(self) -> str:
        labels = np.concatenate([found.community_labels for found in self.partitions])
        counts = self.events["event"].value_counts()
        events = ", ".join(
            counted(counts.get(name, 0), name, many) for name, many in _EVENTS.items()
        )
        communities = counted(len(np.unique(labels)), "community", "communities")
        return f"<Timeline: {communities} over {counted(len(self.times), 'snapshot')}; {events}>"


def time_text(time: Hashable) -> str:
    """Return a time as short text: a midnight is only its date."""
    return str(time).removesuffix("+00:00").removesuffix(" 00:00:00")


def _events(earlier: Partition, later: Partition, flows: Flows) -> Iterator[tuple[Any, ...]]:
    least = np.log(max(len(earlier.nodes), len(later.nodes), 1))

    def sizeable(found: Partition) -> dict[int, list[int]]:
        return {own: [] for own in found.community_labels.tolist() if found.sizes[own] > least}

    children, parents = sizeable(earlier), sizeable(later)
    for old, new in sorted(np.column_stack(flows[:2])[flows.is_descent].tolist()):
        if old in children and (new in parents or old == new):
            children[old].append(new)
        if new in parents and (old in children or old == new):
            parents[new].append(old)
    for old, heirs in children.items():
        if len(heirs) != 1:
            yield "split" if heirs else "death", old, (old,), tuple(heirs), earlier.sizes[old]
    for new, sources in parents.items():
        if len(sources) != 1:
            yield "merge" if sources else "birth", new, tuple(sources), (new,), later.sizes[new]
