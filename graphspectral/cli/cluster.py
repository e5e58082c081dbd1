"""Running a command on a Dask cluster."""

import logging
from typing import Any

import click

import graphspectral as gs

_COMMANDS = ("communities", "spectrum", "embed", "score", "info")
_READ_OPTIONS = (
    "weight",
    "source",
    "target",
    "header",
    "delimiter",
    "comments",
    "encoding",
    "two_mode",
)
_LOCAL_OPTIONS = (
    "nodes", "format", "name_by", "signed", "vectors", "largest_component", "plot", "node_type",
    "two_mode", "overlapping", "probabilities", "save",
)  # fmt: skip


def read_on_cluster(
    paths: str, scheduler: str | None, n_workers: int | None, options: dict[str, Any]
) -> Any:
    """Connect for as long as the command runs, and read the graph there."""
    context = click.get_current_context()
    _check_supported(str(context.command.name), context.params)
    read = gs.distributed.read
    from distributed import Client, LocalCluster

    cluster = scheduler or context.with_resource(
        LocalCluster(
            n_workers=n_workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # or it asks for port 8787
            silence_logs=logging.CRITICAL,
        )
    )
    context.with_resource(Client(cluster))
    return read(paths, **{name: options[name] for name in _READ_OPTIONS})


def _check_supported(command: str, given: dict[str, Any]) -> None:
    if command not in _COMMANDS:
        raise click.UsageError(f"{command} is not supported on a cluster; run it on one machine")
    if name := next(filter(given.get, _LOCAL_OPTIONS), None):
        raise click.UsageError(
            f"--{name.replace('_', '-')} is not supported on a cluster; run it on one machine"
        )
    if given["scheduler"] and given["workers"]:
        raise click.UsageError("--scheduler and --workers contradict each other; pass only one")
    has_rows = command in ("communities", "embed") or given.get("eigenvectors")
    if has_rows and not given["output"].endswith(".parquet"):
        raise click.UsageError("on a cluster the result is written in parts; pass -o NAME.parquet")


def read_labels_on_cluster(path: str, id_column: str, column: str) -> Any:
    """Return the nodes and labels in a folder of Parquet parts."""
    import dask.dataframe as dd

    try:
        return dd.read_parquet(path)[[id_column, column]]
    except (OSError, KeyError, ValueError) as error:
        raise click.UsageError(
            f"{path} must be Parquet with {id_column} and {column}: {error}"
        ) from None
