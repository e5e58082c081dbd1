"""The subcommands. Heavy imports wait until one runs, so that --help is instant."""

import os
from typing import Any

import click

import graphspectral as gs
from graphspectral.cli.job import Job, on_graph

_seed = click.option("--seed", "rng", type=click.IntRange(0), default=0, help="The random seed.")
_jobs = click.option("--jobs", "n_jobs", type=int, help="The number of threads.")
_tol = click.option(
    "--tol", default=1e-6, show_default=True, help="Each eigenvalue's relative error."
)
_kind = click.option(
    "--kind",
    type=click.Choice(["symmetric", "random_walk", "combinatorial"]),
    default="symmetric",
    show_default=True,
    help="The Laplacian.",
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(gs.__version__, prog_name="graphspectral")
def commands() -> None:
    """Find communities, cuts and embeddings of the graph in FILE, or in - for standard input.

    Results go to standard output as CSV, and a summary to standard error.
    """


@commands.command()
@on_graph
@click.option("-k", type=int, help="The number of communities; chosen if left out.")
@click.option("--objective", type=click.Choice(["likelihood", "modularity"]), default="likelihood")
@click.option("--resolution", type=float, help="For modularity: higher gives smaller communities.")
@_seed
@_jobs
def communities(job: Job, **options: Any) -> None:
    """Find the groups that the network is made of."""
    job.finish(gs.communities(job.graph, **options))


@commands.command()
@on_graph
@click.option("-k", type=int, default=2, show_default=True, help="The number of parts.")
@click.option("--imbalance", type=float, help="Keep volumes within this share of their mean.")
@_seed
@_jobs
def partition(job: Job, **options: Any) -> None:
    """Cut the graph into k parts, with a low normalized cut."""
    job.finish(gs.partition(job.graph, **options))


@commands.command()
@on_graph
@_kind
@_tol
@_seed
@_jobs
def fiedler(job: Job, **options: Any) -> None:
    """Give each node's entry in the Fiedler vector."""
    job.finish(gs.fiedler(job.graph, **options))


@commands.command()
@on_graph
@click.option("-k", type=int, help="The number of eigenvalues; 10 if left out.")
@click.option("--eigenvectors", is_flag=True, help="Write the vectors, a row a node.")
@_kind
@_tol
@_seed
@_jobs
def spectrum(job: Job, k: int | None, eigenvectors: bool, **options: Any) -> None:
    """List the smallest eigenvalues of the Laplacian."""
    import pandas as pd

    found = gs.spectrum(job.graph, min(10, job.graph.n_nodes or 1) if k is None else k, **options)
    table = {
        "index": range(len(found.values)),
        "eigenvalue": found.values,
        "residual": found.residuals,
    }
    job.finish(found, None if eigenvectors else pd.DataFrame(table))


@commands.command()
@on_graph
@click.option("--dim", default=2, show_default=True, help="The number of dimensions.")
@_tol
@_seed
@_jobs
def eigenmap(job: Job, **options: Any) -> None:
    """Give each node its Laplacian eigenmap coordinates."""
    job.finish(gs.eigenmap(job.graph, **options))


@commands.command()
@on_graph
@click.argument("parts")
@click.option("--column", help="The column of PARTS that holds the labels.")
def score(job: Job, parts: str, column: str | None) -> None:
    """Score the partition in PARTS: a table by node, or the name of a node attribute."""
    import pandas as pd

    from graphspectral.results.scores import totals_of

    is_attribute = parts in job.graph.columns and not os.path.exists(parts)
    totals = totals_of(job.graph, parts if is_attribute else _labels_in(parts, column, job.graph))
    scores = {
        "parts": len(totals.sizes),
        "normalized_cut": totals.normalized_cut(),
        "ratio_cut": totals.ratio_cut(),
        "modularity": totals.modularity(),
        "worst_conductance": totals.conductance().max(initial=0),
    }
    job.finish(None, pd.DataFrame([scores]))


@commands.command()
@on_graph
def info(job: Job) -> None:
    """Describe the graph as it was read."""
    import pandas as pd

    graph, sizes = job.graph, job.graph.components.sizes
    facts = {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "total_weight": graph.degrees.sum() / 2,
        "components": len(sizes),
        "largest_component": sizes.max(initial=0),
        "isolated_nodes": (graph.degrees == 0).sum(),
    }
    job.finish(None, pd.DataFrame([facts]))


def _labels_in(path: str, column: str | None, graph: "gs.Graph") -> dict[Any, Any]:
    from graphspectral.core.errors import listing
    from graphspectral.io.files import read_node_table
    from graphspectral.io.node_table import check_distinct

    ids, columns = read_node_table(path, graph)
    check_distinct(ids, path)
    name = column or (next(iter(columns)) if len(columns) == 1 else "community")
    if name not in columns:
        raise click.UsageError(
            f"{path} has no column {name!r}; name one of {listing(columns) or 'none'} with --column"
        )
    return dict(zip(ids, columns[name], strict=True))
