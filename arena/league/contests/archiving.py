"""Archiving a contest, which freezes it for good."""

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.league.bots.submissions import reject
from arena.league.ladders.closing import close_ladder
from arena.league.ladders.lookup import ladder_ids, open_ladders
from arena.league.tournaments.lifecycle import cancel, unfinished
from arena.protocol.formatting import counted
from arena.store.columns import now
from arena.store.models import UNDONE, Bot, Contest, Invite, Schedule, Submission, Tournament, TournamentKind, Version


def archiving_effects(session: Session, contest: Contest) -> list[str]:
    """Say what archiving would do, or refuse it while a tournament is still to end."""
    playing = unfinished(contest.id).where(Tournament.kind == TournamentKind.ROUND_ROBIN)
    if tournament := session.scalar(playing.limit(1)):
        raise ArenaError(
            f"Tournament {tournament.id} has not ended. Wait for it, or `arena tournament cancel {tournament.id}`."
        )
    own = ladder_ids(contest.id)
    hidden = session.scalars(select(Tournament.id).where(Tournament.ladder_id.in_(own), Tournament.hidden)).all()
    to_come = select(func.count()).where(Schedule.ladder_id.in_(own), Schedule.next_run_at.is_not(None))
    effects = [f"The contest {contest.name} is frozen for good, and stays readable to those who can read it now."]
    effects += [f"Tournament {id_} is hidden, and can then never be revealed." for id_ in hidden]
    if schedules := session.scalar(to_come):
        effects.append(f"No more runs come from {counted(schedules, 'schedule')}.")
    return effects


def stop_all_work(session: Session, contest: Contest) -> None:
    """End its invites, schedules, validations and play, and let nothing more begin."""
    session.execute(delete(Invite).where(Invite.contest_id == contest.id))
    session.execute(update(Schedule).where(Schedule.ladder_id.in_(ladder_ids(contest.id))).values(next_run_at=None))
    undone = select(Submission).join(Version).join(Bot).where(Bot.contest_id == contest.id)
    for submission in session.scalars(undone.where(Submission.status.in_(UNDONE))).all():
        reject(session, submission, "The contest was archived before this had been validated.")
    for tournament in session.scalars(unfinished(contest.id)).all():
        cancel(session, tournament)
    contest.archived_at = contest.archived_at or now()
    for ladder in open_ladders(session, contest.id):
        close_ladder(session, ladder)
        ladder.closed_at = contest.archived_at  # So that a copy knows which were open.
