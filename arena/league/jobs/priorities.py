"""What needs doing, most urgent first. It is read from the database each time, so no lost message loses work."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Mapped, Session

from arena.league.ladders.conditions import defaults_known
from arena.league.leases import (
    by_turns,
    claimable,
    has_claimable_matches,
    has_hosted_matches,
    has_its_game,
    in_play,
    owners_except_admins,
)
from arena.league.matchmaking import due_ladders, is_held_back
from arena.league.results.reviews import due_reviews
from arena.league.tournaments import challenges, placements, round_robins, schedules
from arena.league.workers import live_workers
from arena.store.columns import now
from arena.store.models import Bot, Contest, Ladder, Status, Submission, Tournament, Version, Worker
from arena.tournament_kinds import CHALLENGE, PLACEMENT, ROUND_ROBIN, Urgency

_PATIENCE = timedelta(seconds=10)
"""How long newcomers may keep every worker from the events."""
_LINES = {PLACEMENT: placements.in_line, CHALLENGE: challenges.in_line, ROUND_ROBIN: round_robins.in_line}


class Task(StrEnum):
    FIRE = "fire"
    START = "start"
    VALIDATE = "validate"
    PLAY = "play"
    RATE = "rate"
    REBUILD = "rebuild"
    REVIEW = "review"
    MATCHMAKE = "matchmake"


SPARE_TIME = (Task.REVIEW, Task.MATCHMAKE)
"""A worker breaks these off for any other work, and the second for the first."""


class Job(NamedTuple):
    task: Task
    id: int

    def __str__(self) -> str:
        return f"{self.task} {self.id}"


def is_free(worker: Worker) -> bool:
    """Say whether a worker is idle, or does only what it breaks off for other work."""
    return not worker.job or Task(worker.job.split()[0]) in SPARE_TIME


def due_jobs(session: Session) -> list[Job]:
    if not defaults_known(session):
        return []
    is_running = (Tournament.status == Status.RUNNING) & has_its_game()
    running = session.scalars(select(Tournament).where(is_running, has_hosted_matches())).all()
    playable = set(
        session.scalars(select(Tournament.id).where(is_running, ~Tournament.paused, has_claimable_matches()))
    )

    def plays(urgency: Urgency) -> dict[Job, int]:
        ordered = _in_line(session, [each for each in running if each.kind.urgency is urgency])
        return {Job(Task.PLAY, each.id): each.ladder.contest_id for each in ordered if each.id in playable}

    starts, bookkeeping = _starts(session), _bookkeeping(session)
    newcomers = _by_contests(session, _validations(session) | plays(Urgency.NEWCOMER), Contest.newcomer_served_at)
    events = _by_contests(session, plays(Urgency.EVENT), Contest.round_served_at)
    spare = [Job(Task.REVIEW, id_) for id_ in due_reviews(session)]
    spare += [Job(Task.MATCHMAKE, id_) for id_ in due_ladders(session)]
    if events and newcomers and _starving(session, [each for each in running if each.kind.urgency is Urgency.EVENT]):
        return [*starts, events[0], *newcomers, *bookkeeping, *events[1:], *spare]
    return [*starts, *newcomers, *bookkeeping, *events, *spare]


def _in_line(session: Session, tournaments: Sequence[Tournament]) -> list[Tournament]:
    """Return those that may have a worker, kind by kind, each in its own order."""
    ordered = []
    for kind, in_line in _LINES.items():
        if own := [each for each in tournaments if each.kind is kind]:
            ordered += in_line(session, own)
    return ordered


def may_have_a_worker(session: Session, tournament: Tournament) -> bool:
    return tournament.kind.urgency is Urgency.IDLE or bool(_in_line(session, [tournament]))


def _by_contests(session: Session, jobs: Mapping[Job, int], served_at: Mapped[datetime | None]) -> list[Job]:
    """Order jobs, given with their contests, so that the contests take turns. The one served longest ago is first."""
    if len(set(jobs.values())) < 2:
        return list(jobs)
    in_line = session.scalars(select(Contest.id).order_by(served_at.nulls_first(), Contest.id)).all()
    return by_turns(sorted(jobs.items(), key=lambda item: in_line.index(item[1])))


def _starts(session: Session) -> list[Job]:
    waiting = session.scalars(select(Tournament).where(Tournament.status == Status.WAITING).order_by(Tournament.id))
    fired = [Job(Task.FIRE, schedule.id) for schedule in schedules.due(session, now())]
    return [*fired, *(Job(Task.START, each.id) for each in waiting.all() if round_robins.may_start(session, each))]


def _bookkeeping(session: Session) -> list[Job]:
    """Return the work on ladders that the server began, and may not have finished."""
    revealed = select(Tournament.id).where(Tournament.official, ~Tournament.hidden, Tournament.ratings_owed)
    stale = select(Ladder.id).where(Ladder.rebuild_at <= now())
    ratings = [Job(Task.RATE, id_) for id_ in session.scalars(revealed)]
    return [*ratings, *(Job(Task.REBUILD, id_) for id_ in session.scalars(stale))]


def others_wait(session: Session, tournament_id: int) -> bool:
    """Say whether another tournament has matches to play and no worker, and none is idle."""
    if any(map(is_free, live_workers(session))):
        return False
    waiting = {job.id for job in due_jobs(session) if job.task is Task.PLAY} - {tournament_id}
    return bool(waiting - in_play(session, waiting))


def short_jobs(session: Session) -> list[Job]:
    """Return the due jobs that must not wait for a batch to end: all but play."""
    if not defaults_known(session):
        return []
    validations = _by_contests(session, _validations(session), Contest.newcomer_served_at)
    return [*_starts(session), *validations, *_bookkeeping(session)]


def _starving(session: Session, events: Sequence[Tournament]) -> bool:
    served_lately = any(each.served_at and now() - each.served_at < _PATIENCE for each in events)
    return not served_lately and not in_play(session, [each.id for each in events])


def due_validations(session: Session) -> list[int]:
    return [job.id for job in _validations(session)]


def _validations(session: Session) -> dict[Job, int]:
    """Return the validations that a worker may take now, with owners taking turns, and the contest of each."""
    in_hand = select(Submission.version_id).where(Submission.status == Status.RUNNING, Submission.lease_until > now())
    queued = select(Submission.id, Bot.owner_key, Bot.contest_id).select_from(Submission).join(Version).join(Bot)
    queued = queued.where(claimable(Submission), Bot.owner_key.not_in(owners_except_admins(in_hand))).order_by(
        Submission.id
    )
    owned = (((Job(Task.VALIDATE, id_), contest_id), owner) for id_, owner, contest_id in session.execute(queued))
    return dict(by_turns(owned))


class Yielding:
    """Tells a worker that is matchmaking or reviewing when to break off for other work.

    `passed_over` are the jobs that this worker has just failed to take. Breaking off would do them no good.
    """

    def __init__(self, job: Job, passed_over: Iterable[Job]) -> None:
        self._job, self._passed_over = job, set(passed_over)
        self._left_to_others: set[Job] = set()

    def is_due(self, session: Session) -> bool:
        due = {job for job in due_jobs(session) if job.task not in (self._job.task, Task.MATCHMAKE)}
        self._passed_over &= due
        waiting, waited_before = due - self._passed_over, self._left_to_others
        self._left_to_others = waiting
        # An idle worker has until the next call to take them, but no longer: it may lack a sandbox, or be dead.
        someone_is_idle = any(not worker.job for worker in live_workers(session))
        held_back = self._job.task is Task.MATCHMAKE and is_held_back(session, self._job.id)
        return held_back or bool(waiting & waited_before if someone_is_idle else waiting)
