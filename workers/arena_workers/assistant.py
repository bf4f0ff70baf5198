"""A process that validates uploads and does other short jobs for a worker that is busy with a long batch.

Ending the batch instead would mean starting all its bots again for every upload. It ends when nothing is left to do.
"""

import sys
import time

from arena.hosting.sandbox.detection import detect_sandbox
from arena.league.jobs.worker_loop import WorkerLoop
from arena.processes.daemons import Daemon, await_database
from arena.settings import load_settings

_LOOK_SECONDS = 0.5
_IDLE_SECONDS = 10.0


def assist(daemon: Daemon) -> None:
    settings = load_settings()
    loop = WorkerLoop(None, await_database(settings), detect_sandbox(), settings)
    daemon.interrupt, daemon.wind_up = loop.interrupt, loop.end
    loop.begin()
    worked_at = time.monotonic()
    while time.monotonic() - worked_at < _IDLE_SECONDS:
        if loop.take():
            worked_at = time.monotonic()
        else:
            time.sleep(_LOOK_SECONDS)


if __name__ == "__main__":
    Daemon(f"assistant of {sys.argv[1]}").run(assist)
