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
