import os
import re
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

from graphspectral.nx_backend import FUNCTIONS, interface
from tests.families import weighted

COUNTER = """
import collections, functools
from graphspectral.nx_backend import FUNCTIONS, interface

calls = collections.Counter()

def counting(function):
    def call(*args, **kwargs):
        calls[function.__name__] += 1
        return function(*args, **kwargs)
    return call

for name in FUNCTIONS:
    setattr(interface, name, counting(getattr(interface, name)))

def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"dispatched: {sorted(calls)}")
"""


def test_networkx_own_tests_pass_and_reach_us(tmp_path):
    (tmp_path / "counter.py").write_text(COUNTER)
    settings = {"NETWORKX_TEST_BACKEND": "graphspectral", "NETWORKX_FALLBACK_TO_NX": "True"}
    module = "networkx.linalg.tests.test_algebraic_connectivity"
    command = [sys.executable, "-m", "pytest", "-p", "counter", "--pyargs", module]
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
    assert f"dispatched: {sorted(FUNCTIONS)}" in run.stdout
    assert re.search(r"\d\d+ passed", run.stdout)
    assert not re.search("xfailed|xpassed|skipped", run.stdout.splitlines()[-1])


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("weight", ["weight", "absent", None])
def test_networkx_conventions(normalized, weight):
    graph = nx.MultiGraph(weighted(nx.connected_watts_strogatz_graph(250, 4, 0.05, seed=0)))
    graph.add_weighted_edges_from([(0, 1, -3), (5, 5, 9), (7, 70, 0)])
    options = {"weight": weight, "normalized": normalized, "method": "tracemin_lu", "seed": 0}
    value = nx.algebraic_connectivity(graph, backend="graphspectral", **options)
    assert type(value) is float
    assert value == pytest.approx(nx.algebraic_connectivity(graph, **options))
    with nx.config(cache_converted_graphs=False):
        ours = nx.fiedler_vector(graph, backend="graphspectral", **options)
        order = nx.spectral_ordering(graph, backend="graphspectral", **options)
    theirs = nx.fiedler_vector(graph, **options)
    np.testing.assert_allclose(ours * np.sign(ours @ theirs), theirs, atol=1e-6)
    assert np.diff(ours[order]).min() > -1e-6


def test_tiny_graphs_are_declined():
    assert isinstance(interface.should_run("fiedler_vector", (nx.path_graph(4),), {}), str)
    assert interface.should_run("fiedler_vector", (), {"G": nx.path_graph(4000)}) is True


def test_importing_networkx_loads_next_to_nothing_of_ours():
    code = "import sys, networkx\n"
    code += "print(sorted(m for m in sys.modules if m.split('.')[0] == 'graphspectral'))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed == "['graphspectral', 'graphspectral.nx_backend']\n"
