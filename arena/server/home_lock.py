"""One server for each ARENA_HOME. The kernel drops the lock however its holder ends."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from arena.games.errors import ArenaError

_LOCK_FILE = "up.lock"


def _take(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def hold_home(home: Path) -> Iterator[None]:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = (home / _LOCK_FILE).open("w")
    except OSError as error:
        raise ArenaError(f"Cannot use {home}: {error.strerror}. Set ARENA_HOME to a folder of your own.") from None
    with file:
        if not _take(file):
            time.sleep(0.2)  # `home_is_held` has the lock for an instant.
            if not _take(file):
                raise ArenaError(f"An arena is already running in {home}. Stop it, or set another ARENA_HOME.")
        yield


def home_is_held(home: Path) -> bool:
    try:
        with (home / _LOCK_FILE).open() as file:
            return not _take(file)
    except OSError:
        return False
