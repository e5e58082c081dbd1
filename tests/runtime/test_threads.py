import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import networkx as nx
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import graphspectral as gs
from graphspectral.runtime.threads import in_parallel, n_threads, using_threads


def answers(n_jobs=None):
    social = gs.planted_partition(12_000, 6).largest_component()
    results = [
        gs.spectrum(social, 4, n_jobs=n_jobs).vectors,
        gs.spectrum(nx.grid_2d_graph(8, 900), 4, n_jobs=n_jobs).vectors,
        gs.communities(social, n_jobs=n_jobs).labels,
        gs.communities(social, 6, n_jobs=n_jobs).labels,
        gs.partition(social, 3, n_jobs=n_jobs).labels,
    ]
    return joblib.hash([np.ascontiguousarray(result).tobytes() for result in results])


@pytest.fixture(scope="module")
def expected():
    return answers(1)


def test_the_number_of_threads_changes_nothing(expected):
    assert answers(2) == answers(3) == expected


def test_calls_from_several_threads(expected):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(answers, [2, 2, 1])) == [expected] * 3


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child(expected):
    answers(2)  # so that the parent's pool is running
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(answers, [2]).get(120) == expected


def test_other_processes_under_joblib(expected):
    assert joblib.Parallel(2)(joblib.delayed(answers)() for _ in range(2)) == [expected] * 2


def test_blas_settings_come_back():
    gs.fiedler(nx.path_graph(3))
    with threadpool_limits(2):
        before = threadpool_info()
        with using_threads(None):
            assert {p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"} == {1}
        assert threadpool_info() == before


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "NUMBA_NUM_THREADS"])
def test_thread_variables_are_honoured(monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    assert set(in_parallel(lambda _: threading.get_ident(), range(50))) == {threading.get_ident()}
    with using_threads(2):
        assert n_threads() == 2


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    )


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_ends_a_solve():
    code = """
import signal, threading, os, graphspectral as gs
signal.signal(signal.SIGINT, signal.default_int_handler)
graph = gs.planted_partition(100_000, 1).largest_component()
gs.spectrum(gs.planted_partition(2000, 1), 9)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
gs.spectrum(graph, 400)
print("finished")
"""
    with python(code) as child:
        assert child.communicate(timeout=120)[0] == ""
        assert child.returncode == -signal.SIGINT


def test_importing_loads_nothing_heavy():
    code = "import sys, graphspectral; print({'numpy', 'numba', 'pandas'} & set(sys.modules))"
    with python(code) as child:
        assert child.communicate()[0] == "set()\n"


def test_a_later_process_compiles_nothing(expected):
    code = """
import sys
from numba.core import event
import graphspectral as gs
with event.install_recorder("numba:compile") as recorder:
    gs.communities(gs.planted_partition(12_000, 6), 6)
print(len(recorder.buffer), "sklearn" in sys.modules)
"""
    for _ in range(2):
        with python(code) as child:
            printed = child.communicate()[0]
    assert printed == "0 False\n"
