"""What follows when a ladder's ranking may have changed: matchmaking looks again, and a new leader is recorded."""

from datetime import timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.league.ladders.ranking import Ranking
from arena.store.columns import now
from arena.store.models import Bot, Ladder, Leader, Rating

_SHORTEST_REIGN = timedelta(hours=1)
"""A leader that is passed sooner is dropped from the list, or two equal bots would fill it."""


def wake(ladder: Ladder) -> None:
    """Have matchmaking look at the ladder again, in its turn."""
    ladder.rests_until = ladder.rests_until and min(ladder.rests_until, now())


def wake_all(session: Session, contest_id: int) -> None:
    session.execute(update(Ladder).where(Ladder.contest_id == contest_id).values(rests_until=None))


def field_changed(session: Session, bot: Bot) -> None:
    """Call this when a bot has been activated or retired."""
    wake_all(session, bot.contest_id)
    rated_on = select(Rating.ladder_id).where(Rating.bot_id == bot.id)
    for ladder in session.scalars(select(Ladder).where(Ladder.open, Ladder.id.in_(rated_on))).all():
        note_leader(session, ladder)


def note_leader(session: Session, ladder: Ladder) -> None:
    """Record who is first, if that has changed and is neither provisional nor shared."""
    firsts = [entry for entry in Ranking(session, ladder).entries if entry.standing.rank == 1]
    if len(firsts) != 1 or firsts[0].standing.to_settle:
        return
    own = select(Leader).where(Leader.ladder_id == ladder.id).order_by(Leader.id.desc())
    latest, bot_id = list(session.scalars(own.limit(2))), firsts[0].member.bot_id
    if latest and latest[0].bot_id != bot_id and now() - latest[0].created_at < _SHORTEST_REIGN:
        session.delete(latest.pop(0))
    if not latest or latest[0].bot_id != bot_id:
        session.add(Leader(ladder_id=ladder.id, bot_id=bot_id))
