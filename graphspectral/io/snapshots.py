"""A changing network as one graph for each time."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.core.graph import Graph
from graphspectral.core.names import take
from graphspectral.core.numbering import rows_by_label
from graphspectral.io.assembly import Description, graph_from_edges
from graphspectral.runtime.errors import InputError, Option, brief, counted, listing, named

if TYPE_CHECKING:
    import pandas as pd

_MOST_SNAPSHOTS = 2000


def snapshots(
    graph: Graph, time: Hashable, window: Any, order: Any = None
) -> Mapping[Hashable, Graph]:
    """Cut the edges by a field. A snapshot has only the nodes that its edges touch.

    `order` lists the times, where the source has said in what order they come.
    """
    import pandas as pd

    fields = {} if (records := graph.records) is None else records.columns
    if records is None or time not in fields:
        raise InputError(
            f"the edges have no field {time!r}; besides their ends and weights they have "
            f"{listing(fields) or 'none'}"
        )
    moments = pd.Series(fields[time], dtype=object)
    if len(gaps := np.flatnonzero(moments.isna())):
        source, target = (graph.nodes[ends[gaps[0]]] for ends in (records.sources, records.targets))
        raise InputError(
            f"{time!r} is missing for {counted(len(gaps), 'edge')}, the first from {brief(source)} "
            f"to {brief(target)}; fill it in, or drop such rows"
        )
    if order is None or window is not None:
        moments = _windows(_moments(moments, time, window), time, window)
    else:
        moments = pd.Series(pd.Categorical(moments, order))
    codes, times = moments.factorize(sort=True)
    if len(times) > _MOST_SNAPSHOTS:
        raise InputError(
            f"{time!r} would give {len(times):,} snapshots, and the most are {_MOST_SNAPSHOTS:,}; "
            "pass a wider ",
            named("window"),
        )

    def snapshot(edges: Array) -> Graph:
        rows, ends = np.unique(
            [records.sources[edges], records.targets[edges]], return_inverse=True
        )
        columns = {name: list(take(values, rows)) for name, values in graph.columns.items()}
        description = Description(take(graph.nodes, rows), graph.weight, [], columns, graph.signed)
        found = graph_from_edges(
            description, ends[0], ends[1], records.weights[edges], records.undirected[edges]
        )
        return replace(found, from_vectors=graph.from_vectors)

    return dict(zip(times.tolist(), map(snapshot, rows_by_label(codes, len(times))), strict=True))


def _moments(values: "pd.Series", time: Hashable, window: Any) -> "pd.Series":
    """Return numbers or dates. Without a window, other text will do."""
    import pandas as pd

    values = values.infer_objects()
    if values.dtype.kind in "iufM":
        return values
    if (numbers := pd.to_numeric(values, errors="coerce")).notna().all():
        return numbers
    texts = values.map(str)
    # Dates with an offset go to UTC, and those without one stay as they are.
    dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)
    if dates.notna().all():
        return dates
    if window is None and dates.isna().all() and not texts.str.match(r"\d+[/.-]\d+[/.-]\d").any():
        return pd.Series(pd.Categorical(texts, _in_order(texts, time)))
    raise InputError(
        f"{time!r} holds {brief(texts[dates.isna()].iloc[0])}, which is neither a number nor a "
        "date like 2024-01-31; day and month could be in either order, so convert the column first"
    )


def _in_order(texts: "pd.Series", time: Hashable) -> list[str]:
    """Names such as wave2 and wave10 go by their numbers, and others as the rows have them."""
    names = list(texts.unique())
    pieces = {name: re.split(r"(\d+)", name) for name in names}
    if len({tuple(own[::2]) for own in pieces.values()}) == 1:
        return sorted(names, key=lambda name: list(map(int, pieces[name][1::2])))
    if (texts != texts.shift()).sum() > len(names):
        raise InputError(
            f"the order of {listing(names)} in {time!r} is not clear; sort the rows by time, or "
            "number the times"
        )
    return names


def _windows(moments: "pd.Series", time: Hashable, window: Any) -> "pd.Series":
    """Return the start of each moment's window."""
    import pandas as pd

    if window is None:
        return moments
    if moments.dtype.kind != "M":
        if not isinstance(window, Real) or not float(window) > 0:
            raise InputError(
                f"{time!r} holds numbers, so ",
                Option("window", window),
                " must be a positive number",
            )
        # Rounded, since 0.3 / 0.1 is just under 3.
        steps = np.floor(((moments - moments.min()) / window).round(9)).astype(np.int64)
        return (moments.min() + steps * window).round(12)
    try:
        if isinstance(window, Real):
            raise ValueError
        if window in ("W", "M", "Q", "Y"):
            return moments.dt.tz_localize(None).dt.to_period(window).dt.start_time
        length, dates = pd.Timedelta(window), moments.dt.tz_localize(None)
        if not length >= pd.Timedelta(1, "ms"):
            raise ValueError
        first = dates.min().normalize()
        return first + (dates - first) // length * length
    except ValueError, TypeError:
        raise InputError(
            f"{time!r} holds dates, so ",
            Option("window", window),
            " must be a length such as '7D' or '6h', or W, M, Q or Y for the calendar's periods",
        ) from None
