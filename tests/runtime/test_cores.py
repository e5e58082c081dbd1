"""CPU quotas, in the files that Linux keeps for control groups."""

import math

import pytest

from graphspectral.runtime import cores, threads


@pytest.mark.parametrize(
    ("groups", "files", "quota"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 1.5),
        ("0::/", {"cpu.max": "max 100000"}, math.inf),
        ("0::/a/b", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "max 100000"}, 2),
        (
            "3:cpu,cpuacct:/docker/1",
            {"cpu/cpu.cfs_quota_us": 50, "cpu/cpu.cfs_period_us": 100},
            0.5,
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100}, math.inf),
    ],
)
def test_quotas_are_read(groups, files, quota, tmp_path):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert cores.cpu_quota(tmp_path) == quota


@pytest.mark.parametrize("quota", [0.5, 1.5])
def test_threads_keep_within_the_quota(quota, monkeypatch):
    monkeypatch.setattr(cores, "cpu_quota", lambda: quota)
    assert threads.n_threads() == 1
