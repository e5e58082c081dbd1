"""The levels of one cycle, end to end in a few arrays, since kernels cannot allocate."""

from typing import NamedTuple

import numpy as np

from graphspectral.core.arrays import Array, Csr, as_csr
from graphspectral.multilevel.coarsening import Draft, new_draft
from graphspectral.multilevel.levels import Level
from graphspectral.runtime.kernels import subroutine

_FIRST_ROOM, _LEAST_ROOM, _FIRST_DEPTHS = 4, 256, 32


class Stack(NamedTuple):
    """A level, the coarser ones so far, and three columns for the nodes of all."""

    finest: Level
    coarser: Level
    """A read-only view of the draft."""
    draft: Draft
    starts: Array
    """For each depth, its first row in the columns and its first entry in the draft."""
    labels: Array
    boundaries: Array
    groups: Array
    """Each node's number on the next level."""
    order: Array


def new_stack(level: Level, labels: Array, boundaries: Array | None) -> Stack:
    """Return the stack of one level."""
    size = level.size
    room = _FIRST_ROOM * size + _LEAST_ROOM, _FIRST_ROOM * level.n_entries, _FIRST_DEPTHS
    stack = _empty(level, *room)
    stack.starts[1, 0] = size + 1
    stack.labels[:size], stack.boundaries[:size] = labels, 0 if boundaries is None else boundaries
    return stack


def grown(stack: Stack) -> Stack:
    """Return a copy with twice the room."""
    room = len(stack.labels), len(stack.draft.indices), len(stack.starts)
    larger = _empty(stack.finest, *(2 * size for size in room))
    n_entries = stack.starts[:, 1].max()  # copying the rest would take its pages
    draft = stack.draft._replace(
        indices=stack.draft.indices[:n_entries], weights=stack.draft.weights[:n_entries]
    )
    for old, new in zip((*draft, *stack[3:]), (*larger.draft, *larger[3:]), strict=True):
        new[: len(old)] = old
    return larger


def _empty(level: Level, n_rows: int, n_entries: int, n_depths: int) -> Stack:
    draft, starts = new_draft(n_rows, n_entries), np.zeros((n_depths, 2), np.int64)
    coarser = Level(as_csr(draft.indptr, draft.indices.view(np.int32), draft.weights), *draft[3:])
    labels, boundaries, groups = np.empty((3, n_rows), np.int32)
    return Stack(
        level, coarser, draft, starts, labels, boundaries, groups, np.empty(level.size, np.int32)
    )


@subroutine
def has_room(stack: Stack, depth: int) -> bool:
    """Tell whether another level as large as this one would fit."""
    level = level_at(stack, depth)
    n_rows, n_entries = stack.starts[depth + 1, 0], stack.starts[depth + 1, 1]
    fits = n_entries + len(level.graph.indices) <= len(stack.draft.indices)
    return (
        fits and n_rows + len(level.volumes) < len(stack.labels) and depth + 3 < len(stack.starts)
    )


@subroutine
def level_at(stack: Stack, depth: int) -> Level:
    """Return a level; the finest has depth 0."""
    if not depth:
        return stack.finest
    (indptr, indices, weights, _), volumes, degrees = stack.coarser
    row, end = stack.starts[depth, 0], stack.starts[depth + 1, 0]
    entry, last = stack.starts[depth, 1], stack.starts[depth + 1, 1]
    graph = Csr(indptr[row:end], indices[entry:last], weights[entry:last], depth < 0)
    return Level(graph, volumes[row : end - 1], degrees[row : end - 1])


@subroutine
def columns_at(stack: Stack, depth: int) -> tuple[Array, Array, Array]:
    """Return a level's labels, boundaries and groups."""
    row, end = stack.starts[depth, 0], stack.starts[depth + 1, 0] - 1
    return stack.labels[row:end], stack.boundaries[row:end], stack.groups[row:end]


@subroutine
def draft_at(stack: Stack, depth: int, n_nodes: int) -> Draft:
    """Take the rows for a new level. Whoever writes it must note where its entries end."""
    (indptr, indices, weights, volumes, degrees), starts = stack.draft, stack.starts
    row, entry, end = starts[depth, 0], starts[depth, 1], starts[depth, 0] + n_nodes
    starts[depth + 1, 0] = end + 1
    return Draft(indptr[row:], indices[entry:], weights[entry:], volumes[row:end], degrees[row:end])
