"""Whether matchmaking is on, and on which ladders it has work. Only the database says, so that all workers agree."""

from functools import cache

from sqlalchemy import ColumnElement, Select, exists, or_, select
from sqlalchemy.orm import Session, aliased

from arena.league.jobs.leases import has_claimable_matches
from arena.store.columns import now
from arena.store.models import Fact, Ladder, Status, Tournament, TournamentKind

BUDGET_FACT = "matchmaking-budget"


def publish_budget(session: Session, matches: int) -> None:
    """Store the server's budget for each version, with 0 for no matchmaking, and have every ladder looked at again."""
    session.merge(Fact(name=BUDGET_FACT, value=str(matches)))
    for ladder in session.scalars(select(Ladder)):
        ladder.rests_until = None


def server_budget(session: Session) -> int:
    stored = session.get(Fact, BUDGET_FACT)
    return int(stored.value) if stored else 0


@cache  # Building it takes longer than running it, and an idle scheduler asks three times a second.
def _held_back() -> ColumnElement[bool]:
    """Return the condition, for a query of ladders, that a round robin is under way.

    Its bots use every core. Whoever pauses one wants the machine free, but can stop only their own contest's play.
    """
    its_ladder = aliased(Ladder)
    in_contest = select(its_ladder.id).where(its_ladder.contest_id == Ladder.contest_id).correlate(Ladder)
    plays = (Tournament.kind == TournamentKind.ROUND_ROBIN) & ~Tournament.paused
    pauses = Tournament.paused & Tournament.ladder_id.in_(in_contest)
    return exists().where(Tournament.status == Status.RUNNING, plays | pauses).correlate(Ladder)


def is_held_back(session: Session, ladder_id: int) -> bool:
    return session.scalar(select(Ladder.id).where(Ladder.id == ladder_id, _held_back())) is not None


def unfinished_rounds() -> Select[Tournament]:
    return select(Tournament).where(Tournament.status == Status.RUNNING, Tournament.kind == TournamentKind.MATCHMAKING)


def due_ladders(session: Session) -> list[int]:
    """Return the ladders that may have matches worth playing: those with newcomers first, and then by turns."""
    if not server_budget(session):
        return []
    handed_back = unfinished_rounds().where(has_claimable_matches()).with_only_columns(Tournament.ladder_id)
    awake = or_(Ladder.rests_until.is_(None), Ladder.rests_until <= now(), Ladder.id.in_(handed_back))
    due = select(Ladder.id).where(Ladder.open, Ladder.matchmaking, awake, ~_held_back())
    return list(session.scalars(due.order_by(Ladder.rests_until.nulls_first(), Ladder.id)))


def state_of(session: Session, ladder: Ladder) -> str:
    """Return Ladder.matchmaking of league.proto."""
    if not (server_budget(session) and ladder.open and ladder.matchmaking):
        return "off"
    if is_held_back(session, ladder.id):
        return "waiting"
    in_play = session.scalar(unfinished_rounds().where(Tournament.ladder_id == ladder.id).limit(1))
    return "playing" if in_play or ladder.rests_until is None or ladder.rests_until <= now() else "resting"
