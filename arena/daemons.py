"""What the long-running processes share: the server, the scheduler and the workers."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from arena.games.errors import ArenaError
from arena.logs import log_as_json
from arena.scratch import Scratch

log = logging.getLogger(__name__)

SUPERVISED = "--supervised"
_LAST_SECONDS = 6.0


def stop_signals() -> list[signal.Signals]:
    """A closed terminal is one too, except under nohup."""
    hang_up = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
    return [signal.SIGINT, signal.SIGTERM, *hang_up]


class Daemon:
    """A process that ends soon after it is told to, whatever its main thread is waiting for."""

    def __init__(self, name: str) -> None:
        log_as_json(name)
        self._scratch = Scratch()
        self._stopping = threading.Event()
        self._status = 0
        self.interrupt: Callable[[], object] = lambda: None
        """Called at once on a signal, so it must not wait."""
        self.wind_up: Callable[[], object] = lambda: None
        """Called next, on another thread. The process ends when it returns."""

    def run(self, main: Callable[["Daemon"], object]) -> NoReturn:
        for number in stop_signals():
            signal.signal(number, lambda *_: self.stop())
        threading.Thread(target=self._end_when_stopped, daemon=True).start()
        if SUPERVISED in sys.argv:
            threading.Thread(target=self._follow_supervisor, daemon=True).start()
        try:
            main(self)
        except Exception as error:
            self.fail(error)
        self.stop()
        while True:
            signal.pause()

    def stop(self) -> None:
        self.interrupt()
        if not self._stopping.is_set():
            self._stopping.set()

    def fail(self, error: Exception) -> None:
        if not self._stopping.is_set():
            expected = isinstance(error, ArenaError)
            log.error(str(error) if expected else repr(error), exc_info=None if expected else error)
            self._status = 1
        self.stop()

    def _follow_supervisor(self) -> None:
        """The supervisor holds the other end of stdin, which closes however it ends: even by kill -9."""
        while os.read(0, 1):
            pass
        self.stop()

    def _end_when_stopped(self) -> None:
        self._stopping.wait()
        winding_up = threading.Thread(target=self.wind_up, daemon=True)
        winding_up.start()
        winding_up.join(_LAST_SECONDS)
        self._scratch.remove()
        os._exit(self._status)


class Outage:
    """Logs a trouble when it starts, and again now and then, rather than at every try."""

    _REMINDER_SECONDS = 60.0

    def __init__(self, event: str, quiet_seconds: float = 0.0) -> None:
        self._event, self._quiet_seconds = event, quiet_seconds
        self._log_at: float | None = None

    def goes_on(self, cause: str) -> None:
        self._log_at = self._log_at or time.monotonic() + self._quiet_seconds
        if time.monotonic() >= self._log_at:
            self._log_at = time.monotonic() + self._REMINDER_SECONDS
            log.warning(self._event, extra={"cause": cause})

    def is_over(self) -> None:
        self._log_at = None
