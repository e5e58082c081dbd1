"""Fixtures for the tests, and the names that examples in docstrings and docs assume."""

import os
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import graphspectral as gs

os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture(autouse=True)
def _examples(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace.update(gs=gs, np=np, nx=nx)
        folder = request.getfixturevalue("tmp_path")
        (folder / "datasets").symlink_to(request.config.rootpath / "datasets")
        request.getfixturevalue("monkeypatch").chdir(folder)


@pytest.fixture(scope="session")
def data():
    """The folder of real graphs and files, which belong to their authors and are not shipped."""
    if not os.environ.get("GRAPHSPECTRAL_DATA"):
        pytest.skip("GRAPHSPECTRAL_DATA is not set")
    return Path(os.environ["GRAPHSPECTRAL_DATA"])
