"""A stored game as the viewer takes it."""

from collections.abc import Mapping

from arena.league.errors import LimitError
from arena.league.use_cases.matches import Game
from arena.protocol.faults import Fault, FaultKind
from arena.protocol.game_faults import faults_in_game
from arena.protocol.v1 import league_pb2 as pb
from arena.viewer.views import ViewedGame, numbered_names

MOST_ACTIONS = 20_000


def table_names(match: pb.Match) -> list[str]:
    """Name each position. A house bot may hold several, which are then numbered."""
    return numbered_names([player.bot for player in match.players])


def viewed_game(game: Game, deal: int, rotation: int, notes: Mapping[int, str]) -> ViewedGame:
    if len(game.actions) > MOST_ACTIONS:
        raise LimitError(
            f"This game has {len(game.actions):,} actions, and the site draws at most {MOST_ACTIONS:,}. "
            "Download its record, and open it with `arena watch`."
        )
    names = table_names(game.match)
    faults = [
        fault
        for seat, position in enumerate(game.seating)
        for fault in faults_in_game(seat, map(_public_fault, game.match.players[position].fault_list), deal, rotation)
    ]
    seated = [names[position] for position in game.seating]
    return ViewedGame(game.variant, game.deal, game.actions, seated, game.seating, faults, notes)


def _public_fault(fault: pb.Fault) -> Fault:
    place = (fault.deal, fault.action) if fault.HasField("action") else (None, None)
    return Fault(FaultKind(fault.kind), "", fault.forfeit, 0, fault.rotation, *place)
