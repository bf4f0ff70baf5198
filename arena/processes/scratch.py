"""A folder for each daemon's temporary files, so that what kill -9 leaves can be found and removed."""

import fcntl
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

_PREFIX = "arena-run-"


class Scratch:
    """Becomes this process's temporary folder. The kernel keeps it locked for as long as the process lives."""

    def __init__(self) -> None:
        remove_abandoned()
        while not self._claim():
            pass
        tempfile.tempdir = self._path

    def _claim(self) -> bool:
        """Make and lock a folder. Return False if another process removed it as abandoned before it was locked."""
        self._path = tempfile.mkdtemp(prefix=_PREFIX)
        with suppress(FileNotFoundError):
            fcntl.flock(os.open(self._path, os.O_RDONLY), fcntl.LOCK_EX)
        return os.path.isdir(self._path)

    def remove(self) -> None:
        shutil.rmtree(self._path, ignore_errors=True)


def remove_abandoned() -> None:
    """Remove the folders of this user's daemons that have died."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                if os.fstat(handle).st_uid == os.geteuid():
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder, ignore_errors=True)
            finally:
                os.close(handle)
