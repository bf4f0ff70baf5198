"""What needs doing, most urgent first. It is read from the database each time, so no lost message loses work."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import Select, exists, or_, select
from sqlalchemy.orm import Session

from arena.league.jobs.leases import claimable, has_claimable_matches
from arena.league.jobs.workers import live_workers
from arena.league.ladders.conditions import defaults_known
from arena.league.matchmaking.state import due_ladders
from arena.league.tournaments import schedules
from arena.league.tournaments.lifecycle import may_start
from arena.store.columns import now
from arena.store.models import Bot, Ladder, Match, Status, Submission, Tournament, TournamentKind, User, Version, Worker

_PATIENCE = timedelta(seconds=10)
"""How long newcomers may keep all tournaments from all workers."""


class Task(StrEnum):
    FIRE = "fire"
    START = "start"
    VALIDATE = "validate"
    PLAY = "play"
    APPLY = "apply"
    REFRESH = "refresh"
    MATCHMAKE = "matchmake"


class Job(NamedTuple):
    task: Task
    id: int

    def __str__(self) -> str:
        return f"{self.task} {self.id}"


def is_free(worker: Worker) -> bool:
    """Say whether a worker is idle, or only matchmaking, which it breaks off for any other work."""
    return not worker.job or Task(worker.job.split()[0]) is Task.MATCHMAKE


def due_jobs(session: Session) -> list[Job]:
    if not defaults_known(session):
        return []
    running = session.scalars(select(Tournament).where(Tournament.status == Status.RUNNING)).all()
    playable = _playable(session)
    placements = [tournament for tournament in running if tournament.placing_id]
    round_robins = [tournament for tournament in running if tournament.kind == TournamentKind.ROUND_ROBIN]
    round_robins.sort(
        key=lambda tournament: (tournament.served_at or datetime.min.replace(tzinfo=now().tzinfo), tournament.id)
    )

    starts, refreshes = _starts(session), _refreshes(session)
    newcomers = [Job(Task.VALIDATE, id_) for id_ in due_validations(session)]
    asked_for = *_placement_order(session, placements), *_challenge_order(session, running)
    newcomers += [Job(Task.PLAY, id_) for id_ in asked_for if id_ in playable]
    rounds = [Job(Task.PLAY, tournament.id) for tournament in round_robins if tournament.id in playable]
    matchmaking = [Job(Task.MATCHMAKE, id_) for id_ in due_ladders(session)]
    if rounds and newcomers and _starving(session, round_robins):
        return [*starts, rounds[0], *newcomers, *refreshes, *rounds[1:], *matchmaking]
    return [*starts, *newcomers, *refreshes, *rounds, *matchmaking]


def _starts(session: Session) -> list[Job]:
    waiting = session.scalars(select(Tournament).where(Tournament.status == Status.WAITING).order_by(Tournament.id))
    fired = [Job(Task.FIRE, schedule.id) for schedule in schedules.due(session, now())]
    return [*fired, *(Job(Task.START, each.id) for each in waiting.all() if may_start(session, each))]


def _refreshes(session: Session) -> list[Job]:
    behind = select(Tournament.id).where(Tournament.status == Status.RUNNING, Tournament.results_wait)
    stale = select(Ladder.id).where(Ladder.refresh_at <= now())
    applies = [Job(Task.APPLY, id_) for id_ in session.scalars(behind)]
    return [*applies, *(Job(Task.REFRESH, id_) for id_ in session.scalars(stale))]


def others_wait(session: Session, tournament_id: int) -> bool:
    """Say whether another tournament has matches to play and no worker, and none is idle."""
    if any(map(is_free, live_workers(session))):
        return False
    waiting = {job.id for job in due_jobs(session) if job.task is Task.PLAY} - {tournament_id}
    return bool(waiting - in_play(session, waiting))


def in_play(session: Session, tournament_ids: Collection[int]) -> set[int]:
    """Return those of the tournaments that a worker is playing."""
    leased = Match.tournament_id.in_(tournament_ids), Match.status == Status.RUNNING, Match.lease_until > now()
    return set(session.scalars(select(Match.tournament_id).where(*leased).distinct())) if tournament_ids else set()


def short_jobs(session: Session) -> list[Job]:
    """Return the due jobs that must not wait for a batch to end: all but play."""
    if not defaults_known(session):
        return []
    return [*_starts(session), *(Job(Task.VALIDATE, id_) for id_ in due_validations(session)), *_refreshes(session)]


def jobs_before_matchmaking(session: Session) -> set[Job]:
    """Return the due jobs for which matchmaking is broken off. A ladder's refresh can wait for one round."""
    return {job for job in due_jobs(session) if job.task not in (Task.REFRESH, Task.MATCHMAKE)}


def _playable(session: Session) -> set[int]:
    return set(
        session.scalars(
            select(Tournament.id).where(
                Tournament.status == Status.RUNNING, ~Tournament.paused, has_claimable_matches()
            )
        )
    )


def _starving(session: Session, round_robins: Sequence[Tournament]) -> bool:
    if any(each.served_at and now() - each.served_at < _PATIENCE for each in round_robins):
        return False
    return not in_play(session, [tournament.id for tournament in round_robins])


def due_validations(session: Session) -> list[int]:
    """Return the submissions that a worker may take now, with owners taking turns."""
    queued = select(Submission.id, Bot.owner_id).select_from(Submission).join(Version).join(Bot)
    # An upload's arrival fixes its place among the owner's choices, but validation changes the variants that it plays.
    if deadlines := schedules.passed_deadlines(session):
        queued = queued.where(or_(Submission.created_at <= min(deadlines), Version.status != Status.PASSED))
    in_hand = select(Submission.version_id).where(Submission.status == Status.RUNNING, Submission.lease_until > now())
    queued = queued.where(claimable(Submission), Bot.owner_id.not_in(_users_among(in_hand)))
    return _by_turns(session.execute(queued.order_by(Submission.id)))


def _users_among(version_ids: Select[Any]) -> Select[int]:
    """Select the versions' owners, admins aside. Each may hold one worker for validation and one for placement."""
    return select(User.id).join(Bot).join(Version).where(Version.id.in_(version_ids), ~User.admin)


def placeable_owners(session: Session, version_ids: Collection[int | None]) -> dict[int, int | None]:
    """Return the owners of those versions whose placement may have a worker now."""
    is_in_play = exists().where(
        Match.tournament_id == Tournament.id, Match.status == Status.RUNNING, Match.lease_until > now()
    )
    in_hand = select(Tournament.placing_id).where(Tournament.status == Status.RUNNING, is_in_play)
    owned = select(Version.id, Bot.owner_id).join(Bot).where(Version.id.in_(version_ids))
    return dict(session.execute(owned.where(Bot.owner_id.not_in(_users_among(in_hand)))).all())


def _placement_order(session: Session, placements: Sequence[Tournament]) -> list[int]:
    """Order placements by their wait since their last batch, so that a slow bot cannot hold the workers."""
    if not placements:
        return []
    owners = placeable_owners(session, {each.placing_id for each in placements})
    in_line = sorted(placements, key=lambda each: (each.served_at or each.created_at, each.id))
    return _by_turns((each.id, owners[each.placing_id]) for each in in_line if each.placing_id in owners)


def _challenge_order(session: Session, running: Sequence[Tournament]) -> list[int]:
    """Return each user's oldest challenge, unless it has a worker: nobody gets two. The longest wait is first."""
    newest_first = sorted(running, key=lambda each: -each.id)
    oldest = {each.asked_by_id: each for each in newest_first if each.challenger_id and not each.paused}
    served = in_play(session, [each.id for each in oldest.values()])
    in_line = sorted(oldest.values(), key=lambda each: (each.served_at or each.created_at, each.id))
    return [each.id for each in in_line if each.id not in served]


def _by_turns(owned: Iterable[tuple[int, int | None]]) -> list[int]:
    """Order ids so that every owner's first comes before anyone's second."""
    seen: Counter[int | None] = Counter()
    ranked: list[tuple[int, int, int]] = []
    for id_, owner in owned:
        seen[owner] += 1
        ranked.append((seen[owner], len(ranked), id_))
    return [id_ for _, _, id_ in sorted(ranked)]
