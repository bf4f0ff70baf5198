"""Where a bot lost most in its stored matches, against the others who held the same cards."""

from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.comparison.losses import LOSSES_LISTED, SeatedGame, explain_loss
from arena.games.game import Variant
from arena.league.bots.versions import shown_version
from arena.league.callers import Caller
from arena.league.errors import NotFoundError
from arena.league.ladders.catalogue import find_ladder
from arena.league.results.stored import Result, deals_of
from arena.league.tournaments.lifecycle import hidden_from
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.evidence import TIE_TOLERANCE
from arena.store.models import Bot, Ladder, Match, MatchSeat, Status, Version

_MOST_MATCHES = 20
_ENOUGH_DEALS = 5000
_MOST_DEALS_REPLAYED = 50


class _Shortfall(NamedTuple):
    loss: float
    result: Result
    deal: int
    position: int
    rivals: Sequence[int]


def review(session: Session, reader: Caller, bot: Bot, number: int, spec: str) -> pb.Review:
    version = shown_version(session, bot, number)
    variant, results = _recent(session, reader, version, spec)
    shortfalls = [shortfall for result in results for shortfall in _shortfalls(result, version)]
    worst = sorted((each for each in shortfalls if each.loss > TIE_TOLERANCE), key=lambda each: -each.loss)[
        :_MOST_DEALS_REPLAYED
    ]
    losses = (loss for shortfall in worst if (loss := _explain(session, variant, shortfall)) is not None)
    return pb.Review(
        bot=bot.name,
        version=version.number,
        variant=variant.spec,
        matches=len(results),
        deals=sum(len(result.outcome.scores) for result in results),
        losses=islice(losses, LOSSES_LISTED),
    )


def _recent(session: Session, reader: Caller, version: Version, spec: str) -> tuple[Variant, list[Result]]:
    sat = select(MatchSeat.match_id).where(MatchSeat.version_id == version.id, ~MatchSeat.forfeited)
    played = select(Match).where(Match.id.in_(sat), Match.status == Status.FINISHED, ~Match.fresh)
    played = played.where(Match.tournament_id.not_in(hidden_from(reader))).order_by(
        Match.finished_at.desc(), Match.id.desc()
    )
    ladder_id = Match.ladder_id + 0  # The sum keeps SQLite from reading all of the ladder's matches by its index.
    if spec:
        played = played.where(ladder_id == find_ladder(session, reader.contest_id, spec).id)
    results: list[Result] = []
    if latest := session.scalar(played.limit(1)):
        variant = session.get_one(Ladder, latest.ladder_id).variant
        alike = played.where(ladder_id == latest.ladder_id, Match.rules_version == variant.rules_version)
        for match in session.scalars(alike.limit(_MOST_MATCHES)).all():
            if sum(len(result.outcome.scores) for result in results) < _ENOUGH_DEALS:
                results.append(Result(match))
    if not results:
        raise NotFoundError(
            f"{version.bot.name} v{version.number} has no match{f' of {spec}' if spec else ''} to review. That takes a "
            "finished one that it did not forfeit, with no remote bot at the table. `arena compare` works without."
        )
    return variant, results


def _shortfalls(result: Result, version: Version) -> Iterator[_Shortfall]:
    seats = result.match.seats
    position = next(seat.position for seat in seats if seat.version_id == version.id and not seat.forfeited)
    # A forfeiter's moves were a substitute's.
    if rivals := [seat.position for seat in seats if seat.version_id != version.id and not seat.forfeited]:
        for deal, scores in enumerate(result.as_played.scores):
            yield _Shortfall(
                fmean(scores[rival] for rival in rivals) - scores[position], result, deal, position, rivals
            )


def _explain(session: Session, variant: Variant, shortfall: _Shortfall) -> pb.Loss | None:
    result, deal = shortfall.result, shortfall.deal
    bots = [session.get_one(Version, player).bot.name for player in result.match.players]
    deals = deals_of(result.match)

    def games_of(position: int) -> list[SeatedGame]:
        played = zip(result.outcome.scores[deal], result.actions[deal], strict=True)
        return [
            SeatedGame(variant, deals, deal, rotation, bots, scores, actions, position)
            for rotation, (scores, actions) in enumerate(played)
        ]

    own = {game.seat: game for game in games_of(shortfall.position)}
    loss = explain_loss((own[game.seat], game) for rival in shortfall.rivals for game in games_of(rival))
    if loss is not None:
        loss.match, loss.deal, loss.loss = result.match.id, deal, shortfall.loss
    return loss
