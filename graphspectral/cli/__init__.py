"""The `graphspectral` command."""

import atexit
import gc
import os
import sys

import click

from graphspectral.cli.commands import commands
from graphspectral.runtime.errors import GraphSpectralError, InputError, Option


def main(arguments: list[str] | None = None) -> int:
    """Run the command and return its exit status: 2 for bad input, 1 for another failure."""
    if arguments is None:
        _spare_the_collector()
    try:
        commands.main(arguments, "graphspectral", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        return _fail(error.format_message(), 2)
    except GraphSpectralError as error:
        return _fail(error.spelled(_as_flag), 2 if isinstance(error, InputError) else 1)
    except MemoryError:
        return _fail("out of memory", 1)
    except click.Abort:
        return 130
    except OSError as error:  # standard output is full or closed
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _fail(str(error), 1)
    return 0


def _spare_the_collector() -> None:
    """Searching the imported modules for cycles, as they load and at exit, takes a fifth of a
    small job's time.
    """
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def _fail(message: str, status: int) -> int:
    click.echo(f"graphspectral: error: {' '.join(message.splitlines())}", err=True)
    return status


def _as_flag(option: Option) -> str:
    """Spell an option as the command line takes it, if it does."""
    name, value = ("unweighted", True) if option[:2] == ("weight", None) else option[:2]
    for command in commands.commands.values():
        for parameter in command.params:
            if isinstance(parameter, click.Option) and parameter.name == name:
                flag = max(parameter.secondary_opts if value is False else parameter.opts, key=len)
                if isinstance(value, list):
                    return " ".join(f"{flag} {item!r}" for item in value)
                return flag if value is ... or parameter.is_flag else f"{flag} {value!r}"
    return str(option)
