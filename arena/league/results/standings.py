"""Where a tournament's entrants stand."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, exists, select
from sqlalchemy.orm import Session

from arena.ratings.intervals import ScoreTally
from arena.ratings.settling import looks, settled_places
from arena.ratings.standings import Gaps, Placed, adjusted_standings, needs_adjusting, plain_standings, stated_limit
from arena.store.models import Entrant, Match, Settling, Status, Tournament, TournamentPair

_MOST_REMEMBERED = 32
_remembered: dict[object, dict[int, Placed]] = {}
"""Adjusting reads every pair, and clients that wait for a tournament ask five times a second."""


def placings(session: Session, tournament: Tournament, entrants: Sequence[Row[*tuple[Any, ...]]]) -> dict[int, Placed]:
    """Return, by version id, the place of each entrant that has played and is not disqualified.

    `entrants` has no fillers.
    """
    variant, out = tournament.ladder.outline, tournament.disqualified
    tallies = {
        each.version_id: ScoreTally(*each.tally) for each in entrants if each.matches and each.version_id not in out
    }
    forfeits = sum(each.forfeits for each in entrants) + len(out)
    lost = Match.tournament_id == tournament.id, Match.status.in_((Status.VOID, Status.FAILED, Status.CANCELLED))
    missing = tournament.terms.adjusts_for_missing and bool(session.scalar(select(exists().where(*lost))))
    if not needs_adjusting(tournament.terms.forfeit_rule, forfeits, len(entrants), variant.players, missing):
        seats = variant.players if tournament.terms.luck_within_matches else None
        return plain_standings(tallies, limit_of(tournament), seats)
    state = tournament.key, forfeits, frozenset(tallies.items())
    if (found := _remembered.get(state)) is None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        pairs = TournamentPair.tallies(session, tournament.id)
        found = _remembered[state] = adjusted_standings(pairs, tallies.keys(), variant.score_limit)
    return found


def limit_of(tournament: Tournament) -> float:
    return stated_limit(tournament.ladder.outline.score_limit, tournament.terms.luck_share)


def placings_of(session: Session, tournament: Tournament) -> dict[int, Placed]:
    return placings(session, tournament, _ranked_entrants(session, tournament))


def gaps_of(session: Session, tournament: Tournament) -> Gaps:
    entrants, seats = _ranked_entrants(session, tournament), tournament.ladder.outline.players
    pairs = TournamentPair.tallies(session, tournament.id)
    return Gaps(
        pairs, placings(session, tournament, entrants), one_table=len(entrants) <= seats, limit=limit_of(tournament)
    )


def _ranked_entrants(session: Session, tournament: Tournament) -> Sequence[Row[*tuple[Any, ...]]]:
    own = select(*Entrant.__table__.columns).where(Entrant.tournament_id == tournament.id, ~Entrant.filler)
    return session.execute(own.order_by(Entrant.number)).all()


def count_settled(session: Session, tournament: Tournament, settling: Settling) -> int:
    session.flush()
    return settled_places(gaps_of(session, tournament), settling.places, len(looks(settling.most_rounds)))
