"""Keeps the list of bots that have come to lead a ladder."""

from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.league.ladders.ranking import ranking
from arena.ratings.skill import is_provisional
from arena.store.columns import now
from arena.store.models import Ladder, Leader, Version

_SHORTEST_REIGN = timedelta(hours=1)
"""A leader that is passed sooner is dropped from the list, lest two equal bots fill it."""


def note_leader(session: Session, ladder: Ladder) -> None:
    """Record who is first, if that has changed and is not provisional."""
    first = next(iter(ranking(session, ladder)), None)
    if first is None or is_provisional(first.weight):
        return
    bot_id = session.get_one(Version, first.member.version_id).bot_id
    own = select(Leader).where(Leader.ladder_id == ladder.id).order_by(Leader.id.desc())
    latest = list(session.scalars(own.limit(2)))
    if latest and latest[0].bot_id != bot_id and now() - latest[0].created_at < _SHORTEST_REIGN:
        session.delete(latest.pop(0))
    if not latest or latest[0].bot_id != bot_id:
        session.add(Leader(ladder_id=ladder.id, bot_id=bot_id))
