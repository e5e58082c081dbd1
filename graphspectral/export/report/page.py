"""What a report says, and the page that holds it."""

from importlib.resources import files
from typing import IO, Any

import numpy as np

from graphspectral.analysis import resampling
from graphspectral.core.arrays import Array
from graphspectral.core.numbering import rows_by_label
from graphspectral.export.palette import as_hex, class_colours
from graphspectral.export.report.network import network_figure
from graphspectral.export.scene import Scene
from graphspectral.export.subject import title_of
from graphspectral.io.two_mode import declared_sides
from graphspectral.results.connections import bridge_rows
from graphspectral.results.partition import Partition
from graphspectral.runtime.extras import import_extra

_MOST_NODES, _MOST_EDGES = 100_000, 100_000
_MOST_COMMUNITIES, _N_BRIDGES = 500, 30
_MOST_TESTED_EDGES = 500_000
_N_FIRST_SAMPLES, _PLAIN_Z = 4, 20  # by Student's t, such a lead has a chance under 1 in 1,000


def write_report(scene: Scene, stability: bool, significance: bool | None, file: IO[bytes]) -> None:
    """Write the page. Users' text reaches it only escaped, or as JSON that is set as text."""
    embed = import_extra("bokeh.embed", "report")
    from bokeh.resources import Resources
    from jinja2 import Environment

    found, graph = scene.found, scene.found.graph
    placed = np.flatnonzero(scene.is_placed)
    rows = placed[np.argsort(-graph.degrees[placed], kind="stable")[:_MOST_NODES]]
    edges = scene.edges(np.isin(np.arange(graph.n_nodes), rows), _MOST_EDGES)
    figure = network_figure(scene, rows, edges)
    folder = files(__package__)
    environment = Environment(autoescape=True)
    environment.policies[
        "json.dumps_kwargs"
    ] = {}  # unsorted: Bokeh defines a model before its uses
    template = environment.from_string((folder / "page.html").read_text("utf-8"))
    page = template.render(
        title=title_of(found),
        facts=_facts(found),
        verdict=_verdict(found, significance),
        explanation=found.explain().head(10).itertuples() if graph.columns else None,
        has_stability=stability,
        n_unlisted=max(found.n_communities - _MOST_COMMUNITIES, 0),
        notes=scene.notes(len(rows), len(edges[0])),
        colouring=scene.colouring,
        as_hex=as_hex,
        communities=_communities(scene, rows, stability),
        figure=embed.json_item(figure),
        bokeh=Resources("inline", components=["bokeh"]).render_js(),
        script=(folder / "page.js").read_text("utf-8"),
    )
    file.write(page.encode())


def _facts(found: Partition) -> str:
    graph = found.graph
    score = (
        f"frustration {found.frustration:.3f}"
        if graph.signed
        else f"modularity {found.modularity:.3f}"
    )
    return f"{graph.n_edges:,} edges; {score}."


def _verdict(found: Partition, significance: bool | None) -> str:
    """Say whether the communities are significant, or why that was not tested."""
    graph = found.graph
    if found.n_communities < 2:
        return "The network is not divided, so there is no significance to test."
    if graph.signed or declared_sides(graph) is not None:
        return "Significance was not tested: rewiring would not keep the signs or the two modes."
    if not (graph.n_edges <= _MOST_TESTED_EDGES if significance is None else significance):
        return "Significance was not tested."
    test = resampling.significance(graph, found, n_samples=_N_FIRST_SAMPLES)
    is_significant, figures = True, f"z = {test.z_score:.0f}"
    if not _PLAIN_Z < test.z_score < np.inf:
        test = resampling.significance(graph, found)
        is_significant, figures = (
            test.p_value < 0.05,
            f"z = {test.z_score:.1f}, p = {test.p_value:.2g}",
        )
    return (
        f"The communities are {'' if is_significant else 'not '}significant: modularity "
        f"{test.modularity:.3f}, against {test.rewired.mean():.3f} ± {test.rewired.std():.3f} on "
        f"{len(test.rewired)} rewired graphs with the same degrees ({figures})."
    )


def _communities(scene: Scene, rows: Array, stability: bool) -> list[dict[str, Any]]:
    """Return a record for each of the largest communities, with its strongest bridges."""
    found = scene.found
    table = found.summary()
    if stability:
        table = table.join(resampling.stability(found.graph, found))
    table = table.nlargest(_MOST_COMMUNITIES, "size").sort_index()
    sources, targets, weights = bridge_rows(found.graph, found.labels)
    near, far = (np.column_stack(ends).ravel() for ends in ((sources, targets), (targets, sources)))
    bridges, places = rows_by_label(found.labels[near], len(found)), np.full(len(found.labels), -1)
    places[rows] = np.arange(len(rows))
    records = table.reset_index().to_dict("records")
    for record, colour in zip(records, class_colours(table.index.to_numpy()), strict=True):
        own = bridges[label := record["community"]][:_N_BRIDGES]
        tops = np.array([found.graph.positions[node] for node in record["top_members"]])
        columns = (
            scene.captions(near[own]),
            scene.captions(far[own]),
            found.labels[far[own]].tolist(),
        )
        record |= {
            "name": scene.names[label],
            "colour": as_hex(colour),
            "top_members": scene.captions(tops),
            "n_bridges": len(bridges[label]),
            "bridges": list(zip(*columns, weights[own // 2].tolist(), strict=True)),
            "ties": np.column_stack([places[near[own]], places[far[own]]]).tolist(),
        }
    return records
