"""Runs jobs that play games in worker processes. Run as a module, this is the worker.

The standard library's pools cannot cancel a job that has begun, and Ctrl-C ends their workers before these have
stopped their bots.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from arena.comparison.matches import Progress
from arena.games.errors import ArenaError

Result = TypeVar("Result")

_POLL_SECONDS = 0.1
_STOP_SECONDS = 15


class Pool:
    """Up to `size` workers, by default one a core. Leaving it stops them."""

    def __init__(self, size: int | None = None) -> None:
        self._size = size or (len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1)
        self._workers: dict[Connection, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        _stop_workers(self._workers)

    def run(
        self, jobs: Iterable[Callable[[Progress], Result]], go_on: Callable[[int], bool] = lambda _: True
    ) -> Iterator[Result]:
        """Pickle each job, call it in a worker, and yield the results in order.

        It ends early once `go_on`, given the number of games played, returns False. Only a run that has yielded all its
        results may be followed by another.
        """
        waiting, due, workers = enumerate(jobs), 0, self._workers
        busy: dict[Connection, int] = {}
        # Both are by the job's number.
        games: dict[int, int] = {}
        results: dict[int, Result] = {}
        try:
            while go_on(sum(games.values())):
                while len(busy) < self._size and (numbered := next(waiting, None)):
                    connection = next((idle for idle in workers if idle not in busy), None) or _start_worker(workers)
                    busy[connection], job = numbered
                    connection.send(job)
                while due in results:
                    yield results.pop(due)
                    due += 1
                if not busy:
                    return
                for ready in wait(list(busy), _POLL_SECONDS):
                    assert isinstance(ready, Connection)
                    match ready.recv():
                        case int(played):
                            games[busy[ready]] = played
                        case str(failure):
                            raise ArenaError(failure)
                        case result:
                            results[busy.pop(ready)] = result
        except (EOFError, ConnectionError):
            raise ArenaError("A process that was playing games died. If memory is short, lower --jobs.") from None


def _start_worker(workers: dict[Connection, subprocess.Popen[bytes]]) -> Connection:
    ours, theirs = Pipe()
    with theirs:
        workers[ours] = subprocess.Popen(
            [sys.executable, "-P", "-m", "arena.comparison.pool", str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    return ours


def _stop_workers(workers: dict[Connection, subprocess.Popen[bytes]]) -> None:
    for connection in workers:
        connection.close()
    for process in workers.values():
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _work(connection: Connection) -> None:
    """Run jobs until the connection closes. The next report of progress then raises, which stops the bots."""
    with suppress(EOFError, ConnectionError), connection:
        while True:
            try:
                connection.send(connection.recv()(connection.send))
            except ArenaError as error:
                connection.send(str(error))


if __name__ == "__main__":
    _work(Connection(int(sys.argv[1])))
