"""Matrices that SciPy reads: Matrix Market, npz and MATLAB files."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphspectral.core.graph import Graph
from graphspectral.io.formats.guards import check_declared, reading, unpacked_size
from graphspectral.io.matrices import from_matrix
from graphspectral.io.options import Options
from graphspectral.io.streams import Stream, read_text
from graphspectral.io.tables.dialect import leading_comments
from graphspectral.io.values import distinct_nodes
from graphspectral.runtime.errors import InputError, Option, brief, listing


def _retyped(graph: Graph, options: Options) -> Graph:
    if options.node_type is None:
        return graph
    return replace(graph, nodes=distinct_nodes(list(graph.nodes), options.node_type))


def read_matrix_market(stream: Stream, options: Options) -> Graph:
    """Read Matrix Market through SciPy. Nodes are numbered from 1, as in the file."""
    from scipy.io import mminfo, mmread

    # Some collections write the banner with one percent sign.
    text = re.sub(r"(?i)\A\s*%+ ?MatrixMarket", "%%MatrixMarket", read_text(stream))
    content = _plain_numbers(text).encode() + b"\n"
    with reading("Matrix Market"):
        n_rows, n_columns, n_entries, *_ = mminfo(io.BytesIO(content))
        check_declared(max(n_rows, n_columns), len(content))
        if n_entries > len(content):
            raise InputError(f"the file declares {n_entries:,} entries, more than it can hold")
        matrix = mmread(io.BytesIO(content), spmatrix=False)
    return _retyped(
        from_matrix(matrix, options, None if options.two_mode else range(1, n_rows + 1), 1), options
    )


def _plain_numbers(text: str) -> str:
    """SciPy ends a number quietly at the first character that it does not expect."""
    top = leading_comments(text)
    banner, body = text[: len(top)], text[len(top) :]
    if (
        odd := re.search(r"(?m)^.*?\d[^\s\d.eEdD+\-].*", body)
        if re.search(r"[^\s\d.eE+\-]", body)
        else None
    ):
        raise InputError(f"this is not valid Matrix Market: {brief(odd[0])} has no plain numbers")
    if re.search(r"[.eEdD]", body):
        banner = re.sub(r"(?i)\binteger\b", "real", banner, count=1)
    return banner + body.replace("D", "e").replace("d", "e")


def read_npz(stream: Stream, options: Options) -> Graph:
    """Read a matrix that `scipy.sparse.save_npz` wrote. Nothing is unpickled."""
    with reading("SciPy npz"):
        n_bytes = unpacked_size(stream, most_expansion=1100)  # constant weights pack that well
        if "header" in np.load(stream.file):
            raise InputError("this is a stored result; open it with gs.load")
        stream.file.seek(0)
        matrix = sp.load_npz(stream.file)
        check_declared(max(matrix.shape), n_bytes)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
    return _retyped(from_matrix(matrix, options), options)


def read_matlab(stream: Stream, options: Options) -> Graph:
    """Read a MATLAB file's one square matrix, or its one sparse one. Nodes are numbered from 1."""
    from scipy.io import loadmat

    if stream.head.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB 7.3 files are not read; save it with the option -v7")
    with reading("MATLAB"):
        found = dict(_variables(loadmat(stream.file, simplify_cells=True)))
        squares = {
            name: m for name, m in found.items() if m.shape[0] == m.shape[1] or options.two_mode
        }
        sparse = {name: m for name, m in squares.items() if sp.issparse(m)}
        if isinstance(options.weight, str) and options.weight in found:
            sparse, options = {options.weight: found[options.weight]}, replace(options, weight=...)
        if len(chosen := sparse or squares) != 1:
            raise InputError(
                f"the file must hold one square matrix, and it has {listing(chosen) or 'none'}; ",
                Option("weight"),
                " names the one to read",
            )
        (matrix,) = chosen.values()
        check_declared(max(matrix.shape), 100 * stream.file.seek(0, io.SEEK_END))
        if sp.issparse(matrix):
            matrix.check_format(full_check=True)
    nodes = None if options.two_mode else range(1, matrix.shape[0] + 1)
    return _retyped(from_matrix(matrix, options, nodes, 1), options)


def _variables(content: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the matrices of numbers, also from structs such as SuiteSparse's Problem.A."""
    for name, value in content.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{inner}", matrix) for inner, matrix in _variables(value))
        elif getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biuf":
            yield name, value
