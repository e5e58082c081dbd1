"""Writing node vectors for NumPy and for word2vec's readers."""

import re
from typing import IO

import numpy as np
import pandas as pd

from graphspectral.core.errors import InputError, brief


def write_npz(table: pd.DataFrame, file: IO[bytes]) -> None:
    """Write the arrays `nodes`, `columns` and `vectors`, none of which needs pickle."""
    names = table.iloc[:, 0].infer_objects()
    nodes = names.to_numpy() if names.dtype.kind in "iu" else np.array(list(map(str, names)))
    np.savez(file, nodes=nodes, columns=np.array(list(table)[1:]), vectors=_numbers(table))


def write_word2vec(table: pd.DataFrame, file: IO[bytes]) -> None:
    """Write a line with the shape, then a line a node: its name and numbers, between spaces."""
    vectors, names = _numbers(table), list(map(str, table.iloc[:, 0]))
    for name in names:
        if not name or re.search(r"\s", name):
            raise InputError(f"word2vec text cannot hold the name {brief(name)}; use .npz or .csv")
    file.write(f"{len(vectors)} {vectors.shape[1]}\n".encode())
    line = "%s" + (" %.9g" if vectors.dtype == np.float32 else " %r") * vectors.shape[1] + "\n"
    for name, row in zip(names, vectors, strict=True):
        file.write((line % (name, *row.tolist())).encode())


def _numbers(table: pd.DataFrame) -> np.ndarray:
    vectors = table.iloc[:, 1:].to_numpy()
    if vectors.dtype.kind not in "iuf":
        raise InputError("this format holds only numbers for each node; use .csv")
    return vectors
