"""Spreads chunks over worker processes.

The standard pools cannot call off work that has begun, and their workers hear Ctrl-C before they can clean up.
"""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from typing import Self

from arena.comparison.chunks import Chunk, ChunkResult
from arena.games.errors import ArenaError

_POLL_SECONDS = 0.1
_STOP_SECONDS = 15


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Pool:
    def __init__(self, chunks: Iterable[Chunk], size: int) -> None:
        self._chunks = enumerate(chunks)
        self._size = size
        self._workers: dict[Connection, subprocess.Popen[bytes]] = {}
        self._busy: dict[Connection, int] = {}
        self._due: deque[int] = deque()
        self._ready: dict[int, ChunkResult] = {}
        self.games_played = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for connection in self._workers:
            connection.close()
        for process in self._workers.values():
            try:
                process.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def poll(self) -> Iterator[ChunkResult]:
        """Work for a moment, and yield the results that are next in the order of the chunks."""
        try:
            self._hand_out()
            for connection in wait(list(self._busy), _POLL_SECONDS):
                assert isinstance(connection, Connection)
                self._hear(connection)
            self._hand_out()
        except (EOFError, ConnectionError):
            raise ArenaError("A process that was playing games died. If memory is short, lower --jobs.") from None
        while self._due and self._due[0] in self._ready:
            yield self._ready.pop(self._due.popleft())

    def _hand_out(self) -> None:
        while len(self._busy) < self._size and (numbered := next(self._chunks, None)):
            connection = next((idle for idle in self._workers if idle not in self._busy), None) or self._start()
            number, chunk = numbered
            connection.send(chunk)
            self._busy[connection] = number
            self._due.append(number)

    def _start(self) -> Connection:
        ours, theirs = Pipe()
        with theirs:
            self._workers[ours] = subprocess.Popen(
                [sys.executable, "-P", "-m", "arena.comparison.worker", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        return ours

    def _hear(self, connection: Connection) -> None:
        """Read a worker's next message: a count of games played, the result, or the host's failure."""
        message = connection.recv()
        if isinstance(message, int):
            self.games_played += message
        elif isinstance(message, str):
            raise ArenaError(message)
        else:
            self._ready[self._busy.pop(connection)] = message
