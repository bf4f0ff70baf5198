"""What every arena starts with: its tables, the default ladders, the house bots and an admin."""

import logging
import secrets

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.bots.house import HOUSE_BOTS, SLOW_HOUSE_BOTS
from arena.games.variants import default_specs
from arena.league.accounts import LOCAL_ADMIN, accounts_named, add_accounts
from arena.league.bots.versions import named_bot
from arena.league.ladders.catalogue import ladders_of, open_ladder
from arena.league.ladders.conditions import defaults_known, publish_defaults
from arena.league.ladders.games import review_games
from arena.league.matchmaking import cancel_rounds, publish_budget
from arena.league.results.rebuilding import rebuild_ratings, rebuild_standings
from arena.league.tokens import authenticate, issue_token
from arena.league.tournaments.progress import end_if_done, rate_revealed
from arena.protocol.home import ADMIN_TOKEN_FILE, write_private
from arena.settings import Settings
from arena.store.database import Database
from arena.store.facts import RELAY_SECRET
from arena.store.models import DEFAULT_CONTEST, Bot, Contest, Fact, Kind, Ladder, Member, Status, Tournament, Version
from arena.store.schema import migrate

log = logging.getLogger(__name__)

_DESCRIPTIONS = {
    "house:random": "Plays any legal action.",
    "house:heuristic": "Plays by a club player's rules of thumb.",
    "house:search": "Samples the hidden cards and plays each choice out.",
    "house:expert": "Has learned by self-play, and reads the others' play before it plays each choice out.",
}


def open_arena(settings: Settings) -> Database:
    """Return the database, ready for use."""
    database = Database(settings.database, settings.lease_seconds)
    migrate(database)
    count_stored_results(database)
    with database.write() as session:
        review_games(session)
        for contest_id in session.scalars(select(Contest.id).where(Contest.archived_at.is_(None))).all():
            add_house_bots(session, contest_id)
            if contest_id == DEFAULT_CONTEST:
                known = {ladder.spec for ladder in ladders_of(session, contest_id)}
                for spec in (spec for spec in default_specs() if spec not in known):
                    open_ladder(session, contest_id, spec)
        publish_defaults(session, settings.conditions)
        publish_budget(session, settings.matchmaking_budget if settings.matchmaking else 0)
        if not settings.matchmaking:
            cancel_rounds(session)
        if session.get(Fact, RELAY_SECRET) is None:
            session.add(Fact(name=RELAY_SECRET, value=secrets.token_hex(32)))
    return database


def count_stored_results(database: Database) -> None:
    """Bring ladders and standings up to date with the stored matches, which a migration may have left them behind."""
    with database.read() as session:
        ladder_ids = session.scalars(select(Ladder.id).where(Ladder.voids != Ladder.voids_applied)).all()
    for ladder_id in ladder_ids:
        log.info("rating a ladder again from its matches", extra={"ladder": ladder_id})
        rebuild_ratings(database, ladder_id)
    with database.write(lengthy=True) as session:
        if defaults_known(session):  # A server has started since the migration, and counted them.
            return
        behind = select(Tournament).where(Tournament.status == Status.RUNNING, Tournament.ratings_owed)
        for tournament in session.scalars(behind).all():
            rebuild_standings(session, tournament)
            while rate_revealed(session, tournament):
                pass
            end_if_done(session, tournament)


def renew_admin_token(database: Database, settings: Settings) -> None:
    """See that ARENA_HOME holds a working admin token."""
    path = settings.home / ADMIN_TOKEN_FILE
    known = path.read_text().strip() if path.exists() else ""
    with database.write() as session:
        admin = next(iter(accounts_named(session, LOCAL_ADMIN)), None)
        if admin is None:
            (admin,) = add_accounts(session, [LOCAL_ADMIN], DEFAULT_CONTEST, admin=True)
            session.add(Member(contest_id=DEFAULT_CONTEST, user_id=admin.id))
        if authenticate(session, known).id == admin.id:
            return  # Without writing the file, so that a server can restart on a full disk.
        token = issue_token(session, admin.id, ())
    write_private(path, token)


def add_house_bots(session: Session, contest_id: int) -> None:
    """Add the house bots that a contest lacks. Each contest has its own, to rate and retire by itself."""
    for name in HOUSE_BOTS:
        if named_bot(session, contest_id, name) is None:
            version = Version(
                bot=Bot(contest_id=contest_id, name=name, folded_name=name, active_number=1),
                number=1,
                kind=Kind.HOUSE,
                digest=name,
                description=_DESCRIPTIONS[name],
                variants=[],
                status=Status.PASSED,
                seconds_a_decision=SLOW_HOUSE_BOTS.get(name, 0.0),
            )
            session.add(version)
