import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import graphspectral as gs


def test_the_stub_lists_the_public_names():
    stub = Path(gs.__file__).with_suffix(".pyi").read_text()
    assert set(re.findall(r" as (\w+)", stub)) == set(dir(gs))


@pytest.mark.parametrize("name", gs.__all__)
def test_every_public_name_has_an_example(name):
    assert ">>>" in getattr(gs, name).__doc__ or name.endswith("Error")


def test_the_commands_load_no_engine_before_one_runs():
    code = "import sys, graphspectral.cli.commands; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def public_callables():
    for module in (gs, gs.plot, gs.estimators, gs.distributed):
        for value in (getattr(module, name) for name in module.__all__):
            if module is gs.estimators or not inspect.isclass(value):
                yield value
            if inspect.isclass(value) and module is not gs.distributed:
                methods = inspect.getmembers(value, inspect.isfunction)
                yield from (own for name, own in methods if not name.startswith(("_", "set_")))


def test_every_public_parameter_is_described():
    missing = [
        f"{own.__qualname__}({name})"
        for own in public_callables()
        if own.__module__.startswith("graphspectral")
        for name in inspect.signature(own).parameters
        if name != "self" and not re.search(rf"^\*{{0,2}}{name}( :|$)", inspect.getdoc(own), re.M)
    ]
    assert not missing
