"""Moving and placing the nodes of each band, against the frozen labels of the others."""

from typing import NamedTuple

import numpy as np
from distributed import Future

from graphspectral.blockmodel.placement import undrained
from graphspectral.blockmodel.propagation import Elsewhere, propagate
from graphspectral.core.arrays import Array
from graphspectral.core.numbering import renumber
from graphspectral.distributed.grid import Grid
from graphspectral.distributed.levels import Band, Masses, ShardedLevel
from graphspectral.multilevel.moves import TOLERANCE, improve
from graphspectral.multilevel.objectives import Objective
from graphspectral.scores.totals import part_totals

_N_TURNS = 3  # in each, a third of the nodes move, so that few neighbours move unseen
_MOST_SWEEPS = 20
_MOST_PLACINGS = 12
_LEAST_FALL = 0.003  # of the cut, for another placing


class Placed(NamedTuple):
    """A band's likeliest labels, with their chances."""

    likely: Array
    chances: Array


def grouped(
    grid: Grid, level: ShardedLevel, objective: Objective, rng: np.random.Generator
) -> tuple[Future, int]:
    """Return the groups that moves from single nodes lead to, and their number."""
    labels = grid.once(np.arange, 0, level.bounds[-1], 1, np.int32)
    for _ in range(_MOST_SWEEPS):
        earlier, seed = labels, int(rng.integers(2**62))
        for turn in range(_N_TURNS):
            moved = grid.each(_moved, level.bands, level.masses, labels, objective, seed, turn)
            labels = grid.once(np.concatenate, moved)
        if grid.once(_share_moved, earlier, labels).result() <= TOLERANCE:
            break
    groups = grid.once(lambda labels: renumber(labels)[0], labels)
    return groups, int(grid.once(np.max, groups).result()) + 1


def placed(
    grid: Grid, level: ShardedLevel, labels: Future, homes: Future, may_drain: bool
) -> tuple[Future, list[Future]]:
    """Propagate beliefs in each band, in rounds; return the labels, and each band's `Placed`.

    `homes` holds each label's component.
    """
    totals = [np.inf]
    while len(totals) <= _MOST_PLACINGS:
        cuts = grid.once(sum, grid.each(_cuts, level.bands, level.masses, labels))
        totals.append(grid.once(np.sum, cuts).result())
        beliefs = grid.each(
            _believed, level.bands, level.masses, labels, homes, cuts, level.n_edges
        )
        likeliest = grid.once(np.concatenate, grid.each(lambda own: own.likely[:, 0], beliefs))
        labels = likeliest if may_drain else grid.once(undrained, labels, likeliest)
        if totals[-1] >= (1 - _LEAST_FALL) * totals[-2]:
            break
    return labels, beliefs


def _moved(
    band: Band, masses: Masses, labels: Array, objective: Objective, seed: int, turn: int
) -> Array:
    rows, rng = band.rows, np.random.default_rng([seed, band.rows.start])
    turns = rng.integers(_N_TURNS, size=rows.stop - rows.start)
    order, moved = rows.start + np.flatnonzero(turns == turn).astype(np.int32), labels.copy()
    if len(order):
        improve(band.level(masses.volumes[0]), moved, objective, order, tolerance=1)
    # Another band may have opened a group with the same new label.
    return np.where(moved[rows] > labels.max(), labels[rows], moved[rows])


def _share_moved(earlier: Array, later: Array) -> float:
    return float(np.mean(earlier != later))


def _cuts(band: Band, masses: Masses, labels: Array) -> Array:
    return part_totals(band.csr(), masses.volumes[0], labels).cuts


def _believed(
    band: Band, masses: Masses, labels: Array, homes: Array, cuts: Array, n_edges: int
) -> Placed:
    is_free = np.zeros(len(labels), bool)
    is_free[band.rows] = True
    elsewhere = Elsewhere(cuts - _cuts(band, masses, labels), n_edges)
    found = propagate(band.csr(), masses.volumes[0], labels, homes[labels], is_free, elsewhere)
    return Placed(*(rows[band.rows].copy() for rows in found))
