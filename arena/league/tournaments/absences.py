"""Matches that wait for a remote bot to come back, and for how long."""

from collections.abc import Collection, Sequence

from sqlalchemy import Select, exists, select, update
from sqlalchemy.orm import Session

from arena.league.callers import Caller
from arena.league.leases import claimable, has_hosted_matches, has_leased_matches, has_playable_remote_matches
from arena.league.tournaments.lifecycle import seating
from arena.league.tournaments.progress import give_up, unplayed_matches
from arena.protocol.formatting import duration
from arena.settings import Settings
from arena.store.database import Database
from arena.store.models import Bot, Checkpoint, Entrant, Kind, Match, Status, Tournament, Version


def with_all_present(session: Session, tournament: Tournament, matches: Sequence[Match]) -> list[Match]:
    """Return the matches that can be played now. Each of the others is marked with a bot that it waits for."""
    absent = {each.version_id for each in _absent(session, tournament)}
    for match in matches:
        match.waits_for_id = next((player for player in match.players if player in absent), None)
    return [match for match in matches if match.waits_for_id is None]


def given_up_on(session: Session, tournament_id: int) -> set[int]:
    """Return the ids of the versions that forfeit whatever they have yet to play of a tournament."""
    return set(session.scalars(select(Entrant.version_id).filter_by(tournament_id=tournament_id, given_up=True)))


def awaited_bots(session: Session, tournament: Tournament) -> list[Entrant]:
    """Return the absent entrants that have matches left."""
    absent = _absent(session, tournament)
    seated = {player for match in unplayed_matches(session, tournament) for player in match.players} if absent else ()
    return [each for each in absent if each.version_id in seated]


def _absent(session: Session, tournament: Tournament) -> list[Entrant]:
    remote = select(Entrant).join(Version).where(Entrant.tournament_id == tournament.id, Version.kind == Kind.REMOTE)
    return [each for each in session.scalars(remote) if not (each.version.online or each.given_up)]


def patience_of(tournament: Tournament, settings: Settings) -> float:
    return settings.patience_seconds if tournament.kind.is_awaited else settings.ladder_patience_seconds


def waiting_notes(session: Session, reader: Caller, bot: Bot, settings: Settings) -> list[str]:
    """Tell a bot's owner which tournaments wait for one of its versions, and for how long."""
    running = session.scalars(seating(bot).order_by(Tournament.id)).all() if reader.owns(bot) else ()
    notes = []
    for tournament in filter(reader.sees, running):
        for entrant in (each for each in awaited_bots(session, tournament) if each.version.bot_id == bot.id):
            left = duration(patience_of(tournament, settings) - entrant.seconds_away)
            notes.append(
                f"Tournament {tournament.id} ({tournament.kind.name}) waits at least {left} more for {bot.name} "
                f"v{entrant.version.number} to connect again. Then that version forfeits the matches that it has "
                f"{'left' if tournament.official else 'begun'}."
            )
    return notes


def add_time_away(database: Database, seconds: float, settings: Settings) -> None:
    """Count time against the absent bots of tournaments that have nothing else to play. Give up on them at last."""
    with database.read() as session:
        if not session.scalar(_stalled().limit(1)):
            return
    with database.write() as session:
        for tournament in session.scalars(_stalled()).all():
            patience = patience_of(tournament, settings)
            for entrant in awaited_bots(session, tournament):
                entrant.seconds_away += seconds
                if entrant.seconds_away >= patience:
                    tournament.add_notes(f"A remote bot was given up on after {duration(patience)} away.")
                    give_up_on(session, tournament, [entrant.version_id])


def _stalled() -> Select[Tournament]:
    """Select the tournaments that have nothing to play until a remote bot comes back."""
    own = Match.tournament_id == Tournament.id
    waits = exists().where(own, claimable(Match), Match.waits_for_id.is_not(None))
    running = select(Tournament).where(Tournament.status == Status.RUNNING, ~Tournament.paused)
    return running.where(waits, ~has_leased_matches(remote=True), ~has_hosted_matches(), ~has_playable_remote_matches())


def give_up_on(session: Session, tournament: Tournament, version_ids: Collection[int]) -> None:
    """Have remote versions forfeit their unfinished matches. Outside a round robin, those not begun are dropped."""
    entrants = Entrant.tournament_id == tournament.id, Entrant.version_id.in_(version_ids)
    session.execute(update(Entrant).where(*entrants).values(given_up=True))
    if not tournament.official:
        theirs = [match for match in unplayed_matches(session, tournament) if set(match.players) & set(version_ids)]
        saved = select(Checkpoint.match_id).where(Checkpoint.match_id.in_([match.id for match in theirs]))
        begun = set(session.scalars(saved))
        unbegun = [match for match in theirs if match.id not in begun]
        give_up(session, tournament, unbegun, "Its remote bot did not come back.")
