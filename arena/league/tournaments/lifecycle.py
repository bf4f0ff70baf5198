"""Creating, starting, pausing and cancelling tournaments."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from arena.games.deals import new_key
from arena.games.errors import ArenaError
from arena.games.game import Variant
from arena.games.variants import parse_spec
from arena.league.bots.lookup import find_bot
from arena.league.bots.presence import cut_off_by_outage
from arena.league.errors import LimitError
from arena.league.jobs.checkpoints import drop_checkpoints
from arena.league.ladders.conditions import conditions_of
from arena.league.ladders.opening import playable_ladder
from arena.league.lookup import find_by_id
from arena.league.names import label
from arena.league.results.apply_results import apply_results
from arena.league.tournaments.eligibility import eligible, filler
from arena.league.tournaments.forecast import Forecast
from arena.protocol.formatting import counted, duration
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.designs import plan_round
from arena.ratings.forfeits import current_penalty
from arena.settings import Settings
from arena.store.columns import now
from arena.store.models import (
    UNDONE,
    Bot,
    Entrant,
    Kind,
    Ladder,
    Match,
    Status,
    Submission,
    Tournament,
    TournamentKind,
    Version,
)

_WORTH_A_WARNING_SECONDS = 1800
MOST_ROUNDS = 1000
MOST_MATCHES = 200_000
MOST_HANDS_A_MATCH = 500_000
"""A match is held in memory and stored whole."""


def find_tournament(session: Session, tournament_id: int) -> Tournament:
    return find_by_id(session, Tournament, tournament_id, "`arena tournament list` shows them all.")


def most_deals(variant: Variant) -> int:
    return MOST_HANDS_A_MATCH // (variant.hands * variant.players)


def checked_size(variant: Variant, plan: pb.TournamentPlan) -> tuple[int, int]:
    """Return the plan's rounds and deals, with their defaults."""
    if plan.rounds > MOST_ROUNDS or plan.deals > most_deals(variant):
        raise LimitError(
            f"A tournament of {variant.spec} has at most {MOST_ROUNDS} rounds and {most_deals(variant)} deals."
        )
    return plan.rounds or 1, plan.deals or variant.match_deals


def chosen_bots(session: Session, plan: pb.TournamentPlan) -> list[str]:
    """Return the names of the plan's bots, as the arena spells them."""
    bots = {bot.name: bot for bot in (find_bot(session, name) for name in plan.bots)}
    owners = [bot.owner_name for bot in bots.values() if not bot.trusted]
    if twice := sorted({owner for owner in owners if owners.count(owner) > 1}):
        raise ArenaError(f"An owner enters one bot, against collusion. Choose one of {twice[0]}'s.")
    return sorted(bots)


def checked_plan(session: Session, plan: pb.TournamentPlan, notes: list[str]) -> dict[str, Any]:
    """Return the columns that a Tournament and a Schedule share."""
    ladder = playable_ladder(session, plan.variant, may_open=True, notes=notes)
    rounds, deals = checked_size(parse_spec(ladder.spec), plan)
    return {
        "ladder": ladder,
        "name": label("name", plan.name),
        "rounds": rounds,
        "deals": deals,
        "rated": not plan.unrated,
        "chosen": chosen_bots(session, plan),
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


def add_single_round(session: Session, ladder: Ladder, kind: TournamentKind, **columns: object) -> Tournament:
    """Add a tournament that no organiser planned: by default rated, and of default matches. `store_plan` starts it."""
    usual = {"name": "", "rounds": 1, "deals": parse_spec(ladder.spec).match_deals, "rated": True, "chosen": []}
    conditions = conditions_of(session, ladder).to_dict()
    tournament = Tournament(ladder=ladder, kind=kind, key=new_key(), conditions=conditions, **usual | columns)
    session.add(tournament)
    session.flush()
    return tournament


def _deadline(tournament: Tournament) -> datetime:
    return min(tournament.created_at, tournament.ladder.closed_at or tournament.created_at)


def may_start(session: Session, tournament: Tournament) -> bool:
    """Say whether the uploads that could enter have been validated, and remote bots have had time to come back."""
    spec, chosen = tournament.ladder.spec, tournament.chosen
    uploads = select(Submission).where(Submission.status.in_(UNDONE), Submission.created_at <= _deadline(tournament))
    for upload in session.scalars(uploads):
        if (not upload.variants or spec in upload.variants) and (not chosen or upload.version.bot.name in chosen):
            return False
    return not any(version.plays(spec) for version in cut_off_by_outage(session))


def start_waiting(session: Session, tournament_id: int, settings: Settings) -> bool:
    """Start a tournament that has waited, or cancel it with the cause, as nobody would hear a refusal."""
    tournament = session.get_one(Tournament, tournament_id)
    if tournament.status != Status.WAITING or not may_start(session, tournament):
        return False
    try:
        _start(session, tournament, settings)
    except ArenaError as refusal:
        tournament.notes = [*tournament.notes, str(refusal)]
        cancel(session, tournament)
    return True


def plan_tables(
    session: Session, entrants: Sequence[Version], spec: str, rounds: int, notes: Sequence[str]
) -> list[list[Version]]:
    """Return the tables of all the rounds. The notes say who was left out, should there be too few."""
    seats = parse_spec(spec).players
    field = [*entrants, *[filler(session)] * (seats - len(entrants))]
    if len(set(field)) < 2 or not entrants:
        raise ArenaError(" ".join([f"Too few bots can play {spec}; a tournament needs two.", *notes]))
    tables: list[list[Version]] = []
    for number in range(rounds):
        planned = plan_round(len(field), seats, number)
        if len(planned) * rounds > MOST_MATCHES:
            raise LimitError(f"A tournament has at most {MOST_MATCHES} matches, and a round takes {len(planned)}.")
        tables += [[field[index] for index in table] for table in planned]
    return tables


def _start(session: Session, tournament: Tournament, settings: Settings) -> None:
    ladder = tournament.ladder
    notes: list[str] = []
    choices = eligible(session, ladder.spec, _deadline(tournament), tournament.chosen, settings, notes)
    entrants = {choice.version: choice.activation for choice in choices}
    tables = plan_tables(session, list(entrants), ladder.spec, tournament.rounds, notes)
    forecast = Forecast(session, parse_spec(ladder.spec), tables, settings)
    if (seconds := forecast.seconds(tournament.deals)) > _WORTH_A_WARNING_SECONDS:
        notes.append(
            f"At its start it was expected to take {duration(seconds)} on {counted(forecast.workers, 'worker')}."
        )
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
    tournament.forfeit_penalty = current_penalty(parse_spec(tournament.ladder.spec)).points
    tournament.needs_sandbox = any(version.needs_sandbox for version in seated)
    tournament.status, tournament.started_at, tournament.matches_total = Status.RUNNING, now(), len(tables)


def set_paused(tournament: Tournament, paused: bool) -> None:
    """Pause or resume. Workers notice a pause at their next checkpoint, and finish the games that are in flight."""
    if tournament.ended:
        raise ArenaError(f"Tournament {tournament.id} is {tournament.status}, so it cannot be paused or resumed.")
    tournament.paused = paused


def cancel(session: Session, tournament: Tournament) -> None:
    """End a tournament. Finished matches stand; workers find their leases gone, and stop."""
    if tournament.status == Status.FINISHED:
        raise ArenaError(f"Tournament {tournament.id} has already finished.")
    if tournament.status == Status.CANCELLED:
        return
    tournament.status, tournament.finished_at = Status.CANCELLED, now()
    undone = update(Match).where(Match.tournament_id == tournament.id, Match.status.in_(UNDONE))
    drop_checkpoints(session, select(Match.id).where(Match.tournament_id == tournament.id))
    session.execute(undone.values(status=Status.CANCELLED))
    apply_results(session, tournament)


def cancel_unasked_matches(session: Session, bot: Bot) -> None:
    """Cancel the matchmaking rounds and challenges that seat a bot."""
    entered = select(Entrant.tournament_id).join(Version).where(Version.bot_id == bot.id)
    kinds = TournamentKind.MATCHMAKING, TournamentKind.CHALLENGE
    running = Tournament.status == Status.RUNNING, Tournament.kind.in_(kinds), Tournament.id.in_(entered)
    for tournament in session.scalars(select(Tournament).where(*running)).all():
        cancel(session, tournament)
