import os
import signal

import numba
import numpy as np
import pytest

from graphspectral.runtime.kernels import subroutine
from graphspectral.runtime.team import job, run_job, span_of, with_team
from graphspectral.runtime.threads import n_threads, using_threads
from tests.runtime.test_threads import python


@subroutine
def count(visits, members, chunk, n_chunks, member):
    for item in span_of(len(visits), chunk, n_chunks):
        visits[item] += 1
    members[member] = True


@numba.njit(nogil=True, _nrt=False)
def lead(team, visits, members, n_jobs):
    for turn in range(n_jobs):
        run_job(team, job(count, (visits, members)), 1 + turn % 13)


@pytest.mark.parametrize("size", [1, 2, 7])
@pytest.mark.parametrize("work", [0, 10**5, 10**7])
def test_every_chunk_of_every_job_runs_once(size, work):
    visits, members = np.zeros(1000, np.int64), np.zeros(size, bool)
    with using_threads(size):
        with_team(work, lead, visits, members, 20_000)
    assert (visits == 20_000).all()
    assert members[0]
    assert work or not members[1:].any()


@pytest.mark.skipif(n_threads() < 2, reason="needs two cores")
def test_helpers_take_part():
    members = np.zeros(2, bool)
    with using_threads(2):
        for _ in range(20):
            with_team(10**5, lead, np.zeros(10_000, np.int64), members, 5000)
    assert members.all()


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_reaches_a_leader_in_compiled_code():
    code = """
import signal, threading, os, numba, numpy as np
from graphspectral.runtime.team import is_dismissed, with_team
signal.signal(signal.SIGINT, signal.default_int_handler)
@numba.njit("void(int64[::1])", nogil=True, _nrt=False)
def lead(team):
    while not is_dismissed(team):
        pass
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
with_team(10**7, lead)
"""
    with python(code) as child:
        assert child.wait(timeout=120) == -signal.SIGINT
