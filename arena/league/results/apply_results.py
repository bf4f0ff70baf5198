"""Adds a tournament's results to its standings and its ladder, in planned order whatever order they came in."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.league.ladders.adjusted_scores import ladder_changed
from arena.league.results.stored import each_result
from arena.league.results.totals import RatingTotals, StandingsTotals
from arena.ratings.skill import LEAST_SIGMA
from arena.store.columns import now
from arena.store.models import UNDONE, Match, Status, Tournament

MOST_AT_ONCE = 150
"""Matches to store, or to apply, in one write. Thousands may end together, and other writers wait meanwhile."""


def apply_results(session: Session, tournament: Tournament) -> None:
    """Apply results that no unplayed match comes before, and end the tournament if none is left.

    If they are too many, `results_wait` is set, and a worker calls this again.
    """
    session.flush()
    own = Match.tournament_id == tournament.id
    unplayed = [session.scalar(select(func.min(Match.number)).where(own, Match.status == status)) for status in UNDONE]
    until = min((number for number in unplayed if number is not None), default=tournament.matches_total)
    ready = select(Match.number).where(own, Match.status == Status.FINISHED, Match.number >= tournament.applied)
    too_far = session.scalar(ready.where(Match.number < until).order_by(Match.number).offset(MOST_AT_ONCE).limit(1))
    # What has ended must not move afterwards.
    tournament.results_wait = too_far is not None and not tournament.ended
    if too_far is not None and tournament.results_wait:
        until = too_far
    if until > tournament.applied:
        _apply(session, tournament, until)
    if until == tournament.matches_total and tournament.status == Status.RUNNING:
        tournament.status, tournament.finished_at = Status.FINISHED, now()


def _apply(session: Session, tournament: Tournament, until: int) -> None:
    ladder = tournament.ladder
    rated = tournament.rated and ladder.open
    standings, ratings = StandingsTotals(session, tournament.id), RatingTotals(ladder.id, session)
    ready = select(Match).where(
        Match.tournament_id == tournament.id,
        Match.number.between(tournament.applied, until - 1),
        Match.status == Status.FINISHED,
    )
    with session.no_autoflush:
        for result in each_result(session, ready.order_by(Match.number)):
            standings.add(result)
            if rated:
                ladder.sequence += 1
                result.match.sequence = ladder.sequence
                skills = ratings.add(result, ladder.sequence)
                # One point of history for each version, however many positions it held.
                for seat in {seat.version_id: seat for seat in result.match.seats}.values():
                    seat.sequence, (seat.mu, seat.sigma) = ladder.sequence, skills[seat.version_id]
    tournament.applied = until
    standings.save()
    if rated:
        if tournament.forfeit_rule > 1:
            ladder.least_sigma = LEAST_SIGMA
        ratings.save(session)
        ladder_changed(session, ladder)
