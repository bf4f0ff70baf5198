"""Writes the files that a user names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from arena.games.errors import ArenaError


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that takes the path's place only once it is whole."""
    if path.exists() and not path.is_file():  # A device or a pipe must be written to, never replaced.
        with path.open("wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(target)
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)


def check_writable(path: Path | None) -> None:
    """Raise OSError if the file cannot be written, so that this is known before the work and not after it."""
    if path is not None:
        existed = path.exists()
        path.open("a").close()
        if not existed:
            path.unlink()
