"""Tells a worker that is matchmaking when to break off."""

from collections.abc import Iterable

from sqlalchemy.orm import Session

from arena.league.jobs.priorities import Job, jobs_before_matchmaking
from arena.league.jobs.workers import live_workers
from arena.league.matchmaking.state import is_held_back


class Yielding:
    """`passed_over` are the jobs that this worker has just failed to take. Breaking off would do them no good."""

    def __init__(self, ladder_id: int, passed_over: Iterable[Job]) -> None:
        self._ladder_id, self._passed_over = ladder_id, set(passed_over)
        self._left_to_others: set[Job] = set()

    def is_due(self, session: Session) -> bool:
        due = jobs_before_matchmaking(session)
        self._passed_over &= due
        waiting, waited_before = due - self._passed_over, self._left_to_others
        self._left_to_others = waiting
        # An idle worker gets one look's time to take them. It may lack a sandbox, or be gone.
        someone_is_idle = any(not worker.job for worker in live_workers(session))
        return is_held_back(session, self._ladder_id) or bool(waiting & waited_before if someone_is_idle else waiting)
