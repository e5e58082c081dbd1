"""The subcommands that describe, compare, follow and present communities."""

import os
from typing import Any

import click

import graphspectral as gs
from graphspectral.cli.job import Job, on_graph, on_graphs
from graphspectral.cli.options import jobs, seed

_parts = click.option(
    "--parts", metavar="PARTS", help="A table by node, or an attribute, in place of a search."
)
_column = click.option("--column", help="The column of PARTS that holds the labels.")
_k = click.option("-k", type=int, help="The number of communities; chosen if left out.")
_stability = click.option("--stability", is_flag=True, help="Refit on samples of the edges.")


@click.command()
@on_graph
@_parts
@_column
@_k
@_stability
@click.option("--significance", is_flag=True, help="Test against rewired graphs.")
@click.option("--explain", is_flag=True, help="Rank the attributes, in place of the summary.")
@seed
@jobs
def summary(job: Job, stability: bool, significance: bool, explain: bool, **options: Any) -> None:
    """Describe each community in a row."""
    found, _ = _divided(job, **options)
    repeats = {name: options[name] for name in ("rng", "n_jobs")}
    if explain and stability:
        raise click.UsageError("--stability is a column of the summary, which --explain replaces")
    table = found.explain() if explain else found.summary()
    if not explain:
        table["top_members"] = ["; ".join(map(str, own)) for own in table["top_members"]]
    if stability:
        table = table.join(gs.stability(found.graph, found, **repeats))
    test = gs.significance(found.graph, found, **repeats) if significance else None
    job.finish([found, test], table.reset_index().to_dict("list"), "communities", (found,))


@click.command()
@on_graph
@click.argument("parts")
@click.argument("other", required=False)
@click.option("--column", help="The column of each table that holds the labels.")
@click.option("--crosstab", is_flag=True, help="Write the nodes in each pair of parts.")
@seed
def compare(
    job: Job, parts: str, other: str | None, column: str | None, crosstab: bool, rng: int
) -> None:
    """Compare PARTS with OTHER, or with the communities found. Each is a table by node, or the name
    of a node attribute.
    """
    first = labels_in(parts, column, job.graph)
    second = (
        gs.communities(job.graph, rng=rng) if other is None else labels_in(other, column, job.graph)
    )
    found = gs.compare(first, second)
    table: Any = {"ami": [found.ami], "ari": [found.ari], "nodes": [found.n_nodes]}
    if crosstab:
        counts = found.crosstab.rename_axis(index="first", columns="second").stack()
        table = counts[counts > 0].reset_index(name="nodes").to_dict("list")
    job.finish(found, table, "communities", (job.graph, first))


@click.command()
@on_graphs
@click.option("--time", metavar="COLUMN", help="Cut one file into snapshots by this column.")
@click.option("--window", help="A snapshot's length: a number, 7D or 6h, or W, M, Q or Y.")
@click.option("--labels", is_flag=True, help="Write each node's labels, in place of the events.")
@seed
@jobs
def track(job: Job, labels: bool, window: Any, **options: Any) -> None:
    """Follow the communities through FILES, which are snapshots in order."""
    graphs: Any = job.graph
    if options["time"] is not None:
        if len(graphs) > 1:
            raise click.UsageError("--time cuts one file into snapshots; pass only one")
        [graphs] = graphs.values()
    elif len(graphs) == 1:
        raise click.UsageError("pass several files, or --time with the column to cut this one by")
    if window is not None and window.replace(".", "", 1).isdecimal():
        window = int(window) if window.isdecimal() else float(window)
    found = gs.track(graphs, window=window, **options)
    events = found.events.assign(time=lambda table: table["time"].map(str))
    for side in ("before", "after"):
        events[side] = [" ".join(map(str, own)) for own in events[side]]
    job.finish(found, None if labels else events.to_dict("list"), "timeline")


@click.command()
@on_graph
@_parts
@_column
@_k
@click.option("--color", metavar="ATTRIBUTE", help="Colour the nodes by this.")
@click.option("--size", metavar="ATTRIBUTE", help="Size them by this.")
@click.option("--positions", nargs=2, metavar="X Y", help="The attributes that place them.")
@_stability
@click.option(
    "--significance/--no-significance",
    default=None,
    help="Test against rewired graphs; by default, up to 500,000 edges.",
)
@seed
@jobs
def report(job: Job, **options: Any) -> None:
    """Write one page to explore the communities in, by default report.html.

    As .gexf or .graphml, the output holds the same picture for Gephi.
    """
    if not any(suffix in job.output.lower() for suffix in (".html", ".gexf", ".graphml")):
        raise click.UsageError("a report is written as .html, or for Gephi as .gexf or .graphml")
    search = {name: options.pop(name) for name in ("parts", "column", "k", "rng", "n_jobs")}
    found, names = _divided(job, **search)
    positions = options.pop("positions") or gs.layout(
        found.graph, rng=search["rng"], n_jobs=search["n_jobs"]
    )
    names = names if ".html" in job.output.lower() else None
    gs.write(found, job.output, positions=positions, names=names, **options)
    job.draw(
        "communities", found, positions=positions, color=options["color"], size=options["size"]
    )
    job.describe(found)


for parameter in report.params:
    parameter.default = "report.html" if parameter.name == "output" else parameter.default


def labels_in(parts: str, column: str | None, graph: gs.Graph) -> dict[Any, Any]:
    """Return the labels by node that a file or an attribute holds."""
    from graphspectral.core.names import check_distinct
    from graphspectral.io.files import read_node_table
    from graphspectral.runtime.errors import listing

    if parts in graph.columns and not os.path.exists(parts):
        return dict(zip(graph.nodes, graph.columns[parts], strict=True))
    if not os.path.exists(parts) and parts != "-":
        known = listing(graph.columns) or "none"
        raise click.UsageError(f"{parts} is no file and no attribute; the attributes are {known}")
    ids, columns = read_node_table(parts, graph)
    check_distinct(ids, parts)
    name = column or (next(iter(columns)) if len(columns) == 1 else "community")
    if name not in columns:
        raise click.UsageError(
            f"{parts} has no column {name!r}; name one of {listing(columns) or 'none'} "
            "with --column"
        )
    return dict(zip(ids, columns[name], strict=True))


def _divided(
    job: Job, parts: str | None, column: str | None, **search: Any
) -> tuple[gs.Partition, dict[int, str] | None]:
    """Return the communities that are given or found, and their names if they have any."""
    from graphspectral.export.subject import subject_of
    from graphspectral.results.labels import labelled_graph

    if parts is None:
        return gs.communities(job.graph, **search), None
    if search["k"] is not None:
        raise click.UsageError("--parts gives the communities, so -k has no use; pass only one")
    return subject_of(*labelled_graph(job.graph, labels_in(parts, column, job.graph)))
