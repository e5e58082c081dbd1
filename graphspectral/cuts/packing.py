"""Partitions whose parts have nearly equal volumes."""

import heapq

import numpy as np

from graphspectral.core.arrays import Array
from graphspectral.multilevel.levels import Level

_MOST_WORK = 1_000_000


def pack_evenly(volumes: Array, sizes: Array, k: int) -> Array:
    """Put each item, heaviest first, into the lightest of k bins; in a tie, the emptiest."""
    bins = [(0.0, 0, label) for label in range(k)]
    labels = np.empty(len(volumes), np.int32)
    for item in np.lexsort((-sizes, -volumes)).tolist():
        volume, size, labels[item] = bins[0]
        heapq.heapreplace(bins, (volume + volumes[item], size + sizes[item], labels[item]))
    return labels


def pack_within(volumes: Array, labels: Array, k: int, imbalance: float) -> Array | None:
    """Search all packings for one within the limits, heaviest item first and its own bin first.

    Return None if there is none, or if a bounded number of steps finds none.
    """
    mean, order = volumes.sum() / k, np.argsort(-volumes, kind="stable")
    least, most = (mean * (1 + sign * (imbalance + 1e-12)) for sign in (-1, 1))
    items, left = volumes[order].tolist(), np.cumsum(volumes[order[::-1]])[::-1].tolist()
    waiting: list[tuple[tuple[int, ...], tuple[float, ...]]] = [((), (0.0,) * k)]
    seen: set[tuple[float, ...]] = set()
    while waiting and len(seen) * (k + len(items)) < _MOST_WORK:
        bins, loads = waiting.pop()
        missing, state = sum(max(least - load, 0) for load in loads), (len(bins), *sorted(loads))
        if len(bins) == len(items) and not missing:
            return np.array(bins, np.int32)[np.argsort(order)]
        if len(bins) == len(items) or missing > left[len(bins)] or state in seen:
            continue
        seen.add(state)
        item, own = items[len(bins)], labels[order[len(bins)]]
        for label in sorted(range(k), key=lambda label: (label == own, -loads[label])):
            if loads[label] + item <= most:
                waiting.append(
                    ((*bins, label), (*loads[:label], loads[label] + item, *loads[label + 1 :]))
                )
    return None


def is_within(volumes: Array, imbalance: float) -> bool:
    """Tell whether every volume is within that share of the mean."""
    return bool(abs(volumes - volumes.mean()).max() <= (imbalance + 1e-12) * volumes.mean())


def force_balance(level: Level, labels: Array, k: int, imbalance: float) -> bool:
    """Mend, in place, what moves along borders could not; tell whether that worked.

    Each step hands the cheapest node that fits from the heaviest part to the lightest, or swaps
    two nodes where none fits.
    """
    indptr, indices, weights, _ = level.graph
    rows = np.repeat(np.arange(level.size), np.diff(indptr))
    for _ in range(20 * k + 100):
        volumes = np.bincount(labels, level.volumes, k)
        if is_within(volumes, imbalance):
            return True
        heavy, light = volumes.argmax(), volumes.argmin()
        difference = volumes[heavy] - volumes[light]
        pull = (labels[indices] == light).astype(float) - (labels[indices] == heavy)
        gains = np.bincount(rows, weights * pull, level.size) / level.volumes
        fitting = np.flatnonzero((labels == heavy) & (level.volumes < difference))
        if len(fitting):
            ranked = fitting[np.argsort(-gains[fitting], kind="stable")]
            wanted = max(volumes[heavy] - volumes.mean(), volumes.mean() - volumes[light])
            wanted = min(wanted - imbalance * volumes.mean(), difference / 2)
            count = np.searchsorted(np.cumsum(level.volumes[ranked]), wanted)
            labels[ranked[: max(1, count)]] = light
            continue
        givers, takers = np.flatnonzero(labels == heavy), np.flatnonzero(labels == light)
        giver = givers[level.volumes[givers].argmin()]
        misses = abs(level.volumes[giver] - level.volumes[takers] - difference / 2)
        if misses.min() >= difference / 2:
            return False
        labels[giver], labels[takers[misses.argmin()]] = light, heavy
    return False
