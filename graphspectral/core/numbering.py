"""Numbering and grouping by label or key, in linear time."""

import numpy as np
import scipy.sparse as sp

from graphspectral.core.arrays import Array
from graphspectral.runtime.kernels import fetch_early, kernel, scramble, subroutine

_KEYS_AHEAD = 16


def renumber(labels: Array) -> tuple[Array, int]:
    """Return small labels without gaps, in the same order, and how many there are."""
    labels = labels.astype(np.int32)
    return labels, _close_gaps(labels, np.empty(labels.max() + 1, np.int32))


@kernel
def _close_gaps(labels: Array, numbers: Array) -> int:
    return close_gaps(labels, numbers)


@subroutine
def close_gaps(labels: Array, numbers: Array) -> int:
    """Do that in place. `numbers` is scratch space, with an entry for each label."""
    for label in range(len(numbers)):
        numbers[label] = 0
    for label in labels:
        numbers[np.uint32(label)] = 1
    count = 0
    for label, is_used in enumerate(numbers):
        numbers[label], count = count, count + is_used
    for row, label in enumerate(labels):
        labels[row] = numbers[np.uint32(label)]
    return count


def number_pairs(first: Array, second: Array) -> tuple[Array, Array]:
    """Number pairs of integers from 0 to 2³¹; also return where each first appears."""
    keys = (first.astype(np.int64) << 32) + second + 1
    return number_keys(keys.view(np.uint64))


def overlaps(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """Return the pairs of labels that share nodes, and how many, the most first.

    Nodes with -1 in the first labelling are left out.
    """
    rows = np.flatnonzero(first >= 0)
    cells, firsts = number_pairs(first[rows], second[rows])
    order = np.argsort(-(counts := np.bincount(cells)), kind="stable")
    return first[rows[firsts[order]]], second[rows[firsts[order]]], counts[order]


def number_keys(keys: Array) -> tuple[Array, Array]:
    """Number 64-bit keys by first appearance, with -1 for 0; also return those places.

    `pandas.factorize` waits for memory at each look-up, and takes five times as long.
    """
    codes, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
    done = count = 0
    n_slots = 1024
    while done < len(keys):
        table = np.zeros(2 * n_slots, np.uint64)
        if count:
            unwanted = np.empty(count, np.int32), np.empty(count, np.int64)
            _number(keys[firsts[:count]], 0, 0, table, *unwanted)
        done, count = _number(keys, done, count, table, codes, firsts)
        n_slots *= 4
    return codes, firsts[:count].copy()


@kernel
def _number(
    keys: Array, start: int, count: int, table: Array, codes: Array, firsts: Array
) -> tuple[int, int]:
    """Go on until the table, of keys beside their codes, is half full; return place and count."""
    mask = np.uint64(len(table) - 2)
    for i in range(start, len(keys)):
        if 4 * count > len(table):
            return i, count
        fetch_early(table, scramble(keys[min(i + _KEYS_AHEAD, len(keys) - 1)]) & mask)
        key, slot = keys[i], np.int64(scramble(keys[i]) & mask)
        while table[slot] != key and table[slot] != 0:
            slot = (slot + 2) & np.int64(mask)
        if table[slot] != key and key != 0:
            table[slot], table[slot + 1], firsts[count] = key, count, i
            count += 1
        codes[i] = np.int64(table[slot + 1]) if key != 0 else -1
    return len(keys), count


def indicator(labels: Array, n_labels: int) -> sp.csr_array:
    """Return the matrix with a 1 in each row, in the column of its label."""
    size = len(labels)
    return sp.csr_array((np.ones(size), labels, np.arange(size + 1)), (size, n_labels))


def members_by_label(labels: Array, n_labels: int) -> tuple[Array, Array]:
    """Return `members, bounds`, where members[bounds[i]:bounds[i + 1]] have label i."""
    members, bounds = np.empty(len(labels), np.int32), np.empty(n_labels + 2, np.int64)
    _counting_sort(labels.astype(np.int32, copy=not labels.flags.writeable), members, bounds)
    return members, bounds[:-1]


def rows_by_label(labels: Array, n_labels: int) -> list[Array]:
    """Return the rows that have each label."""
    members, bounds = members_by_label(labels, n_labels)
    return np.split(members, bounds[1:-1])


@kernel
def _counting_sort(labels: Array, members: Array, bounds: Array) -> None:
    sort_by_label(labels, members, bounds)


@subroutine
def sort_by_label(labels: Array, members: Array, bounds: Array) -> None:
    """Fill in those two. `bounds` has two entries more than there are labels."""
    for i in range(len(bounds)):
        bounds[i] = 0
    for label in labels:
        bounds[np.uint32(label + 2)] += 1
    for i in range(2, len(bounds)):
        bounds[i] += bounds[i - 1]
    for row, label in enumerate(labels):
        members[np.uint64(bounds[np.uint32(label + 1)])] = row
        bounds[np.uint32(label + 1)] += 1


def numbered_by_size(
    labels: Array, is_stray: Array | None = None, weights: Array | None = None
) -> Array:
    """Number the parts: communities before strays, then larger first, then by first node."""
    sizes = np.bincount(labels, weights)
    firsts, strays = np.zeros(len(sizes), np.int64), np.zeros(len(sizes), bool)
    firsts[labels[::-1]] = np.arange(len(labels) - 1, -1, -1)
    if is_stray is not None:
        strays[labels[is_stray]] = True
    numbers = np.empty(len(sizes), np.int64)
    numbers[np.lexsort((firsts, -sizes, strays, sizes == 0))] = np.arange(len(sizes))
    return numbers[labels]
