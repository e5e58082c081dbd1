"""Results as small tables in a notebook."""

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS, _MOST_COLUMNS = 10, 8


def as_html(result: object, table: "pd.DataFrame") -> str:
    """Return the result's `repr` above the head of a table, with names as plain text."""
    head = table.iloc[:_MOST_ROWS].to_html(max_cols=_MOST_COLUMNS, float_format="{:.4g}".format)
    body = f"<p>{escape(repr(result)[1:-1])}</p>{head}" + "<p>…</p>" * (len(table) > _MOST_ROWS)
    # Not every notebook heeds the classes, and a dollar alone in its element opens no formula.
    body = body.replace("$", "<span>$</span>")
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
