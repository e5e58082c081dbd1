import shutil
import subprocess
import sys
from pathlib import Path

import graphspectral

STEP = """
from graphspectral.runtime.kernels import subroutine
@subroutine
def step(x):
    return x + {}
"""
CALLER = """
from graphspectral.runtime.kernels import kernel
from graphspectral.step import step
@kernel
def call(x):
    return step(x)
"""
TAKER = """
from graphspectral.runtime.kernels import kernel
from graphspectral.{} import Pair
@kernel
def take(pair):
    return pair.a
"""


def test_a_kernel_is_compiled_again_when_its_subroutine_changes_in_another_file(tmp_path):
    package, skipped = tmp_path / "graphspectral", shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(graphspectral.__file__).parent, package, ignore=skipped)
    (package / "caller.py").write_text(CALLER)
    command = [sys.executable, "-c", "from graphspectral.caller import call; print(call(1))"]
    for amount in (1, 20):
        (package / "step.py").write_text(STEP.format(amount))
        assert int(subprocess.check_output(command, cwd=tmp_path)) == 1 + amount


def test_a_cache_that_names_a_type_which_has_moved_is_ignored(tmp_path):
    package, skipped = tmp_path / "graphspectral", shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(graphspectral.__file__).parent, package, ignore=skipped)
    for home in ("old", "new"):
        (package / f"{home}.py").write_text(
            "from typing import NamedTuple\nclass Pair(NamedTuple): a: int"
        )
        (package / "caller.py").write_text(TAKER.format(home))
        command = [sys.executable, "-c", "from graphspectral.caller import *; print(take(Pair(7)))"]
        assert int(subprocess.check_output(command, cwd=tmp_path)) == 7
        (package / f"{home}.py").unlink()
