"""Finds what a bot without a sandbox wrote in its private copy of its folder."""

import os
from contextlib import suppress
from pathlib import Path

_MOST = 100


def written_files(original: Path, copy: Path) -> tuple[str, ...]:
    """Return the names of the files in `copy` that are new or changed. Copying must have kept their times."""
    found: list[str] = []
    for folder, folders, names in os.walk(copy):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in (Path(folder, name).relative_to(copy) for name in sorted(names)):
            if _state(copy / name) != _state(original / name):
                found.append(name.as_posix())
            if len(found) == _MOST:
                return tuple(found)
    return tuple(found)


def _state(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = file.stat()
        return status.st_size, int(status.st_mtime)  # File systems round times differently.
    return None
