"""A final that plays on until its first places are settled."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.games.variants import parse_spec
from arena.league.results.standings import gaps_of
from arena.league.tournaments.plans import add_matches, round_of
from arena.ratings.settling import looks, settled_places
from arena.referee.house import FILLER
from arena.store.models import Entrant, Tournament


def play_on(session: Session, tournament: Tournament) -> bool:
    """Plan more rounds if the places need them and the budget has them. Call it when all that is planned is applied."""
    if not tournament.settle:
        return False
    settled, later = (
        count_settled(session, tournament),
        [n for n in looks(tournament.most_rounds) if n > tournament.rounds],
    )
    # One that has stopped before is only playing a void match again.
    if settled == tournament.settle or not later or tournament.settled is not None:
        tournament.settled = settled
        return False
    own = select(Entrant).where(Entrant.tournament_id == tournament.id).order_by(Entrant.number)
    entrants, seats = session.scalars(own).all(), parse_spec(tournament.ladder.spec).players
    field = [each.version for each in entrants if not each.filler]
    field += [each.version for each in entrants if each.version.bot.name == FILLER] * (seats - len(field))
    rounds = range(tournament.rounds, later[0])
    add_matches(session, tournament, [table for number in rounds for table in round_of(field, seats, number)])
    tournament.rounds = later[0]
    return True


def count_settled(session: Session, tournament: Tournament) -> int:
    session.flush()
    return settled_places(gaps_of(session, tournament), tournament.settle, len(looks(tournament.most_rounds)))
