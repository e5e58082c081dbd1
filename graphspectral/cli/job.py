"""What every command shares: reading the graph, and writing the result."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, wraps
from itertools import product
from typing import Any

import click
from click import option

import graphspectral as gs
from graphspectral.cli.reading import READING_NAMES, READING_OPTIONS, read_graph

_WRITING = [
    option("-o", "--output", default="-", metavar="FILE", help="The extension sets the format."),
    option("--id-column", default="node", help="The output's name for nodes; Gephi wants Id."),
    option("--plot", metavar="FILE", help="Also draw the result, as PNG, SVG or PDF."),
]


@dataclass
class Job:
    """A command's graph, and where its result goes."""

    graph: Any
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

        self.draw(picture, *subject or (result,))
        if table is None:
            graph = self.graph if isinstance(self.graph, gs.Graph) else None
            gs.write(result, self.output, graph, id_column=self.id_column)
        else:
            write_table(table, self.output)
        self.describe(result)

    def draw(self, picture: str, *arguments: Any, **options: Any) -> None:
        """Save the picture, if one was asked for."""
        if self.plot:
            from graphspectral.plot.files import save_picture

            save_picture(partial(getattr(gs.plot, picture), **options), arguments, self.plot)

    def describe(self, result: Any) -> None:
        """Sum up the graph and the result, or several of either, on standard error."""
        for held in (self.graph, result):
            several = held.values() if isinstance(held, dict) else held
            for described in several if isinstance(held, dict | list) else [held]:
                if described is not None:
                    click.echo(repr(described)[1:-1], err=True)


def on_graph(command: Callable[..., None], is_many: bool = False) -> Callable[..., None]:
    """Give a command the shared options, and a `Job` as its first argument."""

    @wraps(command)
    def run(file: Any, output: str, id_column: str, plot: str | None, **options: Any) -> None:
        reading = {name: options.pop(name) for name in READING_NAMES}
        files = list(file) if is_many else [file]
        others = [reading["nodes"], *map(options.get, ("parts", "other", "features"))]
        _check_outputs(files + others, output, plot, options.get("save"))
        graphs = [read_graph(path, **reading) for path in files]
        graph = dict(zip(_titles(files), graphs, strict=True)) if is_many else graphs[0]
        command(Job(graph, output, id_column, plot), **options)

    argument = click.argument("file", nargs=-1, required=True, metavar="FILES...")
    for decorate in reversed(
        [argument if is_many else click.argument("file"), *_WRITING, *READING_OPTIONS]
    ):
        run = decorate(run)
    return run


def on_graphs(command: Callable[..., None]) -> Callable[..., None]:
    """Do the same for several files; the job's graph is then a mapping by their names."""
    return on_graph(command, is_many=True)


def _titles(files: list[str]) -> list[Any]:
    stems = [os.path.splitext(os.path.basename(path))[0] for path in files]
    return stems if len(set(stems)) == len(files) else list(range(len(files)))


def _check_outputs(inputs: list[Any], output: str, plot: str | None, save: str | None) -> None:
    """Fail before the work, and not after it."""
    from graphspectral.export.files import output_format

    output_format(output)
    if plot:
        from graphspectral.plot.files import picture_format

        picture_format(plot)
    outputs = [
        os.path.realpath(os.path.expanduser(p)) for p in (output, plot, save) if p and p != "-"
    ]
    if len(set(outputs)) < len(outputs):
        raise click.UsageError("two outputs would go to one file; give each a name of its own")
    for read, written in product(
        (path for path in inputs if isinstance(path, str)), filter(None, (output, plot, save))
    ):
        if os.path.isfile(read) and os.path.isfile(written) and os.path.samefile(read, written):
            raise click.UsageError(f"that would replace the input {read}; choose another name")
