"""Timing each contender in a process of its own. Needs Linux, for `fork` and /proc."""

import math
import multiprocessing
import os
import re
import signal
import statistics
import time
import warnings
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_LEAST_WARMING = 0.3
_OWN_LIMIT, _PEER_LIMIT = 300, 60
OURS = "graphspectral"


@dataclass
class Case:
    """One job, done by us and by each peer.

    A contender is a function that prepares its native input, untimed, and returns the call to
    time. That call takes a seed. It may instead return several calls, from the loosest settings to
    the strictest; the first whose quality is `good_enough` for every seed is timed.
    """

    name: str
    group: str
    contenders: dict[str, Callable]
    quality: Callable[[object], dict[str, float]] = lambda result: {}
    good_enough: Callable[[dict[str, float]], bool] = lambda quality: True
    racing: Collection[str] = ()
    """Peers of which only the fastest matters; one that falls far behind it is stopped early."""


@dataclass
class Measurement:
    seconds: float
    quality: dict[str, float] | None = None
    megabytes: float = 0
    remark: str = ""


def _memory(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1e3


def _timed(call, seed, limit):
    signal.setitimer(signal.ITIMER_REAL, limit)  # ends the process, even inside native code
    start = time.perf_counter()
    result = call(seed)
    seconds = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, 0)
    return seconds, result


def _measure_here(case, name, limit, repeats, pipe):
    warnings.simplefilter("ignore")
    os.setpgrp()
    calls = case.contenders[name]()
    for call in calls if isinstance(calls, list) else [calls]:
        Path("/proc/self/clear_refs").write_text("5")
        before = _memory("VmRSS")
        seconds, result = _timed(call, 0, limit)
        peak = _memory("VmHWM") - before
        runs = [(seconds, case.quality(result))]
        del result
        # After a fork, OpenBLAS's new threads spin for a while on the cores being measured.
        warm = time.perf_counter() + _LEAST_WARMING - seconds
        while time.perf_counter() < warm:
            call(0)
        while len(runs) <= repeats and case.good_enough(runs[-1][1]):
            seconds, result = _timed(call, len(runs) - 1, limit)
            runs.append((seconds, case.quality(result)))
            del result
        if case.good_enough(runs[-1][1]):
            times, qualities = zip(*runs[1:], strict=True)
            quality = {key: statistics.mean(q[key] for q in qualities) for key in qualities[0]}
            return pipe.send(Measurement(statistics.median(times), quality, peak))
    return pipe.send(Measurement(limit, remark="never accurate enough"))


def measure(case, name, limit, repeats):
    """Return the median time and the mean quality of the runs after a first, with seeds from 0."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    context = multiprocessing.get_context("fork")
    process = context.Process(target=_measure_here, args=(case, name, limit, repeats, sender))
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        process.join()
        stopped = process.exitcode == -signal.SIGALRM
        return Measurement(limit, remark="stopped at this time" if stopped else "failed")
    finally:
        with suppress(ProcessLookupError):  # a stopped script may have left a child running
            os.killpg(process.pid, signal.SIGKILL)
        process.join()


def run(cases, pattern, peers, patience, repeats):
    """Print each contender's measurement, and yield it as a row of the raw results.

    A peer is stopped once it has taken `patience` seconds and three times our time, or a minute.
    """
    for name, build in cases:
        if not re.search(pattern, name):
            continue
        case = build(name)
        print(f"\n{case.name}")
        ours, fastest = None, math.inf
        for contender in (c for c in case.contenders if c == OURS or re.search(peers, c)):
            is_racing = contender in case.racing
            limit = _OWN_LIMIT if ours is None else min(max(patience, 3 * ours), _PEER_LIMIT)
            limit = min(limit, 1.5 * fastest + 0.2) if is_racing else limit
            result = measure(case, contender, limit, repeats)
            ours, quality = ours or result.seconds, result.quality or {}
            figures = "  ".join(f"{key} {value:.5g}" for key, value in quality.items())
            details = result.remark or f"{result.megabytes:6.0f} MB  {figures}"
            timing = f"{result.seconds:9.5f} s {result.seconds / ours:7.2f}x"
            print(f"  {contender:24} {timing}  {details}", flush=True)
            if is_racing and not result.remark:
                fastest = min(fastest, result.seconds)
            yield {
                "case": name,
                "group": case.group,
                "contender": contender,
                "racing": is_racing,
                "seconds": float(f"{result.seconds:.4g}"),
                "megabytes": round(result.megabytes),
                "remark": result.remark,
                "quality": {key: float(f"{value:.5g}") for key, value in quality.items()},
            }
