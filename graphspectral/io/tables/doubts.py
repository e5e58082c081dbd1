"""Tables whose ends are clear, but whose rows could still mean another graph."""

import numpy as np

from graphspectral.core.arrays import Array, Nodes
from graphspectral.core.numbering import number_pairs
from graphspectral.io.tables.columns import name_two_kinds, names_its_ends
from graphspectral.io.tables.views import Table, TextTable
from graphspectral.io.values import all_integers
from graphspectral.runtime.errors import InputError, Option, brief

_SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
NO_VALUE = {"-", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "\\N"}
_TOTALS = {"total", "totals", "sum", "grand total"}
_FLAGS = {"0", "1", "true", "false"}


def check_one_kind(table: Table, ends: list[int], codes: Array, ids: Nodes) -> None:
    """Refuse ends that may be numbered separately, so that user 1 would merge with item 1.

    Separate numberings pair a number with itself about as often as chance does, and seldom answer
    an edge with its reverse. One numbering has no such loops, or is written both ways.
    """
    names = [table.names[end] for end in ends] if table.names else []
    if len(ends) > 2 or not len(codes) or not isinstance(ids[0], int):
        return
    n_loops = np.count_nonzero(codes[:, 0] == codes[:, 1])
    is_named_apart = bool(names) and name_two_kinds(*names)
    if not (is_named_apart or (n_loops and not names_its_ends(names))):
        return
    first, second = (np.bincount(side, minlength=len(ids)) for side in codes.T)
    by_chance = first @ second / len(codes)
    if not by_chance or (not n_loops and by_chance > 5):
        return
    if not is_named_apart and not (
        n_loops < 3 * by_chance + 3 and _count_apart(ids, first, second)
    ):
        return
    pairs = number_pairs(codes.T.ravel(), codes.T[::-1].ravel())[0]
    if np.isin(pairs[: len(codes)], pairs[len(codes) :], kind="table").mean() < 0.9:
        which = " and ".join(map(brief, names)) or "the two ends"
        raise InputError(
            f"{which} share numbers, but may be two kinds of node; pass ",
            Option("two_mode", True),
            " to keep them apart, or ",
            Option("two_mode", False),
            " if a number means the same node in both",
        )


def _count_apart(ids: Nodes, *sides: Array) -> bool:
    """Tell whether each side uses nearly every number from 0 or 1 on, up to a limit of its own."""
    if set(map(type, ids)) != {int} or len(ids) < 50:
        return False
    used = [np.array(ids)[side > 0] for side in sides]
    low, high = sorted(map(len, used))
    return low < 0.8 * high and all(0 <= u.min() <= 1 and len(u) > 0.9 * u.max() for u in used)


def check_not_all_pairs(table: Table, others: list[int], codes: Array) -> None:
    """Refuse to join every pair where an unused column may say which ones are tied."""
    n_sources, n_targets = (np.count_nonzero(np.bincount(side)) for side in codes.T)
    n_nodes = int(codes.max(initial=0)) + 1
    is_two_sided = n_sources + n_targets == n_nodes and min(n_sources, n_targets) > 1
    n_pairs = n_sources * n_targets if is_two_sided else n_nodes * (n_nodes - 1) // 2
    if n_nodes < 4 or len(codes) < 0.9 * n_pairs:
        return
    for column in others:
        values = {str(value).lower().removesuffix(".0") for value in table.factorize([column])[1]}
        is_measure = table.is_numeric(column) or values <= _FLAGS
        if (
            is_measure
            and len(values) > 1
            and len(number_pairs(*np.sort(codes).T)[1]) >= 0.9 * n_pairs
        ):
            title = table.names[column] if table.names else column
            raise InputError(
                f"nearly every pair has a row, so without weights all would be joined; if "
                f"{brief(title)} says which are tied, pass ",
                Option("weight", title),
            )


def check_no_error_cells(table: Table, codes: Array, ids: Nodes) -> None:
    """Refuse a spreadsheet's failed look-ups, which would all become one hub."""
    if failed := next(iter(_SPREADSHEET_ERRORS.intersection(ids)), None):
        row = int(np.argmax((codes == ids.index(failed)).any(axis=1)))
        raise InputError(f"{table.place(row)} has the error {failed} for a node; mend or remove it")


def check_no_gap_markers(table: Table, codes: Array, words: list[str]) -> None:
    """Among numbered nodes, NA marks a gap. As a node it would join all rows that have one."""
    markers = NO_VALUE.intersection(words)
    if markers and len(words) > 3 and all_integers([w for w in words if w not in markers]):
        code = min(map(words.index, markers))
        raise InputError(
            f"{table.place(int(np.argmax((codes == code).any(axis=1))))} has {words[code]!r} where "
            "other rows have a node's number; remove such rows, or if it is a node, pass ",
            Option("node_type", "str", "node_type=str"),
        )


def check_no_total(table: Table, ends: list[int]) -> None:
    """Refuse a last row of sums, whose ends would be the sums of the nodes' numbers."""
    if 0 in ends or not isinstance(table, TextTable) or not len(table):
        return
    if table.cells.row(len(table) - 1)[0].lower().rstrip(":") not in _TOTALS:
        return
    codes = table.factorize([0])[0]
    if all(map(table.is_numeric, ends)) and np.sum(codes == codes[-1, 0]) == 1:
        raise InputError(f"{table.place(len(table) - 1)} is a row of totals; remove it")
