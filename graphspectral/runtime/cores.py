"""How many cores this process may keep busy."""

import math
import os
from functools import cache
from pathlib import Path, PurePosixPath


def n_cores() -> int:
    """Return those that it may run on, or its container's quota if that is less.

    Kernels spin while they wait, so threads beyond the quota would use it up for nothing.
    """
    return int(max(1, min(os.process_cpu_count() or 1, cpu_quota())))


@cache
def cpu_quota(system: Path = Path("/")) -> float:
    """Return the least quota, in cores, of this process's control groups and their parents."""
    quota, root = math.inf, system / "sys/fs/cgroup"
    for line in _text(system / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        for folder in (own := PurePosixPath(group.lstrip("/")), *own.parents):
            words = _text(root / folder / "cpu.max").split()
            if "cpu" in controllers.split(","):  # the first version has a file for each number
                words = [
                    _text(root / "cpu" / folder / f"cpu.cfs_{n}_us") for n in ("quota", "period")
                ]
            if words and words[0].isdecimal():
                quota = min(quota, int(words[0]) / int(words[1]))
    return quota


def _text(path: Path) -> str:
    return path.read_text().strip() if os.access(path, os.R_OK) else ""
