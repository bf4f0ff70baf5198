"""Matches and their games."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlalchemy.orm import Session

from arena.games.deals import Deal
from arena.games.game import Variant
from arena.games.variants import parse_spec
from arena.league.callers import Caller
from arena.league.contests.log import record
from arena.league.contests.state import require_open
from arena.league.reports import matches as reports
from arena.league.results import disputes, records
from arena.league.results.notes import own_notes
from arena.league.results.rebuilding import rebuild_ratings
from arena.league.results.stored import Result, deals_of, find_match
from arena.league.use_cases.gate import Arena, Call, in_steps, reads
from arena.league.use_cases.permissions import ORGANISER, VIEWER
from arena.protocol.formatting import counted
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


@reads(VIEWER)
def list_matches(call: Call, request: pb.ListMatchesRequest) -> pb.Matches:
    return reports.list_matches(call.session, call.caller, request)


@reads(VIEWER)
def get_match(call: Call, request: pb.GetMatchRequest) -> pb.Match:
    """Return a match, with the details of only those faults that the caller's own bots made."""
    return reports.get_match(call.session, call.caller, request)


@reads(VIEWER)
def get_scores(call: Call, request: ScoresRequest) -> MatchScores:
    stored = find_match(call.session, call.caller, request.id)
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


@reads(VIEWER)
def get_game(call: Call, request: GameRequest) -> Game:
    result = Result(find_match(call.session, call.caller, request.id))
    shuffles, seating, actions = result.game(request.deal, request.rotation)
    (match,) = reports.match_messages(call.session, [result.match], call.caller)
    scores = [result.outcome.scores[request.deal][request.rotation][position] for position in seating]
    return Game(match, parse_spec(match.variant), shuffles, seating, actions, scores)


@reads(VIEWER)
def get_notes(call: Call, request: GameRequest) -> dict[int, str]:
    """Return the notes of the caller's own bots in a game, by the index of the action. Organisers get no others."""
    match = find_match(call.session, call.caller, request.id)
    return own_notes(call.session, call.caller, match, request.deal, request.rotation)


@reads(VIEWER)
def export_records(call: Call, request: pb.ExportRecordsRequest) -> Iterator[bytes]:
    return records.export_records(call.arena.database, call.session, call.caller, request)


@in_steps(ORGANISER)
def void_matches(arena: Arena, caller: Caller, request: pb.VoidMatchesRequest) -> pb.VoidMatchesResponse:
    return _correct(arena, caller, request, "tournament void", disputes.void)


@in_steps(ORGANISER)
def restore_matches(arena: Arena, caller: Caller, request: pb.VoidMatchesRequest) -> pb.VoidMatchesResponse:
    return _correct(arena, caller, request, "tournament unvoid", disputes.restore)


@in_steps(ORGANISER)
def replay_matches(arena: Arena, caller: Caller, request: pb.VoidMatchesRequest) -> pb.VoidMatchesResponse:
    return _correct(arena, caller, request, "tournament rematch", disputes.replay)


def _correct(
    arena: Arena,
    caller: Caller,
    request: pb.VoidMatchesRequest,
    action: str,
    change: Callable[[Session, Caller, pb.VoidMatchesRequest], disputes.Correction],
) -> pb.VoidMatchesResponse:
    """Make a correction. A preview makes it too, and takes it back, so the two cannot disagree."""
    with arena.database.write() as session, session.begin_nested() as changes:
        require_open(session, caller.contest_id)
        made = change(session, caller, request)
        where = f"match {request.match}" if request.match else counted(made.matches, "match", "matches")
        detail = where + f" of tournament {request.tournament}" * bool(request.tournament)
        record(session, caller._replace(reason=request.reason or caller.reason), action, detail, bot=made.bot)
        if request.dry_run:
            changes.rollback()
    for ladder_id in () if request.dry_run else made.ladder_ids:
        rebuild_ratings(arena.database, ladder_id)
    return pb.VoidMatchesResponse(voided=made.matches, effects=made.effects)
