"""Starts the server, the scheduler and the workers, restarts any that dies, and stops them all."""

import dataclasses
import hashlib
import json
import os
import signal
import socket
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import Any, Self

from arena.games.errors import ArenaError
from arena.home_lock import hold_home
from arena.protocol.home import SERVER_FILE, write_private
from arena.scratch import sweep
from arena.server.children import Child, Journal
from arena.server.listening import Listening
from arena.settings import Settings

_STOP_SECONDS = 8.0
_WATCH_SECONDS = 0.2


class Supervisor:
    """Entering it starts the children, side by side. `await_server` then waits until the server is listening."""

    def __init__(self, settings: Settings, listening: Listening, workers: int, alert: Callable[[str], None]) -> None:
        self._settings, self._listening, self._workers, self._alert = settings, listening, workers, alert
        self._children: list[Child] = []
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self.server: dict[str, Any] = {}
        """The contents of server.json."""

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._lock = stack.enter_context(hold_home(self._settings.home))
            self._listening.check()
            self.journal = Journal(self._settings.home / "logs" / "arena.log", self._alert_once_up)
            stack.callback(self.journal.close)
            stack.callback(self._stop_children)
            self._start_children()
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    def _alert_once_up(self, text: str) -> None:
        if self.server and not self._stopping.is_set():
            self._alert(text)

    def _start_children(self) -> None:
        home = self._settings.home
        (home / SERVER_FILE).unlink(missing_ok=True)
        self._spawn("server", "arena.server.front", *self._server_arguments(self._listening))
        # A restarted worker takes over its own entry, rather than being counted twice.
        prefix = hashlib.sha256(f"{socket.gethostname()} {home}".encode(errors="replace")).hexdigest()[:6]
        for number in range(1, self._workers + 1):
            self._spawn(f"worker {prefix}-{number}", "arena_workers.worker", f"{prefix}-{number}")
        self._spawn("scheduler", "arena_workers.scheduler")

    def await_server(self) -> None:
        server = self._children[0]
        assert server.process.stdout
        while not (announcement := server.process.stdout.readline()):
            server.finish(_STOP_SECONDS)
            if server.process.returncode not in (0, -signal.SIGKILL, -signal.SIGTERM):
                raise ArenaError(server.last_words or f"The server did not start; see {self.journal.path}.")
            server.start()
            assert server.process.stdout
        announced = json.loads(announcement)
        # A restarted server must be where its clients last saw it, even if it was given port 0.
        server.arguments = self._server_arguments(dataclasses.replace(self._listening, **announced.pop("ports")))
        write_private(self._settings.home / SERVER_FILE, json.dumps(announced))
        self.server = announced
        self._watcher.start()

    def _server_arguments(self, listening: Listening) -> list[str]:
        return [json.dumps(dataclasses.asdict(listening)), str(self._workers)]

    def _spawn(self, name: str, module: str, *arguments: str) -> None:
        self._children.append(Child(name, module, arguments, self.journal, self._lock))

    def _watch(self) -> None:
        while not self._stopping.wait(_WATCH_SECONDS):
            for child in self._children:
                child.keep_alive()

    def _stop_children(self) -> None:
        self._stopping.set()
        if self._watcher.is_alive():
            self._watcher.join()
        (self._settings.home / SERVER_FILE).unlink(missing_ok=True)
        for child in self._children:
            child.process.terminate()
        deadline = time.monotonic() + _STOP_SECONDS
        for child in self._children:
            child.finish(deadline - time.monotonic())
        sweep()
        self._close_sqlite()

    def _close_sqlite(self) -> None:
        """The last connection to close folds the write-ahead log into the file, which can then be copied alone."""
        file = self._settings.database.removeprefix("sqlite:///")
        if os.path.isfile(file):
            with suppress(sqlite3.Error), closing(sqlite3.connect(file, timeout=1)) as last:
                last.execute("PRAGMA schema_version")
