"""Creating, starting and cancelling tournaments."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import exists, insert, select, update
from sqlalchemy.orm import Session

from arena.games.deals import new_key
from arena.games.errors import ArenaError
from arena.games.variants import parse_spec
from arena.league.bots.lookup import find_bot
from arena.league.bots.presence import cut_off_by_outage
from arena.league.errors import LimitError
from arena.league.ladders.conditions import conditions_of
from arena.league.ladders.opening import playable_ladder
from arena.league.lookup import find_by_id
from arena.league.names import label
from arena.league.results.apply_results import apply_results
from arena.league.tournaments.eligibility import eligible, filler
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.designs import plan_round
from arena.settings import Settings
from arena.store.columns import now
from arena.store.models import UNDONE, Entrant, Kind, Match, Status, Submission, Tournament, Version

MOST_ROUNDS = 1000
MOST_MATCHES = 200_000
MOST_HANDS_A_MATCH = 500_000
"""A match is held in memory and stored whole."""


def find_tournament(session: Session, tournament_id: int) -> Tournament:
    return find_by_id(session, Tournament, tournament_id, "`arena tournament list` shows them all.")


def checked_plan(session: Session, plan: pb.TournamentPlan, notes: list[str]) -> dict[str, Any]:
    """Return the columns that a Tournament and a Schedule share."""
    ladder = playable_ladder(session, plan.variant, may_open=True, notes=notes)
    variant = parse_spec(ladder.spec)
    most_deals = MOST_HANDS_A_MATCH // (variant.hands * variant.players)
    if plan.rounds > MOST_ROUNDS or plan.deals > most_deals:
        raise LimitError(f"A tournament of {ladder.spec} has at most {MOST_ROUNDS} rounds and {most_deals} deals.")
    bots = {bot.name: bot for bot in (find_bot(session, name) for name in plan.bots)}
    owners = [bot.owner_name for bot in bots.values() if not bot.trusted]
    if twice := sorted({owner for owner in owners if owners.count(owner) > 1}):
        raise ArenaError(f"An owner enters one bot, against collusion. Choose one of {twice[0]}'s.")
    return {
        "ladder": ladder,
        "name": label("name", plan.name),
        "rounds": plan.rounds or 1,
        "deals": plan.deals or variant.match_deals,
        "rated": not plan.unrated,
        "chosen": sorted(bots),
    }


def create(session: Session, plan: pb.TournamentPlan, settings: Settings) -> Tournament:
    """Start a tournament now, or as soon as the uploads that came before it have been validated."""
    notes: list[str] = []
    seed = plan.seed if plan.HasField("seed") else None
    tournament = Tournament(**checked_plan(session, plan, notes), key=new_key(seed), seeded=seed is not None)
    tournament.notes, tournament.conditions = notes, conditions_of(session, tournament.ladder).to_dict()
    session.add(tournament)
    session.flush()
    if may_start(session, tournament):
        _start(session, tournament, settings)
    return tournament


def may_start(session: Session, tournament: Tournament) -> bool:
    """Say whether earlier uploads have been validated, and remote bots have had their chance to come back."""
    uploads = exists().where(Submission.status.in_(UNDONE), Submission.created_at <= tournament.created_at)
    if session.scalar(select(uploads)):
        return False
    return not any(version.plays(tournament.ladder.spec) for version in cut_off_by_outage(session))


def start_waiting(session: Session, tournament_id: int, settings: Settings) -> bool:
    """Nobody is there to hear a refusal, so a tournament that cannot start is cancelled with the cause."""
    tournament = session.get_one(Tournament, tournament_id)
    if tournament.status != Status.WAITING or not may_start(session, tournament):
        return False
    try:
        _start(session, tournament, settings)
    except ArenaError as refusal:
        tournament.notes = [*tournament.notes, str(refusal)]
        cancel(session, tournament)
    return True


def _start(session: Session, tournament: Tournament, settings: Settings) -> None:
    ladder = tournament.ladder
    notes: list[str] = []
    deadline = min(tournament.created_at, ladder.closed_at or tournament.created_at)
    choices = eligible(session, ladder.spec, deadline, tournament.chosen, settings, notes)
    entrants = {choice.version: choice.activation for choice in choices}
    seats = parse_spec(ladder.spec).players
    field = [*entrants, *[filler(session)] * (seats - len(entrants))]
    if len(set(field)) < 2 or not entrants:
        raise ArenaError(" ".join([f"Too few bots can play {ladder.spec}; a tournament needs two.", *notes]))
    tables: list[Sequence[Version]] = []
    for number in range(tournament.rounds):
        planned = plan_round(len(field), seats, number)
        if len(planned) * tournament.rounds > MOST_MATCHES:
            raise LimitError(f"A tournament has at most {MOST_MATCHES} matches, and a round takes {len(planned)}.")
        tables += [[field[index] for index in table] for table in planned]
    if tournament.seeded and tournament.rated and not all(version.bot.trusted for version in entrants):
        tournament.rated = False
        notes.append("Not rated: a seed can be guessed, and some entrants belong neither to admins nor the house.")
    if tournament.rated and not ladder.open:
        tournament.rated = False
        notes.append("Not rated: its ladder is closed.")
    tournament.notes = [*tournament.notes, *notes]
    store_plan(session, tournament, entrants, tables)


def store_plan(
    session: Session, tournament: Tournament, entrants: Mapping[Version, int], tables: Sequence[Sequence[Version]]
) -> None:
    """Fix the entrants, each with its activation, and the matches. Anyone else at a table is a filler."""
    seated = {version for table in tables for version in table}
    session.add_all(
        Entrant(
            tournament_id=tournament.id,
            version_id=version.id,
            activation=entrants.get(version, version.bot.activation),
            filler=version not in entrants,
        )
        for version in seated
    )
    matches = [
        {
            "tournament_id": tournament.id,
            "ladder_id": tournament.ladder.id,
            "number": number,
            "players": [version.id for version in table],
            "fresh": any(version.kind == Kind.REMOTE for version in table),
        }
        for number, table in enumerate(tables)
    ]
    session.execute(insert(Match), matches)
    tournament.needs_sandbox = any(version.needs_sandbox for version in seated)
    tournament.status, tournament.started_at, tournament.matches_total = Status.RUNNING, now(), len(tables)


def cancel(session: Session, tournament: Tournament) -> None:
    """Finished matches stand. Workers find their leases gone, and stop."""
    if tournament.status == Status.FINISHED:
        raise ArenaError(f"Tournament {tournament.id} has already finished.")
    if tournament.status == Status.CANCELLED:
        return
    tournament.status, tournament.finished_at = Status.CANCELLED, now()
    undone = update(Match).where(Match.tournament_id == tournament.id, Match.status.in_(UNDONE))
    session.execute(undone.values(status=Status.CANCELLED))
    apply_results(session, tournament)
