"""Positions, colours and sizes, which are plain columns for us and viz elements in GEXF."""

from graphspectral.export.xml_values import Columns, as_text, kind_of
from graphspectral.io.fields import columns_of

_LOOKS = {
    "position": "xyz",
    "color": "rgba",
    "size": ["size"],
    "thickness": ["thickness"],
    "shape": ["shape"],
}


def with_looks(columns: Columns) -> Columns:
    """Return a copy in which networkx's dict `viz` is spread over columns, as our readers do."""
    columns, viz = dict(columns), columns.get("viz", ())
    if any(viz) and all(isinstance(look, dict | None) for look in viz):
        flat = [
            {
                k: v
                for tag, own in (look or {}).items()
                for k, v in (own if isinstance(own, dict) else {tag: own}).items()
            }
            for look in columns.pop("viz")
        ]
        for name, values in columns_of(flat).items():
            columns[f"viz_{name}" if name in columns else str(name)] = values
    return columns


def pop_looks(columns: Columns, size: int, scope: str) -> list[str]:
    """Take out the columns of positions, colours and sizes, and return them as viz elements."""
    looks = [""] * size

    def column(name: str) -> str | None:
        title = f"viz_{name}" if f"viz_{name}" in columns else name
        kinds = (
            ("string",) if name == "shape" else ("long",) if name in "rgb" else ("long", "double")
        )
        return title if title in columns and kind_of(columns[title]) in kinds else None

    is_drawn = all(map(column, "xy")) or all(map(column, "rgb"))
    for tag, names in _LOOKS.items():
        titles = {name: title for name in names if (title := column(name))}
        is_whole = len(titles) >= len(names) - (len(names) > 1) and {*names[:-1]} <= titles.keys()
        fits = tag != ("thickness" if scope == "node" else "position")
        if not (is_whole and fits and (is_drawn or tag == "thickness" or f"viz_{tag}" in columns)):
            continue
        keys = list(titles) if len(names) > 1 else ["value"]
        for row, values in enumerate(zip(*map(columns.pop, titles.values()), strict=True)):
            pairs = [
                f' {key}="{as_text(v)}"'
                for key, v in zip(keys, values, strict=True)
                if v is not None
            ]
            if tag == "position" and len(pairs) == 2:
                pairs.append(' z="0.0"')  # GEXF 1.2 requires it
            looks[row] += f"<viz:{tag}{''.join(pairs)}/>" * bool(pairs)
    return looks
