"""Wakes idle workers for whatever the database says is due. Any number of schedulers may run."""

import logging
import time
from itertools import cycle

from celery import Celery

from arena.daemons import run_daemon
from arena.league.crew import live_workers
from arena.league.founding import open_arena
from arena.league.jobs import due_jobs
from arena.settings import load_settings
from arena.store.database import Database
from arena_workers.app import create_app, send
from arena_workers.broker import tidy

log = logging.getLogger("arena_workers")

_BUSY_TICK_SECONDS, _QUIET_TICK_SECONDS = 0.1, 0.3
_RESEND_SECONDS = 2.0
_TIDY_SECONDS = 30.0


class Dispatcher:
    """Sends one message for each idle worker, so the broker holds no backlog to stand before urgent work."""

    def __init__(self, database: Database, app: Celery) -> None:
        self._database, self._app = database, app
        self._woken: dict[tuple[str, int], float] = {}

    def tick(self) -> bool:
        """Return whether anything is going on."""
        self._woken = {spell: at for spell, at in self._woken.items() if time.monotonic() - at < _RESEND_SECONDS}
        with self._database.read() as session:
            workers = live_workers(session)
            # A worker's count of jobs tells one idle spell from the next.
            idle = [(worker.id, worker.jobs_done) for worker in workers if not worker.job]
            unwoken = [spell for spell in idle if spell not in self._woken]
            jobs = due_jobs(session) if unwoken else []
        for spell, job in zip(unwoken, cycle(jobs)):
            send(self._app, job)
            self._woken[spell] = time.monotonic()
        return bool(self._woken) or len(idle) < len(workers)


def schedule() -> None:
    settings = load_settings()
    dispatcher = Dispatcher(open_arena(settings, as_worker=True), create_app(settings))
    tidied_at = time.monotonic()
    while True:
        try:
            time.sleep(_BUSY_TICK_SECONDS if dispatcher.tick() else _QUIET_TICK_SECONDS)
            if time.monotonic() - tidied_at > _TIDY_SECONDS:
                tidied_at = time.monotonic()
                tidy(settings)
        except Exception as error:  # The database or the broker is away, and the work will keep.
            log.warning("cannot wake the workers", extra={"cause": str(error).partition("\n")[0]})
            time.sleep(_RESEND_SECONDS)


if __name__ == "__main__":
    run_daemon("scheduler", schedule)
