"""A process that the supervisor keeps running, and the log that they all share."""

import json
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import IO

from arena.daemons import SUPERVISED

_LOG_BYTES, _OLD_LOGS = 10 * 1024 * 1024, 2
_LONGEST_LINE = 64 * 1024
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # There is a worker for each core already.
_STEADY_SECONDS = 10.0
_LONGEST_PAUSE_SECONDS = 10.0


class Journal:
    """One rotating file of JSON lines. Warnings and errors are also passed to `alert`."""

    def __init__(self, path: Path, alert: Callable[[str], None]) -> None:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        self.path = path
        self._file = RotatingFileHandler(path, maxBytes=_LOG_BYTES, backupCount=_OLD_LOGS, encoding="utf-8")
        self._alert = alert

    def write(self, process: str, line: str, level: str = "info") -> dict[str, str]:
        """Lines that are not ours, such as a library's or a crash's, are wrapped."""
        entry = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), "level": level, "process": process}
        try:
            entry |= json.loads(line) if line.startswith('{"time"') else {"event": line}
        except ValueError:
            entry["event"] = line
        self._file.handle(logging.makeLogRecord({"msg": json.dumps(entry)}))
        if entry["level"] != "info":
            with suppress(OSError):  # The terminal may have gone, and the children's pipes must still be read.
                self._alert(": ".join(filter(None, (process, entry["event"], entry.get("cause")))))
        return entry

    def close(self) -> None:
        self._file.close()


class Child:
    def __init__(self, name: str, module: str, arguments: Sequence[str], journal: Journal, lock: int) -> None:
        self.name, self.arguments = name, arguments
        self._module, self._journal, self._lock = module, journal, lock
        self._pause = 0.0
        self._restart_at: float | None = None
        self.last_words = ""
        self.start()

    def start(self) -> None:
        # In a session of its own, it hears of Ctrl-C from the supervisor alone.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", self._module, *self.arguments, SUPERVISED],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE if self.name == "server" else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
            pass_fds=[self._lock],
            env=_ONE_THREAD | os.environ,
        )
        self._started_at, self._restart_at = time.monotonic(), None
        self._reader = threading.Thread(target=self._read, args=[self.process.stderr], daemon=True)
        self._reader.start()

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(_LONGEST_LINE):
                if text := line.decode(errors="replace").rstrip():
                    self.last_words = self._journal.write(self.name, text)["event"]

    def keep_alive(self) -> None:
        """Restart it if it has died: at once, or after a growing pause if it keeps dying young."""
        if self.process.poll() is None:
            return
        if self._restart_at is None:
            young = time.monotonic() - self._started_at < _STEADY_SECONDS and self.process.returncode > 0
            self._pause = min(self._pause * 2 + 0.5, _LONGEST_PAUSE_SECONDS) if young else 0.0
            self._restart_at = time.monotonic() + self._pause
            self.finish(0)
            self._journal.write(self.name, f"ended with status {self.process.returncode}; restarting it", "warning")
        if time.monotonic() >= self._restart_at:
            try:
                self.start()
            except OSError as error:
                self._restart_at = time.monotonic() + _LONGEST_PAUSE_SECONDS
                self._journal.write(self.name, f"cannot be restarted yet: {error.strerror}", "error")

    def finish(self, seconds: float) -> None:
        """Wait for it to end, kill it if it has not, and read the last of its log."""
        try:
            self.process.wait(max(seconds, 0))
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout):
            if pipe:
                pipe.close()
        self._reader.join(1)
