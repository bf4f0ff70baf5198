"""Takes deleted code out of a worker's cache of unpacked bots."""

import gc
from contextlib import suppress
from pathlib import Path

from sqlalchemy.orm import Session

from arena.hosting.builds.programs import remove_program
from arena.league.bootstrap import fact
from arena.league.deletion.code import LAST_DELETION, deleted_builds


class CacheSweeper:
    def __init__(self, cache: Path) -> None:
        self._cache, self._swept_after = cache, ""

    def sweep(self, session: Session) -> None:
        """Remove what has been deleted since the last sweep. What is still in use is left for the next."""
        if (deletion := fact(session, LAST_DELETION)) != self._swept_after:
            gc.collect()  # A finished batch's programs are locked until they are collected.
            with suppress(OSError):
                in_use = [each for each in deleted_builds(session) if not remove_program(each, self._cache)]
                self._swept_after = self._swept_after if in_use else deletion
