"""Writing node vectors for NumPy and for word2vec's readers."""

import re
from typing import IO

import numpy as np

from graphspectral.export.tables import Table, is_numeric
from graphspectral.runtime.errors import InputError, brief


def write_npz(table: Table, file: IO[bytes]) -> None:
    """Write the arrays `nodes`, `columns` and `vectors`, none of which needs pickle."""
    names = next(iter(table.values()))
    nodes = np.array(names if is_numeric(names) else [])
    if nodes.dtype.kind != "i":
        nodes = np.array(list(map(str, names)))
    np.savez(file, nodes=nodes, columns=np.array(list(table)[1:]), vectors=_numbers(table))


def write_word2vec(table: Table, file: IO[bytes]) -> None:
    """Write a line with the shape, then a line a node: its name and numbers, between spaces."""
    vectors, names = _numbers(table), list(map(str, next(iter(table.values()))))
    for name in names:
        if not name or re.search(r"\s", name):
            raise InputError(f"word2vec text cannot hold the name {brief(name)}; use .npz or .csv")
    file.write(f"{len(vectors)} {vectors.shape[1]}\n".encode())
    line = "%s" + (" %.9g" if vectors.dtype == np.float32 else " %r") * vectors.shape[1] + "\n"
    for name, row in zip(names, vectors, strict=True):
        file.write((line % (name, *row.tolist())).encode())


def _numbers(table: Table) -> np.ndarray:
    vectors = np.column_stack(list(table.values())[1:])
    if vectors.dtype.kind not in "iuf":
        raise InputError("this format holds only numbers for each node; use .csv")
    return vectors
