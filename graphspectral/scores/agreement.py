"""How far two labellings agree, beyond chance.

scikit-learn's scores take time for each pair of parts, which is hours for 100,000 of them. Here
that goes with the pairs of distinct sizes, of which there are at most twice as many as nodes.
"""

import math

import numpy as np
from scipy.special import entr

from graphspectral.core.arrays import Array
from graphspectral.core.numbering import number_pairs
from graphspectral.runtime.kernels import kernel, subroutine

_NEGLIGIBLE = 1e-18


def agreement(first: Array, second: Array) -> tuple[float, float]:
    """Return the adjusted mutual information, and the adjusted Rand index."""
    rows, columns, cells = map(_sizes, (first, second, number_pairs(first, second)[0]))
    if len(rows) == len(columns) == len(cells):
        return 1.0, 1.0
    return _mutual_information(rows, columns, cells), _rand_index(rows, columns, cells)


def _sizes(labels: Array) -> Array:
    counts = np.bincount(labels)
    return counts[counts > 0]


def _mutual_information(rows: Array, columns: Array, cells: Array) -> float:
    """Return (MI − E[MI]) / (mean entropy − E[MI]), after Vinh, Epps and Bailey (2010)."""
    n_nodes = int(rows.sum())
    first, second, joint = (entr(sizes / n_nodes).sum() for sizes in (rows, columns, cells))
    tallies = *np.unique(rows, return_counts=True), *np.unique(columns, return_counts=True)
    by_chance = _expected_information(*tallies, n_nodes)
    return float((first + second - joint - by_chance) / ((first + second) / 2 - by_chance))


def _rand_index(rows: Array, columns: Array, cells: Array) -> float:
    """Count the pairs of nodes that are together, after Hubert and Arabie (1985)."""
    first, second, both = (int(sizes @ (sizes - 1)) // 2 for sizes in (rows, columns, cells))
    n_pairs = math.comb(int(rows.sum()), 2)
    return 2 * (both * n_pairs - first * second) / ((first + second) * n_pairs - 2 * first * second)


@kernel
def _expected_information(
    row_sizes: Array, n_rows: Array, column_sizes: Array, n_columns: Array, n_nodes: int
) -> float:
    total = 0.0
    for i, a in enumerate(row_sizes):
        for j, b in enumerate(column_sizes):
            total += n_rows[i] * n_columns[j] * _expected_in_cell(a, b, n_nodes)
    return total


@subroutine
def _expected_in_cell(a: int, b: int, n: int) -> float:
    """Average over the hypergeometric law of the overlap, outwards from its likeliest value."""
    mode, rest = (a + 1) * (b + 1) // (n + 2), n - a - b
    information = mass = 0.0
    for step in (1, -1):
        shared, odds = mode, 1.0
        while odds > _NEGLIGIBLE:
            if step == 1 or shared != mode:
                mass += odds
                information += odds * shared / n * math.log(max(shared, 1) * n / (a * b))
            if step == 1:
                odds *= (a - shared) * (b - shared) / ((shared + 1) * (rest + shared + 1))
            else:
                odds *= shared * (rest + shared) / ((a - shared + 1) * (b - shared + 1))
            shared += step
    return information / mass
