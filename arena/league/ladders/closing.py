"""Closing a ladder, which freezes its ranking."""

from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.league.ladders.adjusted_scores import ladder_changed
from arena.league.ladders.field import field_of
from arena.league.tournaments.lifecycle import cancel
from arena.store.columns import now
from arena.store.models import FrozenVersion, Ladder, Schedule, Status, Tournament, TournamentKind


def close_ladder(session: Session, ladder: Ladder) -> list[str]:
    """Freeze the ranking, and return what becomes of the ladder's tournaments and schedules."""
    own = Tournament.ladder_id == ladder.id, Tournament.status.in_((Status.WAITING, Status.RUNNING))
    unfinished = session.scalars(select(Tournament).where(*own).order_by(Tournament.id)).all()
    if ladder.open:
        for tournament in unfinished:
            if tournament.kind in (TournamentKind.PLACEMENT, TournamentKind.MATCHMAKING):
                cancel(session, tournament)
            elif tournament.rated and tournament.status == Status.RUNNING:
                tournament.notes = [*tournament.notes, "Matches that end while its ladder is closed are not rated."]
        session.add_all(
            FrozenVersion(ladder_id=ladder.id, version_id=member.version_id, activation=member.activation)
            for member in field_of(session, ladder).values()
        )
        ladder.open, ladder.closed_at = False, now()
        ladder_changed(session, ladder)
    playing_on = [
        f"Tournament {each.id} plays on, but no longer moves the ladder. To stop it: arena tournament cancel {each.id}"
        for each in unfinished
        if not each.ended and each.kind == TournamentKind.ROUND_ROBIN
    ]
    return [*playing_on, *_schedule_notes(session, ladder)]


def _schedule_notes(session: Session, ladder: Ladder) -> Iterator[str]:
    to_come = select(Schedule).where(Schedule.ladder_id == ladder.id, Schedule.next_run_at.is_not(None))
    for schedule in session.scalars(to_come.order_by(Schedule.id)):
        title = f"Schedule {schedule.id}" + (f" ({schedule.name})" if schedule.name else "")
        if schedule.paused:
            yield f"{title} is paused until the ladder opens again."
        else:
            yield (
                f"{title} still runs, unrated, among the versions submitted before the ladder closed. "
                f"To drop it: arena schedule remove {schedule.id}"
            )
