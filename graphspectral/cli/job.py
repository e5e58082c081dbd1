"""What every command shares: reading the graph, and writing the result."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from itertools import product
from typing import Any

import click

import graphspectral as gs

_NODE_TYPES = {"text": str, "integer": int}
_SHARED = [
    click.argument("file"),
    click.option(
        "-o", "--output", default="-", metavar="FILE", help="The extension sets the format."
    ),
    click.option(
        "--id-column", default="node", help="The output's name for nodes; Gephi wants Id."
    ),
    click.option("--nodes", metavar="FILE", help="A node table, joined on its id column."),
    click.option("--largest-component", is_flag=True, help="Use only the largest component."),
    click.option("--weight", metavar="COLUMN", help="A name, or a position from 0."),
    click.option("--signed", is_flag=True, help="Negative weights mean enemies."),
    click.option("--vectors", is_flag=True, help="FILE has a row of numbers for each node."),
    click.option(
        "--neighbors", type=int, default=10, help="How many rows --vectors joins each to."
    ),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster; FILE names parts."
    ),
    click.option("--workers", type=click.IntRange(1), help="Run on a new local Dask cluster."),
    click.option("--plot", metavar="FILE", help="Also draw the result, as PNG, SVG or PDF."),
    click.option("--unweighted", is_flag=True, help="Ignore weights."),
    click.option("--source", metavar="COLUMN", help="Where each edge starts."),
    click.option("--target", metavar="COLUMN", help="Where each edge ends."),
    click.option("--header/--no-header", default=None, help="Whether the first row names columns."),
    click.option("--delimiter", help="One character, 'tab' or 'space'."),
    click.option("--comments", help="The characters that start a comment line."),
    click.option("--encoding", help="That of the input, if it is not UTF-8."),
    click.option("--format", help="That of the input, if its content misleads."),
    click.option("--node-type", type=click.Choice(list(_NODE_TYPES)), help="How ids are read."),
    click.option("--name-by", metavar="ATTRIBUTE", help="Name nodes by this, not by their ids."),
]
_READ_OPTIONS = (
    "nodes", "source", "target", "header", "delimiter", "comments", "encoding", "format", "name_by",
    "signed",
)  # fmt: skip


@dataclass
class Job:
    """A command's graph, and where its result goes."""

    graph: "gs.Graph"
    output: str
    id_column: str
    plot: str | None

    def finish(
        self, result: Any, table: Any = None, picture: str = "", subject: Any = None
    ) -> None:
        """Write the result, or a table in its place, and sum it up on standard error.

        `picture` names the function in `plot` that draws the subject, by default the result.
        """
        from graphspectral.export.files import write_table

        if self.plot:
            from graphspectral.plot.files import save_picture

            save_picture(getattr(gs.plot, picture), subject or (result,), self.plot)
        if table is None:
            graph = self.graph if isinstance(self.graph, gs.Graph) else None
            gs.write(result, self.output, graph, id_column=self.id_column)
        else:
            write_table(table, self.output)
        for described in (self.graph, *(result.values() if isinstance(result, dict) else [result])):
            if described is not None:
                click.echo(repr(described)[1:-1], err=True)


def on_graph(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared options, and a `Job` as its first argument."""

    @wraps(command)
    def run(file: str, output: str, id_column: str, plot: str | None, **options: Any) -> None:
        from graphspectral.export.files import output_format

        output_format(output)  # fails before the work, and not after it
        if plot:
            from graphspectral.plot.files import picture_format

            picture_format(plot)
        inputs = filter(None, (file, options["nodes"], options.get("parts")))
        for read, written in product(inputs, filter(None, (output, plot, options.get("save")))):
            if os.path.isfile(read) and os.path.isfile(written) and os.path.samefile(read, written):
                raise click.UsageError(f"that would replace the input {read}; choose another name")
        weight, unweighted = options.pop("weight"), options.pop("unweighted")
        if weight is not None and unweighted:
            raise click.UsageError("--weight and --unweighted contradict each other")
        node_type = _NODE_TYPES.get(options.pop("node_type"))
        reading = {name: options.pop(name) for name in _READ_OPTIONS}
        n_neighbors = options.pop("neighbors")
        scheduler, n_workers = options.pop("scheduler"), options.pop("workers")
        chosen = None if unweighted else ... if weight is None else weight
        if scheduler or n_workers:
            from graphspectral.cli.cluster import read_on_cluster

            others = {name: options.pop(name) for name in ("vectors", "largest_component")}
            given = reading | others | {"weight": chosen, "plot": plot, "node_type": node_type}
            graph = read_on_cluster(file, output, scheduler, n_workers, given)
        elif options.pop("vectors"):
            from graphspectral.io.vector_table import read_vectors

            table = read_vectors(file, *map(reading.get, ("header", "delimiter", "encoding")))
            graph = gs.as_graph(gs.knn_graph(table, n_neighbors), nodes=reading["nodes"])
        else:
            graph = gs.read(file, weight=chosen, node_type=node_type, **reading)
        if options.pop("largest_component", False):
            graph = graph.largest_component()
        command(Job(graph, output, id_column, plot), **options)

    for decorate in reversed(_SHARED):
        run = decorate(run)
    return run
