"""One view of a table, whether it was text or a DataFrame."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.io.tables.cells import WHITESPACE, Cells
from graphspectral.io.tables.columns import named_ends
from graphspectral.io.tables.formulas import unescape
from graphspectral.io.values import is_number, parse_numbers, typed_values
from graphspectral.runtime.errors import InputError, brief

if TYPE_CHECKING:
    import pandas as pd

_SAMPLE_ROWS = 100
_DICT_ITEM = re.compile(r"""[{,] ?(?:'([^']*+)'|"([^"]*+)"): ?(?:np\.\w+\()?'?([^,}')]*+)""")
_STRING = re.compile(r"""(: ?)('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")""")


class Table(Protocol):
    """Columns by position. `names` is None where there is no header."""

    names: Sequence[Any] | None
    n_columns: int
    is_text: bool
    has_row_names: bool
    """Whether the rows have labels of their own, outside the columns."""

    def __len__(self) -> int: ...

    def place(self, row: int) -> str:
        """Name a row for a message."""

    def sampled(self, count: int, spread: bool = True) -> "Table":
        """Return about this many rows: from all over the table, or its first."""

    def factorize(self, columns: list[int]) -> tuple[Array, list[Any]]:
        """Number the distinct cells of some columns by first appearance; an empty one gets -1."""

    def numbers(self, columns: list[int], default: float) -> Array:
        """Return columns as floats, with `default` where a cell is empty or null, but not NaN."""

    def is_numeric(self, column: int) -> bool:
        """Tell whether a column's first cells are mostly numbers."""

    def values(self, column: int) -> list[Any]:
        """Return a column as Python values, with None in empty cells."""


def _some_rows(n_rows: int, count: int, spread: bool) -> slice:
    return slice(None, None, 1 + n_rows // count) if spread else slice(count)


def first_place(table: Table | Cells, codes: Array) -> Callable[[int], str]:
    """Return a function that names the row in which a code first stands."""
    return lambda code: table.place(int(np.argmax((codes == code).any(axis=1))))


@dataclass
class TextTable:
    """Cells of text, under the header if there was one."""

    cells: Cells
    names: Sequence[Any] | None
    delimiter: str
    is_text: bool = True
    has_row_names: bool = False

    def __post_init__(self) -> None:
        self.n_columns = max(len(self.names or ()), int(self.cells.widths.max(initial=0)))

    def __len__(self) -> int:
        return len(self.cells)

    def place(self, row: int) -> str:
        return self.cells.place(row)

    def sampled(self, count: int, spread: bool = True) -> "TextTable":
        return replace(self, cells=self.cells[_some_rows(len(self), count, spread)])

    def factorize(self, columns: list[int]) -> tuple[Array, list[Any]]:
        codes, words = self.cells.factorize(columns)
        if self.delimiter != WHITESPACE and "\0'" in "\0".join(["", *words]):
            positions: dict[str, int] = {}
            numbers = [positions.setdefault(unescape(word), len(positions)) for word in words]
            codes, words = np.array([*numbers, -1], np.int32)[codes], list(positions)
        return codes, words

    def numbers(self, columns: list[int], default: float) -> Array:
        codes, words = self.cells.factorize(columns)
        numbers = parse_numbers(words, first_place(self, codes), self.delimiter == ";")
        return np.append(numbers, default)[codes]

    def is_numeric(self, column: int) -> bool:
        codes, words = self.cells[:_SAMPLE_ROWS].factorize([column])
        if not words and len(self) > _SAMPLE_ROWS:
            codes, words = self.cells[self.cells.widths > column][:_SAMPLE_ROWS].factorize([column])
        numeric = [is_number(word) or word.lower() in ("nan", "inf", "-inf") for word in words]
        return bool(words and np.array(numeric)[codes[codes >= 0]].mean() >= 0.5)

    def values(self, column: int) -> list[Any]:
        codes, words = self.factorize([column])
        return list(map([*typed_values(words), None].__getitem__, codes[:, 0].tolist()))


def dict_fields(table: Table, column: int) -> tuple[Array, list[dict[str, str]]]:
    """Read a column of networkx's {'weight': 3} without evaluating it: codes and distinct dicts."""
    codes, words = table.factorize([column])
    records = []
    for code, word in enumerate(words):
        if not (word.startswith("{") and word.endswith("}")):
            raise InputError(f"{first_place(table, codes)(code)}: {brief(word)} is not a dict")
        # Text values could hide a look-alike key, so only those that are numbers are kept.
        bare = _STRING.sub(lambda m: m[0] if is_number(m[2][1:-1]) else m[1] + "text", word)
        records.append({a or b: value for a, b, value in _DICT_ITEM.findall(bare)})
    return codes[:, 0], records


class FrameTable:
    """A DataFrame. Columns numbered from 0 count as having no header."""

    is_text = False

    def __init__(self, frame: "pd.DataFrame") -> None:
        self.frame, self.n_columns = frame, frame.shape[1]
        self.has_row_names = frame.index.dtype.kind == "O"
        names = frame.columns.tolist()
        self.names: Sequence[Any] | None = None if names == list(range(len(names))) else names

    def __len__(self) -> int:
        return len(self.frame)

    def place(self, row: int) -> str:
        return f"row {self.frame.index[row]}"

    def sampled(self, count: int, spread: bool = True) -> "FrameTable":
        return FrameTable(self.frame.iloc[_some_rows(len(self), count, spread)])

    def factorize(self, columns: list[int]) -> tuple[Array, list[Any]]:
        import pandas as pd

        # Columns are numbered apart and merged as Python objects: no id passes through a float.
        series = [self.frame.iloc[:, column] for column in columns]
        series = [s.astype(np.float32) if s.dtype == np.float16 else s for s in series]
        dtype = series[0].dtype
        if (
            isinstance(dtype, np.dtype)
            and dtype.kind in "iuO"
            and all(s.dtype == dtype for s in series)
        ):
            codes, distinct = pd.factorize(np.column_stack(series).ravel())
            return codes.reshape(len(self), len(columns)), distinct.tolist()
        positions: dict[Any, int] = {}
        merged = np.empty((len(self), len(columns)), np.int64)
        for i, (codes, distinct) in enumerate(map(pd.factorize, series)):
            numbers = [positions.setdefault(value, len(positions)) for value in distinct.tolist()]
            merged[:, i] = np.array([*numbers, -1])[codes]
        known, names = merged >= 0, list(positions)
        merged[known], order = pd.factorize(merged[known])
        return merged, [names[number] for number in order.tolist()]

    def numbers(self, columns: list[int], default: float) -> Array:
        chosen = self.frame.iloc[:, columns]
        if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in chosen.dtypes):
            return chosen.to_numpy(float, copy=True)
        codes, values = self.factorize(columns)
        numbers = parse_numbers(list(map(str, values)), first_place(self, codes), False)
        numbers = np.append(numbers, default)[codes]
        gaps = chosen.to_numpy(object)[codes < 0] if codes.min(initial=0) < 0 else ()
        numbers[codes < 0] = [np.nan if isinstance(gap, float) else default for gap in gaps]
        return numbers

    def is_numeric(self, column: int) -> bool:
        import pandas as pd

        kind = pd.api.types.infer_dtype(self.frame.iloc[:, column])
        return kind in ("integer", "floating", "decimal", "mixed-integer-float")

    def values(self, column: int) -> list[Any]:
        series = self.frame.iloc[:, column]
        return series.astype(object).where(series.notna(), None).tolist()


def edge_frame(frame: Any) -> FrameTable:
    """Return a DataFrame or Series of edges, with the ends that its index may hold as columns."""
    if frame.ndim == 1:
        frame = frame.to_frame("weight" if frame.dtype.kind in "biuf" else frame.name or "target")
    levels = list(frame.index.names)
    if levels == [None] or not set(frame.columns).isdisjoint(levels):
        return FrameTable(frame)
    if (
        len(levels) == 2
        and not named_ends(list(frame))
        and (None in levels or len(set(levels)) < 2)
    ):
        frame = frame.rename_axis(["source", "target"])
    table = FrameTable(frame.reset_index())
    table.has_row_names = len(levels) == 1 and frame.index.dtype.kind == "O"
    return table
