"""What every arena starts with: its tables, the default ladders, the house bots and an admin."""

import secrets

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.bots.house import HOUSE_BOTS
from arena.games.variants import DEFAULT_SPECS
from arena.league.accounts import local_admin_token
from arena.league.bots.lookup import named_bot
from arena.league.ladders.conditions import publish_defaults
from arena.league.matchmaking.rounds import cancel_rounds
from arena.league.matchmaking.state import publish_budget
from arena.protocol.home import ADMIN_TOKEN_FILE, write_private
from arena.settings import Settings
from arena.store.database import Database
from arena.store.models import Bot, Fact, Kind, Ladder, Status, Version
from arena.store.schema import migrate

RELAY_SECRET = "relay-secret"
RELAY_URL = "relay-url"

_DESCRIPTIONS = {
    "house:random": "Plays any legal action.",
    "house:heuristic": "Plays by a club player's rules of thumb.",
    "house:search": "Samples the hidden cards and plays each choice out.",
}


def open_arena(settings: Settings) -> Database:
    """Return the database, ready for use."""
    database = Database(settings.database)
    migrate(database)
    with database.write() as session:
        known = set(session.scalars(select(Ladder.spec)))
        session.add_all(Ladder(spec=spec) for spec in DEFAULT_SPECS if spec not in known)
        for name in HOUSE_BOTS:
            if named_bot(session, name) is None:
                _add_house_bot(session, name)
        publish_defaults(session, settings.conditions)
        publish_budget(session, settings.matchmaking_budget if settings.matchmaking else 0)
        if not settings.matchmaking:
            cancel_rounds(session)
        if session.get(Fact, RELAY_SECRET) is None:
            session.add(Fact(name=RELAY_SECRET, value=secrets.token_hex(32)))
    return database


def _add_house_bot(session: Session, name: str) -> None:
    session.add(
        Version(
            bot=Bot(name=name, folded_name=name, active_number=1),
            number=1,
            kind=Kind.HOUSE,
            digest=name,
            description=_DESCRIPTIONS[name],
            variants=[],
            status=Status.PASSED,
            seconds_a_decision=0.005 if name == "house:search" else 0.0,
        )
    )


def renew_admin_token(database: Database, settings: Settings) -> None:
    """See that ARENA_HOME holds a working admin token."""
    path = settings.home / ADMIN_TOKEN_FILE
    known = path.read_text().strip() if path.exists() else None
    with database.write() as session:
        token = local_admin_token(session, known)
    if token != known:  # A server must be able to restart on a full disk.
        write_private(path, token)


def fact(session: Session, name: str) -> str:
    return session.scalar(select(Fact.value).where(Fact.name == name)) or ""
