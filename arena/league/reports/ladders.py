"""Ladders."""

from typing import Any

from sqlalchemy import Row, select
from sqlalchemy.orm import Session, aliased

from arena.games.variants import parse_spec
from arena.league.ladders import find_ladder
from arena.league.reports.paging import page
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.skill import Skill, is_provisional, restart
from arena.store.models import HOUSE, Bot, Ladder, Rating, User, Version

_RATING_COLUMNS = [column for column in Rating.__table__.columns if column.name != "counts"]


def list_ladders(session: Session, request: pb.ListLaddersRequest) -> pb.Ladders:
    ladders = session.scalars(select(Ladder).order_by(Ladder.id))
    return pb.Ladders(ladders=[ladder_message(session, ladder, slice(request.leaders)) for ladder in ladders])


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
    )


def ranked_entries(session: Session, ladder: Ladder) -> list[pb.LadderEntry]:
    """Rank the active version of every bot that has played here, in this version or an earlier one."""
    active = aliased(Version)
    query = (
        select(
            *_RATING_COLUMNS,
            Bot.name,
            Bot.activation.label("current_activation"),
            User.name.label("owner"),
            active.id.label("active_id"),
            active.number,
            active.kind,
            active.variants,
        )
        .join(Bot, Bot.id == Rating.bot_id)
        .join(active, (active.bot_id == Bot.id) & (active.number == Bot.active_number))
        .outerjoin(User, User.id == Bot.owner_id)
        .where(Rating.ladder_id == ladder.id)
        .order_by(Rating.version_id == active.id, Rating.sequence)
    )
    # The last row of each bot is its active version's own, or else the most recent.
    rows = {row.bot_id: row for row in session.execute(query) if not row.variants or ladder.spec in row.variants}
    entries = sorted(map(_active_entry, rows.values()), key=lambda entry: (-entry.rating, entry.bot))
    for index, entry in enumerate(entries):
        tied = index and entry.rating == entries[index - 1].rating
        entry.rank = entries[index - 1].rank if tied else index + 1
        # The range comes from the scores and the rank from TrueSkill; neither is ruled out.
        entry.best_rank = min(entry.best_rank or 1, entry.rank)
        entry.worst_rank = max(min(entry.worst_rank or len(entries), len(entries)), entry.rank)
    return entries


def _active_entry(row: Row[*tuple[Any, ...]]) -> pb.LadderEntry:
    entry = entry_message(row) if row.version_id == row.active_id else pb.LadderEntry()
    if row.version_id != row.active_id or row.activation < row.current_activation:
        start = restart(Skill(row.mu, row.sigma))
        entry.mu, entry.sigma, entry.rating, entry.provisional = start.mu, start.sigma, start.rating, True
    entry.bot, entry.version, entry.owner, entry.kind = row.name, row.number, row.owner or HOUSE, row.kind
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
