"""Which columns of a table hold an edge's ends. They are taken unasked only if beyond doubt.

That is where two names make a pair, such as from and to; or else where the first two columns, past
row numbers and times, are the two that share most values, or the only two that are not numbers.
"""

import re
from itertools import combinations
from typing import Any

import numpy as np

from graphspectral.io.options import Options
from graphspectral.io.tables.columns import (
    LEAST_ROWS_FOR_PATTERN,
    WEIGHT_NAMES,
    find_column,
    is_counter,
    is_row_number,
    is_time,
    named_ends,
    numbered_ends,
    words_of,
)
from graphspectral.io.tables.views import Table
from graphspectral.runtime.errors import InputError, Message, Option, brief, listing

_SAMPLE_ROWS, _MOST_COLUMNS = 20_000, 40
_NO_NODE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.]\d{4}.*|\d\d?:\d\d(:\d\d)?|\{.*\}")


def end_columns(table: Table, options: Options) -> list[int]:
    """Return the source column, and then the target column or columns."""
    names, count = table.names, table.n_columns
    wanted: Any = options.target
    wanted = (
        [] if wanted is None else list(wanted) if isinstance(wanted, list | tuple) else [wanted]
    )
    targets = [find_column(names, count, name, "target") for name in wanted]
    sources = [
        find_column(names, count, name, "source") for name in [options.source] if name is not None
    ]
    if len(set(sources + targets)) < len(sources + targets):
        raise InputError("source and target name the same column; name two different ones")
    if sources and targets:
        return sources + targets
    usual = _Columns(table).certain_ends()
    others = [column for column in usual if column not in sources + targets]
    if len(others) == 2 and (sources or targets) and not (names and named_ends(names)):
        raise _Columns(table).doubt()
    return (sources or others[:1]) + (targets or others[-1:])


class _Columns:
    """The distinct values of each column that could hold nodes, in a sample of the rows."""

    def __init__(self, table: Table) -> None:
        self.table, self.sample = table, table.sampled(_SAMPLE_ROWS)
        self.values: dict[int, set[Any]] = {}
        self.numbering: set[Any] = set()
        """The values of a first column that numbers the rows."""

    def certain_ends(self) -> list[int]:
        table = self.table
        if pair := table.names and named_ends(table.names):
            return list(pair)
        if table.n_columns == 2 and not table.has_row_names:
            return [0, 1]
        pair = table.names and numbered_ends(table.names)
        if not pair and self._is_matrix():
            raise InputError(
                "this looks like a matrix whose rows and columns differ; pass it to coclusters or "
                "knn_graph, as a DataFrame indexed by its row names. If its rows are edges, name "
                "their ends with ",
                Option("source"),
                " and ",
                Option("target"),
            )
        self._read_values()
        ends = list(pair or list(self.values)[:2])
        if len(ends) < 2 or not set(ends) <= set(self.values) or self._has_rival(ends):
            raise self.doubt()
        if self._is_survey(ends):
            raise self.doubt()
        if not (pair or self._shared(*ends) or self._stand_alone(ends)):
            raise self.doubt()
        return ends

    def _read_values(self) -> None:
        names = self.table.names
        for column in range(min(self.table.n_columns, _MOST_COLUMNS)):
            name, values = names[column] if names else "?", self.sample.factorize([column])[1]
            is_id = is_row_number(name) and len(values) == len(self.sample)
            is_time_or_weight = is_time(name) or str(name).lower() in ("weight", *WEIGHT_NAMES)
            if not (is_time_or_weight or all(_NO_NODE.fullmatch(str(v)) for v in values[:20])):
                self.values[column] = set(values)
            if column == 0 and is_id and self.table.n_columns > 2:
                self.numbering = self.values.pop(0, set())
        if len(self.values) < 2 and self.numbering:
            self.values = {0: self.numbering} | self.values

    def _shared(self, one: int, two: int) -> float:
        """Count the values that two columns share, times their share of all."""
        both = len(self.values[one] & self.values[two])
        return both * both / len(self.values[one] | self.values[two])

    def _has_rival(self, ends: list[int]) -> bool:
        """Small numbers overlap by chance, so they must share more than words to be a rival."""
        own = self._shared(*ends)
        for pair in combinations(self.values, 2):
            if list(pair) != sorted(ends):
                least = 3 if all(map(self.table.is_numeric, pair)) else 0
                if self._shared(*pair) > max(2 * own, least):
                    return True
        return self._numbers_rows(ends)

    def _numbers_rows(self, ends: list[int]) -> bool:
        """Tell whether the first end counts the rows, while the next two columns are alike."""
        table = self.table
        if ends != [0, 1] or 2 not in self.values or not table.is_numeric(0) or len(table) < 3:
            return False
        if table.is_numeric(1) and len(table) < LEAST_ROWS_FOR_PATTERN:
            return False
        second, third = self.values[1], self.values[2]
        is_distinct = len(self.values[0]) == len(self.sample)
        return (
            is_distinct
            and len(second & third) > len(second | third) / 4
            and is_counter(table.values(0))
        )

    def _stand_alone(self, ends: list[int]) -> bool:
        """Tell whether ends that share no value are all the same the only columns of names."""
        table, others = self.table, [column for column in self.values if column not in ends]
        is_record = table.is_numeric(ends[0]) and len(self.values[ends[0]]) == len(self.sample) > 3
        return all(map(self._is_flag if is_record else table.is_numeric, others))

    def _is_flag(self, column: int) -> bool:
        return self.table.is_numeric(column) and len(self.values[column]) <= 2

    def _is_survey(self, ends: list[int]) -> bool:
        """Tell whether a pair such as friend1 and friend2 is whom the first column names."""
        names = self.table.names or [""] * self.table.n_columns
        stem, other = (words_of(names[end])[:-1] for end in ends[:2])
        if 0 in ends or stem != other or stem in ([], ["node"], ["vertex"]):
            return False
        own, named = (
            self.numbering or self.values.get(0, set()),
            set().union(*(self.values[end] for end in ends)),
        )
        return len(own) == len(self.sample) and len(own & named) > 0.6 * len(own | named)

    def _is_matrix(self) -> bool:
        """Tell whether the numbers beside the first column are counts, often 0, and not nodes."""
        table, columns = self.table, range(1, min(self.table.n_columns, 12))
        if table.has_row_names and all(map(table.is_numeric, [*columns, columns.stop - 1])):
            return len(columns) > 1 or table.is_numeric(0)
        if len(columns) < 2 or not all(map(table.is_numeric, columns)):
            return False
        if len(columns) == 2 and table.is_numeric(0):
            return False
        for column in (1, 2):
            codes, values = self.sample.factorize([column])
            if (
                np.array([*(value in (0, "0", "0.0") for value in values), True])[codes].mean()
                < 0.25
            ):
                return False
        return True

    def doubt(self) -> InputError:
        """Return the error that shows the columns, and the likeliest call."""
        table = self.table
        if not self.values:
            self._read_values()
        titles = list(table.names or range(table.n_columns))
        head = table.sampled(3, spread=False)
        shown = [
            f"{brief(title)} ({listing(head.factorize([column])[1], 3)})"
            for column, title in enumerate(titles[:12])
        ]
        message = f"which columns hold an edge's ends is not clear: {', '.join(shown)}"
        advice: Message = "; name them with ", Option("source"), " and ", Option("target")
        if likeliest := self._likeliest():
            source, *targets = (titles[column] for column in likeliest)
            target = targets[0] if len(targets) == 1 else targets
            advice += ", most likely ", Option("source", source), ", ", Option("target", target)
        return InputError(message + ", …" * (len(titles) > 12), *advice)

    def _likeliest(self) -> list[int]:
        """Prefer a survey's columns, then the pair that shares most, then the columns of words."""
        stems = [words_of(name)[:-1] for name in self.table.names or ()]
        for stem in filter(None, stems):
            series = [column for column in self.values if stems[column] == stem]
            if len(series) > 1 and self._is_survey(series):
                return [0, *series]
        is_numeric = self.table.is_numeric
        pairs = sorted(
            combinations([column for column in self.values if not self._is_flag(column)], 2),
            key=lambda pair: (-self._shared(*pair), is_numeric(pair[0])),
        )
        if pairs and (most := self._shared(*pairs[0])):
            rivals = (self._shared(*pair) for pair in pairs[1:] if set(pair) & set(pairs[0]))
            return list(pairs[0]) if max(rivals, default=0) < most / 2 else []
        words = [column for column in self.values if not is_numeric(column)]
        return words if len(words) == 2 else []
