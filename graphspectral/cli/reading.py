"""The options that say how a command's graph is read, and where."""

import os
from typing import Any

import click
from click import option

import graphspectral as gs
from graphspectral.cli.cluster import read_on_cluster

_NODE_TYPES = {"text": str, "integer": int}
READING_OPTIONS = [
    option("--nodes", metavar="FILE", help="A node table, joined on its id column."),
    option("--node-column", metavar="COLUMN", help="That id column, if it is not clear."),
    option("--undirected", is_flag=True, help="Forget direction, also in a file that is written."),
    option("--two-mode/--one-mode", default=None, help="Whether the ends are two kinds of node."),
    option("--largest-component", is_flag=True, help="Use only the largest component."),
    option("--weight", metavar="COLUMN", help="A name, or a position from 0."),
    option("--unweighted", is_flag=True, help="Ignore weights."),
    option("--signed", is_flag=True, help="Negative weights mean enemies."),
    option("--vectors", is_flag=True, help="FILE has a row of numbers for each node."),
    option("--neighbors", type=int, default=10, help="How many rows --vectors joins each to."),
    option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster; FILE names parts."),
    option("--workers", type=click.IntRange(1), help="Run on a new local Dask cluster."),
    option("--source", metavar="COLUMN", help="Where each edge starts."),
    option("--target", metavar="COLUMN", multiple=True, help="Where it ends; repeat for several."),
    option("--header/--no-header", default=None, help="Whether the first row names columns."),
    option("--delimiter", help="One character, 'tab' or 'space'."),
    option("--comments", help="The characters that start a comment line."),
    option("--encoding", help="That of the input, if it is not UTF-8."),
    option("--format", help="That of the input, if its content misleads."),
    option("--node-type", type=click.Choice(list(_NODE_TYPES)), help="How ids are read."),
    option("--name-by", metavar="ATTRIBUTE", help="Name nodes by this, not by their ids."),
]
READING_NAMES = [
    "nodes", "largest_component", "weight", "unweighted", "signed", "vectors", "neighbors",
    "scheduler", "workers", "source", "target", "header", "delimiter", "comments", "encoding",
    "format", "node_type", "name_by", "node_column", "undirected", "two_mode",
]  # fmt: skip


def read_graph(
    file: str,
    *,
    unweighted: bool,
    undirected: bool,
    vectors: bool,
    neighbors: int,
    largest_component: bool,
    scheduler: str | None,
    workers: int | None,
    **options: Any,
) -> Any:
    """Return the graph in a file. The other options are those of `gs.read`."""
    if options["weight"] is None:
        options["weight"] = None if unweighted else ...
    elif unweighted:
        raise click.UsageError("--weight and --unweighted contradict each other; pass only one")
    options["target"] = list(options["target"]) or None
    if scheduler or workers:
        return read_on_cluster(file, scheduler, workers, options)
    if os.path.isdir(file):
        raise click.UsageError(f"{file} is a folder; name a file, or read its parts with --workers")
    options["node_type"] = _NODE_TYPES.get(options["node_type"])
    if vectors:
        from graphspectral.io.vector_table import read_vectors

        table = read_vectors(file, options["header"], options["delimiter"], options["encoding"])
        graph = gs.as_graph(
            gs.knn_graph(table, neighbors),
            nodes=options["nodes"],
            node_column=options["node_column"],
        )
    else:
        graph = gs.read(file, **options)
    graph = graph.to_undirected() if undirected else graph
    return graph.largest_component() if largest_component else graph
