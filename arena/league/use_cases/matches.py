"""Matches and their games."""

from typing import NamedTuple

from arena.games.deals import Deal
from arena.games.game import Variant
from arena.games.variants import parse_spec
from arena.league.accounts import Caller
from arena.league.reports import tournaments as reports
from arena.league.results import corrections
from arena.league.results.stored import Result, deals_of, find_match
from arena.league.use_cases.gate import Arena, Call, in_steps, reads
from arena.league.use_cases.permissions import ADMIN, ANYONE
from arena.protocol.v1 import league_pb2 as pb

DealScores = list[list[tuple[int, float]]]
"""By rotation and seat: the position of the bot that sat there, and its score."""


class ScoresRequest(NamedTuple):
    id: int
    """The match's."""
    deals: slice


class MatchScores(NamedTuple):
    """A match with the scores of some of its deals. There are none until it has finished."""

    match: pb.Match
    deals: dict[int, DealScores]


class GameRequest(NamedTuple):
    id: int
    """The match's."""
    deal: int
    rotation: int


class Game(NamedTuple):
    """One stored game, with all that a replay needs."""

    match: pb.Match
    variant: Variant
    deal: Deal
    seating: list[int]
    """For each seat, the position in `match.players` of the bot that sat there."""
    actions: list[str]
    scores: list[float]
    """By seat."""


@reads(ANYONE)
def list_matches(call: Call, request: pb.ListMatchesRequest) -> pb.Matches:
    return reports.list_matches(call.session, request)


@reads(ANYONE)
def get_match(call: Call, request: pb.GetMatchRequest) -> pb.Match:
    """Return a match, with the details of only those faults that the caller's own bots made."""
    return reports.get_match(call.session, request, call.caller)


@reads(ANYONE)
def get_scores(call: Call, request: ScoresRequest) -> MatchScores:
    stored = find_match(call.session, request.id)
    (match,) = reports.match_messages(call.session, [stored], call.caller)
    if not stored.games:
        return MatchScores(match, {})
    scores, deals = Result(stored).outcome.scores, deals_of(stored)

    def by_seat(deal: int) -> DealScores:
        return [
            [(position, by_position[position]) for position in deals.seating(deal, rotation)]
            for rotation, by_position in enumerate(scores[deal])
        ]

    return MatchScores(match, {deal: by_seat(deal) for deal in range(len(scores))[request.deals]})


@reads(ANYONE)
def get_game(call: Call, request: GameRequest) -> Game:
    result = Result(find_match(call.session, request.id))
    shuffles, seating, actions = result.game(request.deal, request.rotation)
    (match,) = reports.match_messages(call.session, [result.match], call.caller)
    scores = [result.outcome.scores[request.deal][request.rotation][position] for position in seating]
    return Game(match, parse_spec(match.variant), shuffles, seating, actions, scores)


@in_steps(ADMIN)
def void_matches(arena: Arena, _: Caller, request: pb.VoidMatchesRequest) -> pb.VoidMatchesResponse:
    return pb.VoidMatchesResponse(voided=corrections.void(arena.database, request.match, request.bot, request.reason))
