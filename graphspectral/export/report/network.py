"""The network in a report, as a Bokeh figure."""

from typing import Any

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.export.palette import as_hex
from graphspectral.export.scene import Scene

_MOST_MOVING_NODES = 4000  # WebGL would need no such limit, but crawls without a graphics card
_RELAY = "document.dispatchEvent(new CustomEvent('network-tap', {detail: cb_obj}))"


def network_figure(scene: Scene, rows: Array, edges: tuple[Array, Array, Array]) -> Any:
    """Return the figure. The page's script finds its parts by their names."""
    from bokeh.models import ColumnDataSource, CustomJS, HoverTool, WheelZoomTool
    from bokeh.plotting import figure

    wheel, found = WheelZoomTool(), scene.found
    plot: Any = figure(
        name="network",
        tools=["pan", wheel, "reset", "save"],
        active_scroll=wheel,
        sizing_mode="stretch_both",
        match_aspect=True,
        x_axis_type=None,
        y_axis_type=None,
        lod_threshold=_MOST_MOVING_NODES,
        lod_factor=1 + len(rows) // _MOST_MOVING_NODES,
        outline_line_color=None,
    )
    plot.toolbar.logo = None
    plot.js_on_event(
        "tap", CustomJS(args={"edges": _edge_source(scene.points, *edges)}, code=_RELAY)
    )
    image = ColumnDataSource({name: [] for name in ("url", "x", "y", "w", "h")}, name="image")
    plot.image_url("url", "x", "y", "w", "h", source=image)
    tints, which = np.unique(scene.colouring.tints[rows], axis=0, return_inverse=True)
    diameters = np.sqrt(scene.areas[rows] * np.clip(40_000 / len(rows), 6, 150))
    nodes = {
        "x": scene.points[rows, 0].astype(np.float32),
        "y": scene.points[rows, 1].astype(np.float32),
        "size": diameters.astype(np.float32),
        "colour": np.array(list(map(as_hex, tints)))[which].tolist(),
        "marker": np.where(scene.is_second_mode[rows], "square", "circle").tolist(),
        "alpha": np.ones(len(rows), np.float32),
        "name": scene.captions(rows),
        "community": np.where(found.is_stray, -1, found.labels)[rows].astype(np.int32),
        "degree": np.diff(found.graph.adjacency.indptr)[rows].astype(np.int32),
    }
    source = ColumnDataSource(nodes, name="nodes")
    looks = {"size": "size", "marker": "marker", "fill_color": "colour", "fill_alpha": "alpha"}
    marks = plot.scatter("x", "y", source=source, line_color=None, **looks)
    tooltips = [("node", "@name"), ("community", "@community"), ("neighbours", "@degree")]
    plot.add_tools(HoverTool(renderers=[marks], tooltips=tooltips, limit=3, visible=False))
    plot.x_range.renderers = plot.y_range.renderers = [marks]
    plot.line("x", "y", source=ColumnDataSource({"x": [], "y": []}, name="ties"), color="#222222")
    rings = ColumnDataSource({"x": [], "y": []}, name="rings")
    plot.scatter("x", "y", source=rings, size=20, fill_color=None, line_color="black", line_width=2)
    return plot


def _edge_source(points: Array, sources: Array, targets: Array, weights: Array) -> Any:
    """Hold the edges for the page's script, which paints them into an image after each move.
    As glyphs, all would be drawn again for every frame.
    """
    from bokeh.models import ColumnDataSource

    sizes, widths = abs(weights), np.ones(len(weights))
    if len(sizes) and sizes.min() < sizes.max():
        widths = 0.6 + 3 * np.sqrt(sizes / sizes.max())
    ends = np.hstack([points[sources], points[targets]]).T
    columns = [*ends, widths * np.sign(weights)]
    names = "x0", "y0", "x1", "y1", "width"
    return ColumnDataSource(
        {name: own.astype(np.float32) for name, own in zip(names, columns, strict=True)},
        name="edges",
    )
