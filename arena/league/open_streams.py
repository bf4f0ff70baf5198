"""The limits on uploads, downloads and remote bots that are open at once."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from arena.league.callers import Caller
from arena.league.errors import LimitError
from arena.settings import Settings


class OpenStreams:
    """Counts the open streams, and refuses those over a limit."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._by_caller: Counter[int] = Counter()

    @contextmanager
    def counting(self, caller: Caller) -> Iterator[None]:
        """Count one stream while it is open. Those with no token share one user's allowance."""
        if self._by_caller.total() >= self._settings.streams:
            raise LimitError(f"The server has its limit of {self._settings.streams} open streams. Try again later.")
        if not caller.admin and self._by_caller[caller.id] >= self._settings.streams_a_user:
            raise LimitError(f"You have the limit of {self._settings.streams_a_user} open streams. Close one first.")
        self._by_caller[caller.id] += 1
        try:
            yield
        finally:
            self._by_caller[caller.id] -= 1
