"""What results with a row for each node share: a table, for pandas, files and notebooks."""

from html import escape
from typing import TYPE_CHECKING, Any

from graphspectral.core.arrays import Array
from graphspectral.core.immutable import Immutable
from graphspectral.core.names import node_index

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS, _MOST_COLUMNS = 10, 8


class Tabular(Immutable):
    """A result with `nodes`."""

    def to_columns(self) -> dict[str, Array]:
        """Return the result as named arrays, in the order of `nodes`."""
        raise NotImplementedError

    def _frame(self, rows: slice = slice(None)) -> "pd.DataFrame":
        import pandas as pd

        result: Any = self
        columns = {name: column[rows] for name, column in self.to_columns().items()}
        return pd.DataFrame(columns, node_index(result.nodes[rows]))

    def _preview(self) -> "pd.DataFrame":
        return self._frame(slice(_MOST_ROWS + 1))

    def _repr_html_(self) -> str:
        table = self._preview()
        head = table.iloc[:_MOST_ROWS].to_html(max_cols=_MOST_COLUMNS, float_format="{:.4g}".format)
        body = f"<p>{escape(repr(self)[1:-1])}</p>{head}" + "<p>…</p>" * (len(table) > _MOST_ROWS)
        # Not every notebook heeds the classes, and a dollar alone in its element opens no formula.
        body = body.replace("$", "<span>$</span>")
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
