"""Whether matchmaking is on, and on which ladders it has work. Only the database says, so that all workers agree."""

from sqlalchemy import Select, exists, or_, select
from sqlalchemy.orm import Session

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


def is_held_back(session: Session) -> bool:
    """Say whether a round robin is under way. Its bots use every core, and whoever pauses it wants the machine free."""
    holds = or_(Tournament.kind == TournamentKind.ROUND_ROBIN, Tournament.paused)
    return bool(session.scalar(select(exists().where(Tournament.status == Status.RUNNING, holds))))


def unfinished_rounds() -> Select[Tournament]:
    return select(Tournament).where(Tournament.status == Status.RUNNING, Tournament.kind == TournamentKind.MATCHMAKING)


def due_ladders(session: Session) -> list[int]:
    """Return the ladders that may have matches worth playing: those with newcomers first, and then by turns."""
    if not server_budget(session) or is_held_back(session):
        return []
    handed_back = unfinished_rounds().where(has_claimable_matches()).with_only_columns(Tournament.ladder_id)
    awake = or_(Ladder.rests_until.is_(None), Ladder.rests_until <= now(), Ladder.id.in_(handed_back))
    due = select(Ladder.id).where(Ladder.open, Ladder.matchmaking, awake)
    return list(session.scalars(due.order_by(Ladder.rests_until.nulls_first(), Ladder.id)))


def state_of(session: Session, ladder: Ladder) -> str:
    """Return Ladder.matchmaking of league.proto."""
    if not (server_budget(session) and ladder.open and ladder.matchmaking):
        return "off"
    if is_held_back(session):
        return "waiting"
    in_play = session.scalar(unfinished_rounds().where(Tournament.ladder_id == ladder.id).limit(1))
    return "playing" if in_play or ladder.rests_until is None or ladder.rests_until <= now() else "resting"
