"""Writing a file so that it is either whole or untouched."""

import bz2
import gzip
import lzma
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from graphspectral.runtime.errors import InputError

PACKERS: dict[str, Any] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": lambda file: bz2.open(file, "wb"),  # noqa: SIM115
    ".xz": lambda file: lzma.open(file, "wb"),  # noqa: SIM115
}


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file, compressed if the extension says so, that replaces `path` once it is done."""
    try:
        with _opened(path) as file:
            if (pack := PACKERS.get(path.suffix.lower())) is None:
                yield file
            else:
                with tempfile.TemporaryFile() as plain:  # archives seek, which a packer cannot
                    yield plain
                    plain.seek(0)
                    with pack(file) as packed:
                        shutil.copyfileobj(plain, packed)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    except UnicodeEncodeError as error:
        raise InputError(f"cannot write {path}: a name is not valid Unicode ({error})") from None


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    descriptor = _descriptor(path)
    if descriptor is not None or (path.exists() and not path.is_file()):
        with open(path if descriptor is None else os.dup(descriptor), "wb") as file:
            yield file
        return
    target = path.resolve()
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise InputError(f"cannot write {path}: it is read-only")
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _descriptor(path: Path) -> int | None:
    """Return the number of the open stream that a path such as /dev/stdout stands for.

    It may lead to a file that the shell has opened to append to, which must not be replaced.
    """
    for _ in range(8):
        if match := re.fullmatch(r"/(?:dev|proc/\w+)/fd/(\d+)", os.path.abspath(path)):
            return int(match[1])
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None
