"""One stored game, and the frames that the replay page draws."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy.orm import Session

from arena.games.actions import Action
from arena.games.deals import Deal
from arena.games.game import Variant
from arena.games.replay import Frame, frames
from arena.games.variants import parse_spec
from arena.league.errors import LimitError
from arena.league.reports.tournaments import match_messages
from arena.league.results.stored import Result, find_match
from arena.protocol.v1 import league_pb2 as pb

MOST_ACTIONS = 20_000


class Game(NamedTuple):
    match: pb.Match
    variant: Variant
    deal: Deal
    seating: list[int]
    """For each seat, the position in `match.players` of the bot that sat there."""
    actions: list[str]
    scores: list[float]
    """By seat."""


def find_game(session: Session, match_id: int, deal: int, rotation: int) -> Game:
    result = Result(find_match(session, match_id))
    shuffles, seating, actions = result.game(deal, rotation)
    (match,) = match_messages(session, [result.match])
    scores = [result.outcome.scores[deal][rotation][position] for position in seating]
    return Game(match, parse_spec(match.variant), shuffles, seating, actions, scores)


def table_names(match: pb.Match) -> list[str]:
    """Name each position. A house bot may hold several, which are then numbered."""
    bots = [player.bot for player in match.players]
    return [f"{bot} {bots[: index + 1].count(bot)}" if bots.count(bot) > 1 else bot for index, bot in enumerate(bots)]


def packed_frames(game: Game, seat: int | None) -> dict[str, object]:
    """Return the frames for static/frames.js. Most of a scene is as it was, so each distinct part is sent once."""
    if len(game.actions) > MOST_ACTIONS:
        raise LimitError(
            f"This game has {len(game.actions):,} actions, and the site draws at most {MOST_ACTIONS:,}. "
            "Download its record, and read it with `arena replay show`."
        )
    # The page puts the names in, so that a bot called AS is not drawn as the ace of spades.
    marks = [f"{{{number}}}" for number in range(game.variant.players)]
    shots = frames(game.variant, game.deal, game.actions, seat, marks)
    parts: dict[object, int] = {}
    packed = []
    for move, (scene, _, mover, lines) in zip(_move_numbers(shots, game), shots, strict=True):
        shown = [parts.setdefault(part, len(parts)) for part in (scene.facts, scene.middle, *scene.seats)]
        packed.append((move, scene.hand, mover, lines, shown))
    return {"parts": list(parts), "frames": packed}


def _move_numbers(shots: Sequence[Frame], game: Game) -> Iterator[int]:
    """Number frames as the open view does. A seat's view skips the actions that it never knew of."""
    state, played = game.variant.start(game.deal, logged=False), 0
    for shot in shots:
        found = False
        while shot.action is not None and not found:
            action = game.actions[played]
            found = state.to_move == shot.mover and Action(action).kind == Action(shot.action).kind
            state.apply(action)
            played += 1
        yield played + shot.scene.hand
