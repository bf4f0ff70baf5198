"""A process that the supervisor keeps running."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from arena.processes.supervision import SUPERVISED
from arena.server.freezes import FreezeDetector
from arena.server.shared_log import SharedLog

_LONGEST_LINE = 64 * 1024
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # There is a worker for each core already.
_STEADY_SECONDS = 10.0
_LONGEST_PAUSE_SECONDS = 10.0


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
        self._reader.join(1)
