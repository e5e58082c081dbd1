"""What the nodes' attributes say of their communities."""

from collections.abc import Hashable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import xlogy

from graphspectral.attributed.encoding import as_numbers
from graphspectral.core.arrays import Array
from graphspectral.core.numbering import number_pairs
from graphspectral.scores.agreement import agreement

if TYPE_CHECKING:
    import pandas as pd

_BIN_COUNTS = 2, 3, 4, 6, 9, 14, 21, 32
_LEAST_SHARE, _LEAST_LIFT = 0.2, 1.2
_NATS_BEYOND_CHANCE = 3.0  # about the 5% level, once the number of tests is paid for
_MOST_TRAITS = 2


class _Attribute(NamedTuple):
    """An attribute on the members of communities that have a value."""

    name: Hashable
    labels: Array
    codes: Array
    values: Any
    """What each code stands for."""
    ami: float
    ranks: Array | None
    """If ranges of a number explain more than its values: each one's rank, from 0 to 1."""


class _Trait(NamedTuple):
    nats: float
    text: str
    share: float = 0


class Explanation(NamedTuple):
    """What attributes say of all the communities, and of each."""

    ranking: "pd.DataFrame"
    """The table of `Partition.explain`."""
    descriptions: dict[int, str]
    """The values in which a community departs most from the others, if any."""


def explained(columns: Mapping[Hashable, Any], labels: Array, is_stray: Array) -> Explanation:
    """Set each attribute against the labels, without the strays."""
    import pandas as pd

    rows, n_members = [], max((~is_stray).sum(), 1)
    traits: dict[int, list[_Trait]] = {}
    for attribute in _attributes(columns, labels, is_stray):
        ami, coverage = attribute.ami, len(attribute.codes) / n_members
        rows.append(
            (ami * coverage, ami, coverage, "category" if attribute.ranks is None else "number")
        )
        for label, trait in _traits(attribute, np.log(len(columns)) + _NATS_BEYOND_CHANCE).items():
            traits.setdefault(label, []).append(trait)
    names = pd.Index(list(columns), name="attribute", tupleize_cols=False)
    table = pd.DataFrame(rows, names, ["score", "ami", "coverage", "kind"])
    return Explanation(
        table.sort_values("score", ascending=False, kind="stable"),
        {label: _telling(sorted(own, reverse=True)) for label, own in traits.items()},
    )


def _traits(attribute: _Attribute, least: float) -> dict[int, _Trait]:
    found = dict(_common_values(attribute, least))
    if attribute.ranks is not None:  # a range says less than a value that most members have
        ranges = _extreme_ranges(attribute, least)
        found |= {label: own for label, own in ranges if found.get(label, own).share < 0.5}
    return found


def _telling(traits: list[_Trait]) -> str:
    return "; ".join(text for nats, text, _ in traits[:_MOST_TRAITS] if 4 * nats > traits[0].nats)


def _attributes(
    columns: Mapping[Hashable, Any], labels: Array, is_stray: Array
) -> Iterator[_Attribute]:
    import pandas as pd

    for name, column in columns.items():
        column = pd.Series(column, dtype=object).reset_index(drop=True)
        is_known = column.notna().to_numpy() & ~is_stray
        if pd.api.types.infer_dtype(column) == "string":
            is_known &= column.ne("").to_numpy()
        column, own = column[is_known].infer_objects(), labels[is_known]
        if column.dtype == object and as_numbers(column) is None:  # perhaps with lists
            column = column.map(str)
        codes, values = column.factorize(sort=True)
        ami, ranks = _ami(own, codes), None
        if len(values) > 2 and as_numbers(values) is not None:
            ties = np.bincount(codes)
            shares = (np.cumsum(ties) - (ties - 1) / 2)[codes] / (len(own) + 1)
            counts = [count for count in _BIN_COUNTS if 2 * count <= len(values)]
            binned = max((_ami(own, (shares * count).astype(int)) for count in counts), default=0)
            ami, ranks = (binned, shares) if counts and binned > ami else (ami, None)
        yield _Attribute(name, own, codes, values, ami, ranks)


def _ami(labels: Array, codes: Array) -> float:
    """Neither one value for all nor a value for each explains anything."""
    is_varied = len(codes) and 0 < codes.max() < len(codes) - 1 and np.ptp(labels) and np.ptp(codes)
    return agreement(labels, codes)[0] if is_varied else 0.0


def _common_values(attribute: _Attribute, least: float) -> Iterator[tuple[int, _Trait]]:
    """Yield each community's most over-represented value, by the G-test of a 2 × 2 table."""
    cells, firsts = number_pairs(attribute.labels, attribute.codes)
    labels, codes, total = attribute.labels[firsts], attribute.codes[firsts], len(cells)
    both, sizes = np.bincount(cells), np.bincount(attribute.labels)[labels]
    holders = np.bincount(attribute.codes)[codes]
    inner = both, sizes - both, holders - both, total - sizes - holders + both, total
    margins = sizes, total - sizes, holders, total - holders
    nats: Any = sum(xlogy(count, count) for count in inner) - sum(xlogy(m, m) for m in margins)
    is_over = (both >= _LEAST_SHARE * sizes) & (
        both * (total - sizes) > _LEAST_LIFT * (holders - both) * sizes
    )
    n_tests = max(len(np.unique(labels)) * len(attribute.values), 1)
    kept = np.flatnonzero(is_over & (nats > least + np.log(n_tests)))
    best = {int(labels[cell]): cell for cell in kept[np.argsort(nats[kept], kind="stable")]}
    for label, cell in best.items():
        share = both[cell] / sizes[cell]
        percent, value = min(round(100 * share), 100 - (share < 1)), attribute.values[codes[cell]]
        yield label, _Trait(nats[cell], f"{percent}% {attribute.name} {_text(value)}", share)


def _extreme_ranges(attribute: _Attribute, least: float) -> Iterator[tuple[int, _Trait]]:
    """Yield the communities whose numbers are high or low, by the rank-sum test."""
    labels, total = attribute.labels, len(attribute.labels)
    sizes = np.bincount(labels)
    leads = np.bincount(labels, attribute.ranks) / np.maximum(sizes, 1) - 0.5
    nats = 6 * leads**2 * sizes * total / np.maximum(total - sizes, 1)
    in_order, middles = attribute.codes[np.lexsort((attribute.codes, labels))], np.cumsum(sizes)
    is_extreme = (nats > least + np.log(len(sizes))) & (abs(leads) > 0.1)
    for label in np.flatnonzero(is_extreme).tolist():
        median = _text(attribute.values[in_order[middles[label] - 1 - sizes[label] // 2]], 4)
        side = "high" if leads[label] > 0 else "low"
        yield label, _Trait(nats[label], f"{side} {attribute.name} (median {median})")


def _text(value: Any, digits: int = 6) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.0f}" if abs(value) >= 10**digits else f"{value:.{digits}g}"
    return str(value).removesuffix(" 00:00:00")
