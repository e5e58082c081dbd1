"""Writing a file so that it is either whole or untouched."""

import bz2
import gzip
import lzma
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
    is_device = path.exists() and not path.is_file()
    target = path if is_device else path.resolve()
    draft = target if is_device else target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with ExitStack() as stack:
            file = stack.enter_context(draft.open("wb" if is_device else "xb"))
            if not is_device and target.exists():
                shutil.copymode(target, draft)
            pack = PACKERS.get(path.suffix.lower())
            yield stack.enter_context(pack(file)) if pack else file
        if not is_device:
            os.replace(draft, target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    except UnicodeEncodeError as error:
        raise InputError(f"cannot write {path}: a name is not valid Unicode ({error})") from None
    finally:
        if not is_device:
            draft.unlink(missing_ok=True)
