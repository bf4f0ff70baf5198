"""The supervisor's children: their shared log, telling when one has frozen, and restarting it."""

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

import psutil

from arena.processes.supervision import SUPERVISED

_LOG_BYTES, _OLD_LOGS = 10 * 1024 * 1024, 2
_STOPPED_SECONDS, _ASLEEP_SECONDS, _SPINNING_SECONDS = 5.0, 60.0, 120.0
_STOPPED = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
_WAITING_FOR_HOST = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
_LONGEST_LINE = 64 * 1024
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # There is a worker for each core already.
_STEADY_SECONDS = 10.0
_LONGEST_PAUSE_SECONDS = 10.0


class _LogFile(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """Drop a line that a full disk will not take. If it is a warning, it still reaches the terminal."""


class SharedLog:
    """One rotating file of JSON lines. Warnings and errors are also passed to `alert`."""

    def __init__(self, path: Path, alert: Callable[[str], None]) -> None:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        self.path = path
        self._file = _LogFile(path, maxBytes=_LOG_BYTES, backupCount=_OLD_LOGS, encoding="utf-8")
        self._alert = alert

    def write(self, process: str, line: str, level: str = "info") -> dict[str, str]:
        """Log a line and return its entry. One that is not our JSON, such as a library's or a crash's, is wrapped."""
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
        with suppress(OSError):
            self._file.close()


class FreezeDetector:
    """Adds up the time since a child's last heartbeat, by how the child spent it.

    It counts the supervisor's samples and reads no clock, so a machine that was suspended has lost no time. Nor
    does waiting for a core or a disk count.
    """

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._stopped = self._asleep = 0.0
        self._cpu_at_first: float | None = None

    def sample(self, seconds: float) -> str | None:
        """Take one sample, which stands for so many seconds. Return how the child is frozen, if it is."""
        try:
            process = psutil.Process(self._pid)
            status, cpu = process.status(), sum(process.cpu_times()[:2])
        except psutil.Error:
            return None
        if self._cpu_at_first is None:
            self._cpu_at_first = cpu
        if status in _STOPPED:
            self._stopped += seconds
        elif status not in _WAITING_FOR_HOST:
            self._asleep += seconds
        if self._stopped >= _STOPPED_SECONDS:
            return f"stopped for {_STOPPED_SECONDS:.0f} s"
        if self._asleep >= _ASLEEP_SECONDS:
            return f"silent for {_ASLEEP_SECONDS:.0f} s"
        if cpu - self._cpu_at_first >= _SPINNING_SECONDS:
            return f"silent for {_SPINNING_SECONDS:.0f} s of CPU time"
        return None


class Child:
    """A supervised process. Its stdout carries heartbeats (empty lines) and its announcement; stderr is its log."""

    def __init__(self, name: str, module: str, arguments: Sequence[str], log: SharedLog, fds: Sequence[int]) -> None:
        self.name, self.arguments = name, arguments
        self._module, self._log, self._fds = module, log, fds
        self._pause = 0.0
        self._restart_at: float | None = None
        self._stdin_line = ""
        self.announcement = self.last_logged = ""
        self.start()

    def start(self) -> None:
        # In a session of its own, it hears of Ctrl-C from the supervisor alone.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", self._module, *self.arguments, SUPERVISED],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            pass_fds=self._fds,
            env=_ONE_THREAD | os.environ,
        )
        assert self.process.stdout
        os.set_blocking(self.process.stdout.fileno(), False)
        self._freeze_detector = FreezeDetector(self.process.pid)
        self._started_at, self._restart_at = time.monotonic(), None
        self._reader = threading.Thread(target=self._read, args=[self.process.stderr], daemon=True)
        self._reader.start()
        if self._stdin_line:
            self.send_line(self._stdin_line)

    def send_line(self, line: str) -> None:
        """Write a line to its stdin, now and whenever it is restarted."""
        self._stdin_line = line
        assert self.process.stdin
        with suppress(OSError, ValueError):  # It has ended.
            os.write(self.process.stdin.fileno(), f"{line}\n".encode())

    def read_heartbeats(self, seconds: float) -> None:
        """Read what it has written in the `seconds` since the last call, and kill it if it has frozen."""
        if self.process.poll() is not None:
            return
        assert self.process.stdout
        if said := self.process.stdout.read():
            self._freeze_detector = FreezeDetector(self.process.pid)
            self.announcement = self.announcement or said.decode(errors="replace").strip()
        elif frozen := self._freeze_detector.sample(seconds):
            self._log.write(self.name, f"was {frozen}; ending it", "warning")
            self._freeze_detector = FreezeDetector(self.process.pid)
            self.process.kill()

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(_LONGEST_LINE):
                if text := line.decode(errors="replace").rstrip():
                    self.last_logged = self._log.write(self.name, text)["event"]

    def keep_alive(self) -> None:
        """Restart it if it has died: at once, or after a growing pause if it keeps dying soon after it starts."""
        if self.process.poll() is None:
            return
        if self._restart_at is None:
            short_lived = time.monotonic() - self._started_at < _STEADY_SECONDS and self.process.returncode > 0
            self._pause = min(self._pause * 2 + 0.5, _LONGEST_PAUSE_SECONDS) if short_lived else 0.0
            self._restart_at = time.monotonic() + self._pause
            self.finish(0)
            self._log.write(self.name, f"ended with status {self.process.returncode}; restarting it", "warning")
        if time.monotonic() >= self._restart_at:
            try:
                self.start()
            except OSError as error:
                self._restart_at = time.monotonic() + _LONGEST_PAUSE_SECONDS
                self._log.write(self.name, f"cannot be restarted yet: {error.strerror}", "error")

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
        self._reader.join(max(seconds, 1))  # A worker's side processes share its log, and end after it.
