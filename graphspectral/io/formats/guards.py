"""Checks around other libraries' readers, which trust a file's sizes and fail in many ways."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from graphspectral.io.streams import Stream
from graphspectral.runtime.errors import InputError

MOST_DEPTH = 1000
_MOST_UNMENTIONED_NODES = 5_000_000
_LEAST_SUSPECT_BYTES = 2**27


@contextmanager
def reading(format: str) -> Iterator[None]:
    """Libraries report a damaged file with errors of every type."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        why = re.sub(r"^Error at \S+: ", "", str(error)) or type(error).__name__
        raise InputError(f"this is not valid {format}: {why}") from None


def check_declared(n_nodes: int, n_bytes: int) -> None:
    """Refuse a count that would take memory out of all proportion to the file."""
    if n_nodes > n_bytes + _MOST_UNMENTIONED_NODES:
        raise InputError(f"the file declares {n_nodes:,} nodes, far more than it can hold")


def unpacked_size(stream: Stream, most_expansion: int) -> int:
    """Return the size of a zip archive's content, and refuse one that is packed too well."""
    members = zipfile.ZipFile(stream.file).infolist()
    stream.file.seek(0)
    size = sum(member.file_size for member in members)
    if size > max(_LEAST_SUSPECT_BYTES, most_expansion * sum(m.compress_size for m in members)):
        raise InputError(f"the file unpacks to over {most_expansion} times its size, the limit")
    return size
