"""Starting the round robins that organisers ask for, as soon as their entrants are known."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError, GameError
from arena.games.game import Variant
from arena.league.bots import arrivals
from arena.league.bots.versions import cut_off_by_outage
from arena.league.errors import LimitError
from arena.league.tournaments.costs import Forecast
from arena.league.tournaments.deadlines import Deadlines, start_of
from arena.league.tournaments.eligibility import Eligibility, filler
from arena.league.tournaments.lifecycle import cancel
from arena.league.tournaments.plans import MOST_MATCHES, Tables, start_with_tables
from arena.protocol.formatting import counted, duration
from arena.settings import Settings
from arena.store.columns import now
from arena.store.models import UNDONE, Kind, Settling, Status, Submission, Tournament, Version
from arena.tournament_kinds import PLAN_VERSION, ROUND_ROBIN

_WORTH_A_WARNING_SECONDS = 1800


def eligibility_of(session: Session, tournament: Tournament) -> Eligibility:
    ladder, start = tournament.ladder, start_of(tournament)
    deadlines = Deadlines(session, ladder.contest_id, tournament.selection, start, tournament.started_at)
    return Eligibility(session, deadlines, ladder.outline)


def may_start(session: Session, tournament: Tournament, stored_before: datetime | None = None) -> bool:
    """Say whether the entrants are known, and remote bots have had time to come back.

    They are once the deadlines have passed, any qualifier has ended, and the uploads that could enter are validated.
    All uploads that arrived before `stored_before` are stored. Without it, the server's last report of that counts.
    """
    selection, ladder = tournament.selection, tournament.ladder
    if ladder.trouble or max(selection.deadlines(moment := now())) > moment:
        return False
    if max(selection.deadlines(tournament.created_at)) >= (stored_before or arrivals.reported_stored_before(session)):
        return False
    if selection.qualifier and not session.get_one(Tournament, selection.qualifier.tournament_id).ended:
        return False
    uploads = session.scalars(select(Submission).where(Submission.status.in_(UNDONE)))
    if any(map(eligibility_of(session, tournament).could_enter, uploads.all())):
        return False
    cut_off = [] if selection.hosted_only else cut_off_by_outage(session)
    return not any(each.bot.contest_id == ladder.contest_id and each.plays(ladder.outline) for each in cut_off)


def start_waiting(session: Session, tournament_id: int, settings: Settings) -> bool:
    """Start a tournament that has waited, or cancel it with the cause in its notes."""
    tournament = session.get_one(Tournament, tournament_id)
    if tournament.status != Status.WAITING or not may_start(session, tournament):
        return False
    try:
        start(session, tournament, settings)
    except GameError:
        raise  # It waits for a worker that has the game.
    except ArenaError as refusal:
        tournament.add_notes(str(refusal))
        cancel(session, tournament)
    return True


def start(session: Session, tournament: Tournament, settings: Settings) -> None:
    ladder, asked = tournament.ladder, tournament.selection.qualifier
    qualifier = session.get_one(Tournament, asked.tournament_id) if asked else None
    if qualifier and qualifier.status == Status.CANCELLED and (qualifier.finished_at or now()) > tournament.created_at:
        raise ArenaError(f"Its qualifier, tournament {qualifier.id}, was cancelled.")
    notes: list[str] = []
    eligibility, variant = eligibility_of(session, tournament), ladder.outline
    entries = eligibility.entrants(settings, notes)
    entrants = [entry.version for entry in entries]
    tables = plan_tables(entrants, filler(session, ladder.contest_id), variant, tournament.rounds, notes)
    tournament.terms = replace(tournament.terms, plan_version=PLAN_VERSION)  # It may have waited through an upgrade.
    if wanted := tournament.settling:
        most_rounds = min(wanted.most_rounds, MOST_MATCHES // len(tables))
        tournament.settling = Settling(min(wanted.places, len(entrants)), most_rounds)
    forecast = Forecast(session, variant, tables, settings)
    if (seconds := forecast.seconds(tournament.deals)) > _WORTH_A_WARNING_SECONDS:
        notes.append(
            f"At its start it was expected to take {duration(seconds)} on {counted(forecast.workers, 'worker')}."
        )
    if tournament.seeded and tournament.rated and any(version.bot.competes for version in entrants):
        tournament.rated = False
        notes.append("Not rated: a seed can be guessed, and some entrants belong neither to organisers nor the house.")
    if tournament.rated and not ladder.open:
        tournament.rated = False
        notes.append("Not rated: its ladder is closed.")
    if tournament.hidden and any(version.kind == Kind.REMOTE for version in entrants):
        notes.append(
            "Remote bots see their own games even while it is hidden. To prevent that, enter hosted bots only."
        )
    tournament.add_notes(*notes)
    start_with_tables(session, tournament, eligibility.as_rows(entries), tables)


def plan_tables(entrants: Sequence[Version], house: Version, variant: Variant, rounds: int, notes: list[str]) -> Tables:
    """Return the tables of all the rounds. If there are too few entrants, the notes go into the refusal."""
    if not set(entrants) - {house}:
        raise ArenaError(" ".join([f"Too few bots can play {variant.spec}; a tournament needs two.", *notes]))
    tables: list[list[Version]] = []
    for number in range(rounds):
        planned = ROUND_ROBIN.round(entrants, house, variant.players, number)
        check_match_count(rounds, len(planned))
        tables += planned
    return tables


def check_match_count(rounds: int, matches_a_round: int) -> None:
    if rounds * matches_a_round > MOST_MATCHES:
        raise LimitError(f"A tournament has at most {MOST_MATCHES} matches, and a round takes {matches_a_round}.")


def in_line(session: Session, running: Sequence[Tournament]) -> list[Tournament]:
    """Order round robins for the workers: those never played, and then by how long ago one was."""
    return sorted(running, key=lambda each: (each.served_at or datetime.min.replace(tzinfo=UTC), each.id))
