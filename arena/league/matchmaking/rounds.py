"""Plans matchmaking's matches, a few dozen at a time. Each such round is stored as a tournament, and audited as one."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from random import Random

from sqlalchemy.orm import Session

from arena.games.variants import parse_spec
from arena.league.jobs.leases import has_claimable_matches
from arena.league.jobs.workers import live_workers
from arena.league.matchmaking.contenders import contenders
from arena.league.matchmaking.state import due_ladders, unfinished_rounds
from arena.league.tournaments.eligibility import filler
from arena.league.tournaments.lifecycle import add_single_round, cancel
from arena.league.tournaments.plans import store_plan
from arena.ratings.matchmaking import choose_tables
from arena.ratings.skill import is_provisional
from arena.settings import Settings
from arena.store.columns import now
from arena.store.models import Ladder, MatchmakingUse, Tournament, TournamentKind, Version

_REST = timedelta(hours=1)
"""Any change wakes a ladder. This is for budgets that come back with time, and for a sandbox that has been mended."""
_SHORT_REST = timedelta(seconds=5)


def next_round(session: Session, ladder_id: int, settings: Settings) -> Tournament | None:
    """Return a round that was broken off, or else plan one. If none is worth playing, let the ladder rest."""
    if ladder_id not in due_ladders(session):
        return None
    ladder, own = session.get_one(Ladder, ladder_id), unfinished_rounds().where(Tournament.ladder_id == ladder_id)
    if broken_off := session.scalar(own.where(has_claimable_matches()).order_by(Tournament.id).limit(1)):
        return broken_off
    # Rounds that wait out a failure of the host must not be joined by more, which would fail too.
    if len(session.scalars(own).all()) >= max(len(live_workers(session)), 1):
        ladder.rests_until = now() + _SHORT_REST
        return None
    field, seats = contenders(session, ladder, settings), parse_spec(ladder.spec).players
    versions = {version.id: version for version in field}
    tables = [[versions[id_] for id_ in table] for table in choose_tables(list(field.values()), seats, Random())]
    if not tables:
        ladder.rests_until = now() + _REST
        return None
    seated = Counter(version for table in tables for version in table)
    newcomers_wait = any(each.wanted and is_provisional(each.matches + seated[key]) for key, each in field.items())
    ladder.rests_until = None if newcomers_wait else now()
    _charge(session, ladder, seated)
    return _store_round(session, ladder, tables)


def _charge(session: Session, ladder: Ladder, seated: Counter[Version]) -> None:
    for version, matches in seated.items():
        key = {"ladder_id": ladder.id, "version_id": version.id, "activation": version.bot.activation}
        use = session.get(MatchmakingUse, key) or MatchmakingUse(**key, matches=0)
        use.matches += matches
        session.add(use)


def _store_round(session: Session, ladder: Ladder, tables: Sequence[list[Version]]) -> Tournament:
    variant, tournament = parse_spec(ladder.spec), add_single_round(session, ladder, TournamentKind.MATCHMAKING)
    entrants = {version: version.bot.activation for table in tables for version in table}
    fillers = [filler(session, ladder.contest_id)] * variant.players
    store_plan(session, tournament, entrants, [[*table, *fillers][: variant.players] for table in tables])
    return tournament


def cancel_rounds(session: Session, ladder: Ladder | None = None) -> None:
    """Cancel a ladder's unfinished rounds, or every ladder's."""
    rounds = unfinished_rounds().where(Tournament.ladder_id == ladder.id) if ladder else unfinished_rounds()
    for tournament in session.scalars(rounds).all():
        cancel(session, tournament)


def set_matchmaking(session: Session, ladder: Ladder, on: bool) -> None:
    ladder.matchmaking, ladder.rests_until = on, None
    if not on:
        cancel_rounds(session, ladder)
