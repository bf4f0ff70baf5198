"""The players' names and the frames that the replay page draws."""

from collections.abc import Iterator, Sequence

from arena.games.actions import Action
from arena.games.replay import Frame, frames
from arena.games.stepping import steps
from arena.league.errors import LimitError
from arena.league.use_cases.matches import Game
from arena.protocol.v1 import league_pb2 as pb
from arena.viewer.packing import pack_frames, seat_marks

MOST_ACTIONS = 20_000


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
    drawn = frames(game.variant, game.deal, game.actions, seat, seat_marks(game.variant.players))
    return pack_frames(drawn, _move_numbers(drawn, game))


def _move_numbers(drawn: Sequence[Frame], game: Game) -> Iterator[int]:
    """Number frames as the open view does. A seat's view skips the actions that it never knew of."""
    state, played = game.variant.start(game.deal, logged=False), 0
    moves = enumerate(((state.to_move, Action(text).kind) for text in steps(state, game.actions)), start=1)
    for frame in drawn:
        if frame.action is not None:
            shown = frame.mover, Action(frame.action).kind
            played = next(number for number, move in moves if move == shown)
        yield played + frame.scene.hand
