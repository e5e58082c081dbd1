"""Run a benchmark suite, and print time ratio, quality and peak memory."""

import argparse
import os
from importlib import import_module

SUITES = [
    "spectrum",
    "fiedler",
    "communities",
    "attributed",
    "cuts",
    "reading",
    "features",
    "learning",
    "study",
    "richer",
    "calls",
    "doors",
    "afterwards",
    "commands",
    "cluster",
]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}")
parser.add_argument("--only", default="", help="a pattern that a case's name must hold")
parser.add_argument("--peers", default="", help="a pattern that a peer's name must hold")
parser.add_argument("--patience", type=float, default=60, help="the least seconds that a peer gets")
parser.add_argument("--record", action="store_true", help="keep the results, and renew the docs")
parser.add_argument("--repeats", type=int, default=3, help="the runs that follow the warm-up")
arguments = parser.parse_args()

# Thread pools read these when their libraries load.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = "2"

harness, tables = import_module("benchmarks.harness"), import_module("benchmarks.tables")
for suite in arguments.suites or SUITES:
    if suite not in SUITES:
        parser.error(f"there is no suite {suite!r}")
    cases = import_module(f"benchmarks.{suite}").cases()
    rows = list(
        harness.run(cases, arguments.only, arguments.peers, arguments.patience, arguments.repeats)
    )
    print("\n" + tables.table(rows))
    if arguments.record:
        tables.record(suite, rows)
