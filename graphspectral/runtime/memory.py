"""Refusing work that cannot fit in memory, before it starts."""

import math
import os
from functools import cache
from pathlib import Path

from graphspectral.runtime.errors import InputError


@cache
def memory_size() -> float:
    """Return the bytes of memory in the machine or container; infinite where unknown."""
    if not hasattr(os, "sysconf"):
        return math.inf
    size = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    container = Path("/sys/fs/cgroup/memory.max")
    limit = container.read_text().strip() if os.access(container, os.R_OK) else ""
    return min(size, int(limit)) if limit.isdecimal() else size


def check_fits(n_bytes: float, what: str, advice: str) -> None:
    """Refuse a request that needs more memory than there is."""
    if n_bytes > memory_size():
        raise InputError(
            f"{what} would need about {n_bytes / 1e9:,.0f} GB of memory, and there are "
            f"{memory_size() / 1e9:,.0f} GB; {advice}"
        )
