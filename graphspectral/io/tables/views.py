"""One view of a table, whether it was text or a DataFrame."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.io.tables.cells import WHITESPACE, Cells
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

    def factorize(self, columns: list[int]) -> tuple[Array, list[Any]]:
        """Number the distinct cells of some columns by first appearance; an empty one gets -1."""

    def numbers(self, columns: list[int], default: float) -> Array:
        """Return columns as floats, with `default` in empty cells of text."""

    def is_numeric(self, column: int) -> bool:
        """Tell whether a column's first cells are mostly numbers."""

    def values(self, column: int) -> list[Any]:
        """Return a column as Python values, with None in empty cells."""


def _first_place(table: Table, codes: Array) -> Callable[[int], str]:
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

    def factorize(self, columns: list[int]) -> tuple[Array, list[Any]]:
        codes, words = self.cells.factorize(columns)
        if self.delimiter != WHITESPACE and "\0'" in "\0".join(["", *words]):
            positions: dict[str, int] = {}
            numbers = [positions.setdefault(unescape(word), len(positions)) for word in words]
            codes, words = np.array([*numbers, -1], np.int32)[codes], list(positions)
        return codes, words

    def numbers(self, columns: list[int], default: float) -> Array:
        codes, words = self.cells.factorize(columns)
        numbers = parse_numbers(words, _first_place(self, codes), self.delimiter == ";")
        return np.append(numbers, default)[codes]

    def is_numeric(self, column: int) -> bool:
        codes, words = self.cells[:_SAMPLE_ROWS].factorize([column])
        if not words and len(self) > _SAMPLE_ROWS:
            codes, words = self.cells[self.cells.widths > column][:_SAMPLE_ROWS].factorize([column])
        numeric = [is_number(word) or word.lower() in ("nan", "inf", "-inf") for word in words]
        return bool(words) and np.array(numeric)[codes[codes >= 0]].mean() >= 0.5

    def values(self, column: int) -> list[Any]:
        codes, words = self.factorize([column])
        return list(map([*typed_values(words), None].__getitem__, codes[:, 0].tolist()))


def dict_fields(table: Table, column: int) -> tuple[Array, list[dict[str, str]]]:
    """Read a column of networkx's {'weight': 3} without evaluating it: codes and distinct dicts."""
    codes, words = table.factorize([column])
    records = []
    for code, word in enumerate(words):
        if not (word.startswith("{") and word.endswith("}")):
            raise InputError(f"{_first_place(table, codes)(code)}: {brief(word)} is not a dict")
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

    def factorize(self, columns: list[int]) -> tuple[Array, list[Any]]:
        import pandas as pd

        # Columns are numbered apart and merged as Python objects: no id passes through a float.
        series = [self.frame.iloc[:, column] for column in columns]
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
        if all(dtype.kind in "biuf" for dtype in chosen.dtypes):
            return chosen.to_numpy(float, na_value=np.nan, copy=True)
        codes, values = self.factorize(columns)
        numbers = parse_numbers(list(map(str, values)), _first_place(self, codes), False)
        return np.append(numbers, np.nan)[codes]

    def is_numeric(self, column: int) -> bool:
        return self.frame.dtypes.iloc[column].kind in "iuf"

    def values(self, column: int) -> list[Any]:
        series = self.frame.iloc[:, column]
        return series.astype(object).where(series.notna(), None).tolist()
