"""Stores a new tournament of any kind, with its entrants and its matches."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import insert
from sqlalchemy.orm import Session

from arena.games.deals import new_key
from arena.games.game import Variant
from arena.league.ladders.conditions import conditions_of
from arena.league.tournaments.eligibility import filler
from arena.ratings.forfeits import current_penalty
from arena.ratings.luck import current_luck_share
from arena.store.columns import now
from arena.store.models import Entrant, Kind, Ladder, Match, Plan, Selection, Status, Terms, Tournament, Version
from arena.tournament_kinds import PLAN_VERSION, TournamentKind

MOST_MATCHES = 200_000
MOST_HANDS_A_MATCH = 500_000
"""A match is held in memory and stored whole."""

Tables = Sequence[Sequence[Version]]


def add_tournament(session: Session, kind: TournamentKind, plan: Plan, seed: str | None = None) -> Tournament:
    """Add a tournament that waits until `start_with_tables` starts it."""
    terms = Terms(conditions_of(session, plan["ladder"]), PLAN_VERSION, forfeit_rule=2)
    tournament = Tournament(**plan, kind=kind, terms=terms, key=new_key(seed), seeded=seed is not None)
    session.add(tournament)
    session.flush()
    return tournament


def start_single_round(
    session: Session,
    kind: TournamentKind,
    ladder: Ladder,
    tables: Tables,
    name: str = "",
    deals: int | None = None,
    subject: Version | None = None,
) -> Tournament:
    """Start a tournament that no organiser planned. The tables are cut or filled up to the variant's size."""
    deals = deals or ladder.outline.match_deals
    plan = Plan(
        ladder=ladder,
        name=name,
        rounds=1,
        deals=deals,
        rated=kind.rated,
        hidden=False,
        selection=Selection(),
        settling=None,
    )
    tournament = add_tournament(session, kind, plan)
    tournament.subject_id = subject.id if subject else None
    versions = {version for table in tables for version in table}
    entrants = [Entrant(version_id=each.id) for each in versions]
    start_with_tables(session, tournament, entrants, filled(session, ladder, tables))
    return tournament


def filled(session: Session, ladder: Ladder, tables: Tables) -> Tables:
    seats, house = ladder.outline.players, filler(session, ladder.contest_id)
    return [[*table, *[house] * seats][:seats] for table in tables]


def start_with_tables(session: Session, tournament: Tournament, entrants: Sequence[Entrant], tables: Tables) -> None:
    """Store the matches and the entrants that they seat, and start the tournament. Any other player is a filler."""
    seated = sorted({version for table in tables for version in table}, key=lambda version: version.bot.folded_name)
    entered = {each.version_id: each for each in entrants}
    for number, version in enumerate(seated):
        entrant = entered.get(version.id) or Entrant(version_id=version.id)
        entrant.tournament_id, entrant.number, entrant.filler = tournament.id, number, version.id not in entered
        session.add(entrant)
    add_matches(session, tournament, tables)
    variant = tournament.ladder.variant
    share = current_luck_share(variant) if any(version.kind == Kind.REMOTE for version in seated) else None
    penalty = current_penalty(variant).points
    tournament.terms = replace(
        tournament.terms, forfeit_penalty=penalty, luck_share=share, adjusts_for_missing=True, luck_within_matches=True
    )
    tournament.needs_sandbox = any(version.needs_sandbox for version in seated)
    tournament.status, tournament.started_at = Status.RUNNING, now()


def add_matches(session: Session, tournament: Tournament, tables: Tables) -> None:
    matches = [
        {
            "tournament_id": tournament.id,
            "ladder_id": tournament.ladder.id,
            "number": number,
            "players": [version.id for version in table],
            "fresh": any(version.kind == Kind.REMOTE for version in table),
        }
        for number, table in enumerate(tables, tournament.matches_total)
    ]
    session.execute(insert(Match), matches)
    tournament.matches_total += len(tables)


def most_deals(variant: Variant) -> int:
    return MOST_HANDS_A_MATCH // (variant.hands * variant.players)
