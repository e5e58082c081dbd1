"""Finding the files that hold the parts of an edge table."""

import os
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from fsspec.core import OpenFile, url_to_fs

from graphspectral.io.options import Options
from graphspectral.io.tables.columns import WEIGHT_NAMES, named_ends
from graphspectral.io.values import typed_word
from graphspectral.runtime.errors import InputError


def part_files(paths: Any) -> list[OpenFile]:
    """Return each file once, in the order of the paths. Every path must lead to one."""
    files: dict[tuple[Any, str], OpenFile] = {}
    for path in paths if isinstance(paths, list | tuple) else [paths]:
        system, pattern = url_to_fs(os.fspath(path))
        is_literal = system.exists(pattern)
        roots = [pattern] if is_literal else filter(_is_shown, sorted(system.glob(pattern)))
        names = [
            name
            for root in roots
            for name in sorted(system.find(root))
            if all(map(_is_shown, PurePosixPath(name).relative_to(root).parts))
        ]
        if not names:
            raise InputError(f"no file matches {os.fspath(path)!r}")
        files |= {(system.protocol, name): OpenFile(system, name) for name in names}
    return list(files.values())


def _is_shown(name: str) -> bool:
    """Spark and Hadoop keep their markers and drafts under names like _SUCCESS and .part.crc."""
    path = PurePosixPath(name.lower())
    return not (path.name.startswith(("_", ".")) or path.stem in ("readme", "license", "licence"))


def hive_columns(path: str, frame: Any, options: Options) -> dict[str, Any]:
    """Return the ends and weights that Hive's layout keeps in folders' names, as in weight=2/."""
    pairs = (folder.split("=", 1) for folder in PurePosixPath(path).parent.parts if "=" in folder)
    values = {key: typed_word(unquote(value)) for key, value in pairs if key not in frame}
    wanted = options.source, options.target, options.weight
    lacks_an_end = named_ends(list(frame)) is None
    return {
        key: value
        for key, value in values.items()
        if key in wanted
        or key.lower() in ("weight", *WEIGHT_NAMES)
        or (lacks_an_end and named_ends([*frame, key]) is not None)
    }
