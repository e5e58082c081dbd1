"""The subcommands. Heavy imports wait until one runs, so that --help is instant."""

from typing import Any

import click

import graphspectral as gs
from graphspectral.cli import study
from graphspectral.cli.cluster import read_labels_on_cluster
from graphspectral.cli.job import Job, on_graph
from graphspectral.cli.options import jobs, seed

_tol = click.option(
    "--tol", default=1e-6, show_default=True, help="Each eigenvalue's relative error."
)
_start = click.option("--start", metavar="FILE", help="An earlier result from --save, to follow.")
_save = click.option(
    "--save", metavar="FILE", help="Also store the result, for --start or gs.load."
)
_features = click.option(
    "--features",
    multiple=True,
    metavar="NAME",
    callback=lambda _, __, names: names[0] if len(names) == 1 else names or None,
    help="A node attribute to use too, repeatable; or one table with a row a node.",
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
@click.option(
    "--overlapping", is_flag=True, help="Write a row for each membership, with its share."
)
@click.option(
    "--probabilities", is_flag=True, help="Write a row for each likely community of a node."
)
@_features
@_start
@_save
@seed
@jobs
def communities(
    job: Job,
    start: str | None,
    save: str | None,
    overlapping: bool,
    probabilities: bool,
    **options: Any,
) -> None:
    """Find the groups that the network is made of."""
    if overlapping and probabilities:
        raise click.UsageError("--overlapping and --probabilities are two tables; pass only one")
    found = gs.communities(job.graph, start=gs.load(start) if start else None, **options)
    if save:
        gs.save(found, save)
    table = None
    if overlapping or probabilities:
        shares = (found.memberships if overlapping else found.probabilities).tocoo()
        members = [found.nodes[row] for row in shares.row.tolist()]
        title = "share" if overlapping else "probability"
        table = {job.id_column: members, "community": shares.col, title: shares.data}
    job.finish(found, table, "communities")


@commands.command()
@on_graph
@click.option("-k", type=int, default=2, show_default=True, help="The number of parts.")
@click.option("--imbalance", type=float, help="Keep volumes within this share of their mean.")
@seed
@jobs
def partition(job: Job, **options: Any) -> None:
    """Cut the graph into k parts, with a low normalized cut."""
    job.finish(gs.partition(job.graph, **options), picture="communities")


@commands.command()
@on_graph
@_kind
@_tol
@seed
@jobs
def fiedler(job: Job, **options: Any) -> None:
    """Give each node's entry in the Fiedler vector."""
    job.finish(gs.fiedler(job.graph, **options), picture="sweep")


@commands.command()
@on_graph
@click.option("-k", type=int, help="The number of eigenvalues; 10 if left out.")
@click.option("--eigenvectors", is_flag=True, help="Write the vectors, a row a node.")
@_kind
@_tol
@seed
@jobs
def spectrum(job: Job, k: int | None, eigenvectors: bool, **options: Any) -> None:
    """List the smallest eigenvalues of the Laplacian."""
    found = gs.spectrum(job.graph, min(10, job.graph.n_nodes or 1) if k is None else k, **options)
    table = {
        "index": range(len(found.values)),
        "eigenvalue": found.values,
        "residual": found.residuals,
    }
    job.finish(found, None if eigenvectors else table, "spectrum")


@commands.command()
@on_graph
@click.option("--dim", default=2, show_default=True, help="The number of dimensions.")
@click.option(
    "--tol", type=float, help="Each eigenvalue's relative error: 1e-6, or 0.03 on a large graph."
)
@seed
@jobs
def eigenmap(job: Job, **options: Any) -> None:
    """Give each node its Laplacian eigenmap coordinates."""
    job.finish(gs.eigenmap(job.graph, **options), picture="embedding")


@commands.command()
@on_graph
@seed
@jobs
def layout(job: Job, **options: Any) -> None:
    """Give each node a position for drawing."""
    found = gs.layout(job.graph, **options)
    job.finish(found, picture="embedding")


@commands.command()
@on_graph
@click.option("--dim", default=128, show_default=True, help="The number of dimensions.")
@click.option("--directed", is_flag=True, help="Keep sending and receiving apart.")
@_features
@_start
@_save
@seed
@jobs
def embed(job: Job, start: str | None, save: str | None, **options: Any) -> None:
    """Give each node features for machine learning."""
    found = gs.embed(job.graph, start=gs.load(start) if start else None, **options)
    if save:
        gs.save(found, save)
    job.finish(found, picture="embedding")


@commands.command()
@on_graph
@click.option("-k", type=int, help="The number of groups; chosen if left out.")
@seed
@jobs
def coclusters(job: Job, **options: Any) -> None:
    """Group senders and receivers, or the two sides of a two-mode network."""
    found = gs.coclusters(job.graph, **options)
    job.finish({"row": found.rows, "column": found.columns}, None, "communities", (found,))


@commands.command()
@on_graph
@seed
@jobs
def hierarchy(job: Job, **options: Any) -> None:
    """Find groups within groups: a column for each level."""
    job.finish(gs.hierarchy(job.graph, **options), picture="hierarchy")


@commands.command()
@on_graph
@click.argument("seeds", nargs=-1, required=True)
@click.option("--alpha", default=0.1, show_default=True, help="The walk's chance to restart.")
@click.option("--epsilon", default=1e-5, show_default=True, help="Lower reaches further.")
def local(job: Job, seeds: tuple[str, ...], **options: Any) -> None:
    """List the community around the nodes SEEDS."""
    from graphspectral.core.names import by_text, matched

    found = gs.local_community(job.graph, matched(seeds, by_text(job.graph.nodes)), **options)
    inside = [node in found for node in job.graph.nodes]
    members = [node for node in job.graph.nodes if node in found]
    job.finish(found, {job.id_column: members}, "communities", (job.graph, inside))


@commands.command()
@on_graph
@click.argument("parts")
@click.option("--column", help="The column of PARTS that holds the labels.")
def score(job: Job, parts: str, column: str | None) -> None:
    """Score the partition in PARTS: a table by node, or the name of a node attribute."""
    from graphspectral.analysis.scores import totals_of

    labels: Any
    if not isinstance(job.graph, gs.Graph):
        labels = read_labels_on_cluster(parts, job.id_column, column or "community")
    else:
        labels = study.labels_in(parts, column, job.graph)
    totals = totals_of(job.graph, labels)
    scores = {
        "parts": len(totals.sizes),
        "normalized_cut": totals.normalized_cut(),
        "ratio_cut": totals.ratio_cut(),
        "modularity": totals.modularity(),
        "worst_conductance": totals.conductance().max(initial=0),
    }
    job.finish(None, _one_row(scores), "communities", (job.graph, labels))


@commands.command()
@on_graph
def info(job: Job) -> None:
    """Describe the graph as it was read."""
    graph, is_local = job.graph, isinstance(job.graph, gs.Graph)
    sizes = graph.components.sizes if is_local else graph.component_sizes
    facts = {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "total_weight": (graph.degrees.sum() if is_local else graph.volume) / 2,
        "components": len(sizes),
        "largest_component": sizes.max(initial=0),
        "isolated_nodes": (sizes == 1).sum(),
    }
    job.finish(None, _one_row(facts), "adjacency", (graph,))


def _one_row(figures: dict[str, Any]) -> dict[str, Any]:
    import numpy as np

    return {name: np.array([figure]) for name, figure in figures.items()}


for command in (study.summary, study.compare, study.track, study.report):
    commands.add_command(command)
