"""Opening what the user named, unpacking it, and turning it into text."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import IO, Any, NamedTuple

from graphspectral.runtime.errors import InputError, Option, brief, listing

MOST_LINE_BYTES = 2**24
_LINE_END = re.compile(rb"[\r\n]")
_PACKED = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")


class Stream(NamedTuple):
    """An open, unpacked file."""

    file: IO[bytes]
    suffix: str
    """The extension under any compression, in lower case and without its dot."""
    head: bytes
    encoding: str | None


@contextmanager
def opened(source: Any, encoding: str | None = None, name: Any = None) -> Iterator[Stream]:
    """Open a path, "-" or an open file. Any failure in the block is an `InputError` naming it."""
    is_path = isinstance(source, str | os.PathLike)
    if not is_path and not callable(getattr(source, "read", None)):
        raise InputError(f"{brief(source)} is no path or open file; as_graph takes other sources")
    name = name or (os.fsdecode(source) if is_path else getattr(source, "name", None))
    name = name if isinstance(name, str) else "the input"
    try:
        with ExitStack() as stack:
            file: Any
            if is_path and source != "-":
                file = stack.enter_context(open(os.path.expanduser(source), "rb"))
            else:
                file = sys.stdin.buffer if is_path else source
            if not is_path or not file.seekable():
                content = file.read()
                if isinstance(content, str):
                    content, encoding = content.encode(), "utf-8"
                file = io.BytesIO(content)
            file, inner = _unpacked(file, name, stack)
            suffixes = [s for s in PurePath(inner.lower()).suffixes if s not in _PACKED_SUFFIXES]
            yield Stream(file, "".join(suffixes[-1:])[1:], _peek(file), encoding)
    except InputError as error:
        raise InputError(f"{'standard input' if name == '-' else name}: ", *error.args) from None
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"{name}: the compressed data is damaged or cut short ({error})") from None
    except UnicodeError as error:
        raise InputError(f"{name}: {error}") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error


def _peek(file: IO[bytes]) -> bytes:
    head = file.read(4096)
    file.seek(0)
    return head


def _unpacked(file: Any, name: str, stack: ExitStack) -> tuple[IO[bytes], str]:
    head = _peek(file)
    for magic, unpack in _PACKED.items():
        if re.match(magic, head):
            inner = stack.enter_context(unpack(file))  # type: ignore[operator]
            # Archives are read from their end, which a packed stream cannot seek to.
            is_archive = _peek(inner).startswith((b"PK\x03\x04", b"PAR1"))
            return io.BytesIO(inner.read()) if is_archive else inner, name
    if not head.startswith(b"PK\x03\x04"):
        return file, name
    archive = stack.enter_context(zipfile.ZipFile(file))
    members = [m for m in archive.namelist() if not re.search(r"/$|^__MACOSX|\.DS_Store$", m)]
    is_project = name.lower().endswith((".ods", ".gephi", ".cys"))  # refused by name, later
    if is_project:
        return io.BytesIO(), name
    if "[Content_Types].xml" in members or all(m.endswith(".npy") for m in members):  # xlsx, npz
        file.seek(0)
        return file, name
    data = [m for m in members if not PurePath(m).name.lower().startswith(("readme", "licen"))]
    if len(data) != 1:
        raise InputError(f"the archive must hold one graph file, but it has {listing(members)}")
    try:
        return stack.enter_context(archive.open(data[0])), data[0]
    except RuntimeError as error:  # a password, or a compression that zipfile lacks
        raise InputError(str(error)) from None


def read_text(stream: Stream, most_line_bytes: float = MOST_LINE_BYTES) -> str:
    """Return the whole file as text, with accents composed."""
    content, line_start = bytearray(), 0
    while piece := stream.file.read(MOST_LINE_BYTES // 4):
        first = _LINE_END.search(piece)
        if len(content) + (first.start() if first else len(piece)) - line_start > most_line_bytes:
            raise InputError(f"a line is longer than the limit of {MOST_LINE_BYTES >> 20} MiB")
        if first:
            line_start = len(content) + max(piece.rfind(b"\n"), piece.rfind(b"\r")) + 1
        content += piece
    encoding = stream.encoding or "utf-8"
    advice = "name the file's encoding with ", Option("encoding"), ", such as 'cp1252' or 'utf-16'"
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not {encoding} text; ", *advice) from None
    except LookupError:
        raise InputError(
            Option("encoding", encoding), " is not an encoding that Python knows"
        ) from None
    if "\0" in text:
        raise InputError(f"the file holds NUL bytes, so it is not {encoding} text; ", *advice)
    return unicodedata.normalize("NFC", text)
