"""Ladders and their rankings."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.games.variants import parse_spec
from arena.league.ladders.conditions import conditions_of
from arena.league.ladders.lookup import find_ladder
from arena.league.ladders.ranking import Ranked, RatingRow, ranking
from arena.league.matchmaking.state import server_budget, state_of
from arena.league.reports.paging import page
from arena.league.reports.verdicts import ladder_verdict
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.skill import Skill, is_provisional
from arena.store.models import Ladder, Rating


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
        unscored=sum(not entry.HasField("score") for entry in entries),
        verdict=ladder_verdict(entries),
        matchmaking=state_of(session, ladder),
        matchmaking_budget=server_budget(session),
    )


def ranked_entries(session: Session, ladder: Ladder) -> list[pb.LadderEntry]:
    return [_ranked_entry(ranked) for ranked in ranking(session, ladder)]


def _ranked_entry(ranked: Ranked) -> pb.LadderEntry:
    entry, member = entry_message(ranked.own, ranked.skill, ranked.weight), ranked.member
    entry.bot, entry.version, entry.owner, entry.kind = member.bot, member.number, member.owner, member.kind
    entry.rank, (entry.best_rank, entry.worst_rank, entry.too_close_to_next, _) = ranked.rank, ranked.range
    return entry


def entry_message(own: Rating | RatingRow | None, skill: Skill, weight: float) -> pb.LadderEntry:
    """Return the figures of an entry, without its names or ranks."""
    stated = pb.LadderEntry(rating=skill.rating, mu=skill.mu, sigma=skill.sigma, provisional=is_provisional(weight))
    if own is not None:
        trend = own.mu - own.recent_mus[0]
        stated.MergeFrom(pb.LadderEntry(matches=own.matches, score=own.score, low=own.low, high=own.high, trend=trend))
    return stated
