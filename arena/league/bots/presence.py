"""Which remote bots are connected. The server keeps renewing each one's mark, and clears it when the bot leaves."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from arena.store.columns import now
from arena.store.database import Database
from arena.store.models import Version

PRESENCE_SECONDS = 15


def mark_online(session: Session, version_ids: Collection[int], online: bool) -> None:
    until = now() + timedelta(seconds=PRESENCE_SECONDS) if online else None
    session.execute(update(Version).where(Version.id.in_(version_ids)).values(online_until=until))


def cut_off_by_outage(session: Session) -> Sequence[Version]:
    """Return the bots whose mark ran out without being cleared: it was the server that went away."""
    return session.scalars(select(Version).where(_ran_out())).all()


def give_up_on_absent(database: Database, present: Collection[int]) -> None:
    """Count the bots that an outage cut off as gone. The server calls this once they have had their grace."""
    with database.read() as session:
        absent = [version.id for version in cut_off_by_outage(session) if version.id not in present]
    if absent:
        with database.write() as session:
            session.execute(update(Version).where(Version.id.in_(absent), _ran_out()).values(online_until=None))


def _ran_out() -> ColumnElement[bool]:
    return Version.online_until <= now()
