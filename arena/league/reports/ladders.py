"""Ladders and their rankings."""

from typing import Any

from sqlalchemy import Row, select
from sqlalchemy.orm import Session

from arena.games.variants import parse_spec
from arena.league.ladders.conditions import conditions_of
from arena.league.ladders.field import Member, field_of
from arena.league.ladders.lookup import find_ladder
from arena.league.reports.paging import page
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.skill import Skill, is_provisional, restart
from arena.store.models import Ladder, Rating

_RATING_COLUMNS = [column for column in Rating.__table__.columns if column.name != "counts"]


def list_ladders(session: Session, request: pb.ListLaddersRequest) -> pb.Ladders:
    ladders = session.scalars(select(Ladder).order_by(Ladder.id))
    return pb.Ladders(ladders=[ladder_message(session, ladder, slice(request.leaders)) for ladder in ladders])


def ladder_names(session: Session) -> dict[str, str]:
    """Return what each ladder is called, by spec."""
    return {spec: name or spec for spec, name in session.execute(select(Ladder.spec, Ladder.name).order_by(Ladder.id))}


def get_ladder(session: Session, request: pb.GetLadderRequest) -> pb.Ladder:
    return ladder_message(session, find_ladder(session, request.variant), page(request.offset, request.limit))


def ladder_message(session: Session, ladder: Ladder, rows: slice = slice(0)) -> pb.Ladder:
    entries = ranked_entries(session, ladder)
    return pb.Ladder(
        variant=ladder.spec,
        name=ladder.name or ladder.spec,
        open=ladder.open,
        players=parse_spec(ladder.spec).players,
        entries=entries[rows],
        total=len(entries),
        conditions=pb.Conditions(**conditions_of(session, ladder).to_dict()),
    )


def ranked_entries(session: Session, ladder: Ladder) -> list[pb.LadderEntry]:
    """Rank every member of the field whose bot has played here, in this version or another."""
    field = field_of(session, ladder)
    rows: dict[int, Row[*tuple[Any, ...]]] = {}
    ratings = select(*_RATING_COLUMNS).where(Rating.ladder_id == ladder.id).order_by(Rating.sequence)
    for row in session.execute(ratings):
        # A bot goes by its ranked version's own row, or else by its most recent.
        member, earlier = field.get(row.bot_id), rows.get(row.bot_id)
        if member and not (earlier and earlier.version_id == member.version_id):
            rows[row.bot_id] = row
    entries = [_member_entry(field[bot_id], row) for bot_id, row in rows.items()]
    entries.sort(key=lambda entry: (-entry.rating, entry.bot))
    for index, entry in enumerate(entries):
        tied = index and entry.rating == entries[index - 1].rating
        entry.rank = entries[index - 1].rank if tied else index + 1
        # The range comes from the scores and the rank from TrueSkill; neither is ruled out.
        entry.best_rank = min(entry.best_rank or 1, entry.rank)
        entry.worst_rank = max(min(entry.worst_rank or len(entries), len(entries)), entry.rank)
    return entries


def _member_entry(member: Member, row: Row[*tuple[Any, ...]]) -> pb.LadderEntry:
    own = row.version_id == member.version_id
    entry = entry_message(row) if own else pb.LadderEntry()
    if not own or row.activation < member.activation:
        start = restart(Skill(row.mu, row.sigma))
        entry.mu, entry.sigma, entry.rating, entry.provisional = start.mu, start.sigma, start.rating, True
    entry.bot, entry.version, entry.owner, entry.kind = member.bot, member.number, member.owner, member.kind
    return entry


def entry_message(rating: Rating | Row[*tuple[Any, ...]]) -> pb.LadderEntry:
    """Return the figures of an entry, without its names or rank."""
    return pb.LadderEntry(
        rating=Skill(rating.mu, rating.sigma).rating,
        mu=rating.mu,
        sigma=rating.sigma,
        matches=rating.matches,
        score=rating.score,
        low=rating.low,
        high=rating.high,
        best_rank=rating.best_rank or 0,
        worst_rank=rating.worst_rank or 0,
        provisional=is_provisional(rating.weight),
        trend=rating.mu - rating.recent_mus[0],
    )
