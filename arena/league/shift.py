"""One worker's time on duty: it takes jobs, and keeps their leases alive while it does them."""

import asyncio
import logging
import threading
from collections.abc import Coroutine
from typing import Any

import grpc
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from arena.hosting.sandbox import Sandbox
from arena.league import crew, schedules, tournaments
from arena.league.batches import claim_batch
from arena.league.corrections import rebuild_ratings
from arena.league.estimates import claim_refresh, refresh
from arena.league.jobs import Job, Task, due_jobs
from arena.league.leases import Lease
from arena.league.validations import claim_validation
from arena.league.work import play_batch, run_validation
from arena.settings import Settings
from arena.store.columns import now
from arena.store.database import Database
from arena.store.models import Ladder, Worker

log = logging.getLogger(__name__)

_LONGEST_BEAT_SECONDS = 1.5
_WATCH_SECONDS = 0.1


class Shift:
    def __init__(self, worker_id: str, database: Database, sandbox: Sandbox, settings: Settings) -> None:
        self._id, self._database, self._sandbox, self._settings = worker_id, database, sandbox, settings
        self._lease: Lease[Any] | None = None
        self._job = ""
        self.ending = threading.Event()
        """Set it to hand back the work in hand and take no more."""
        self._pulse = threading.Thread(target=self._beat, name="heartbeat", daemon=True)

    def begin(self) -> None:
        with self._database.write() as session:
            self._check_in(session)
        self._pulse.start()

    def end(self) -> None:
        self.ending.set()
        if self._pulse.is_alive():
            self._pulse.join()
        with self._database.write() as session:
            crew.check_out(session, self._id)

    def _check_in(self, session: Session) -> Worker:
        worker = crew.check_in(session, self._id, self._sandbox.works, self._settings.lease_seconds)
        worker.job = self._job
        return worker

    def _beat(self) -> None:
        while not self.ending.wait(min(self._settings.lease_seconds / 5, _LONGEST_BEAT_SECONDS)):
            try:
                with self._database.write() as session:
                    self._check_in(session)
                    if lease := self._lease:
                        lease.renew(session)
            except SQLAlchemyError as error:
                log.warning("missed a heartbeat", extra={"cause": str(error).splitlines()[0]})

    def take(self, job: Job) -> None:
        """Do the job or, if it is no longer to be had, the most urgent one that is. Safe to repeat."""
        with self._database.read() as session:
            due = due_jobs(session)
        worked = False
        try:
            for candidate in sorted(due, key=lambda other: other != job):
                if self.ending.is_set() or (worked := self._attempt(candidate)):
                    break
        finally:
            self._job, self._lease = "", None
            with self._database.write() as session:
                self._check_in(session).jobs_done += worked

    def _attempt(self, job: Job) -> bool:
        database, sandbox, settings = self._database, self._sandbox, self._settings
        with database.write() as session:
            if job.task is Task.FIRE:
                return schedules.fire(session, job.id, now())
            if job.task is Task.START:
                return tournaments.start_waiting(session, job.id, settings)
            batch = claim_batch(session, job.id, sandbox.works, settings) if job.task is Task.PLAY else None
            check = claim_validation(session, job.id, sandbox.works, settings) if job.task is Task.VALIDATE else None
            ladder = session.get_one(Ladder, job.id) if job.task is Task.REFRESH else None
            if not (batch or check or (ladder and claim_refresh(ladder))):
                return False
            self._job = str(job)
            self._check_in(session)
        if batch:
            self._hold(batch.lease, play_batch(database, batch, sandbox, settings))
        elif check:
            self._hold(check.lease, run_validation(database, check, sandbox, settings))
        elif ladder:
            (refresh if ladder.voids == ladder.voids_applied else rebuild_ratings)(database, ladder.id)
        return True

    def _hold(self, lease: Lease[Any], work: Coroutine[Any, Any, None]) -> None:
        """Bots' faults are results, so whatever is raised here is the host's, and the work is tried again."""
        self._lease, failure = lease, None
        try:
            asyncio.run(self._until_stopped(lease, work))
        except Exception as error:
            log.exception("a job failed, and will be tried again", extra={"job": self._job})
            # Anyone may read the cause, and an error's text may hold paths or queries.
            relay = isinstance(error, grpc.RpcError)
            failure = "the server's relay did not answer" if relay else f"its worker met {type(error).__name__}"
        with self._database.write() as session:
            lease.release(session, failure)

    async def _until_stopped(self, lease: Lease[Any], work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        while not (task.done() or lease.lost.is_set() or self.ending.is_set()):
            await asyncio.wait([task], timeout=_WATCH_SECONDS)
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()
