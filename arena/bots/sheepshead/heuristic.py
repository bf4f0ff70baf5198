"""`house:heuristic` for the Sheepshead family."""

from collections.abc import Sequence
from random import Random

from arena.games.actions import Action
from arena.games.sheepshead import SheepsheadView


def heuristic(view: SheepsheadView, legal: Sequence[Action], rng: Random) -> Action:
    if view.phase == "pick":
        return legal[sum([view.is_trump(card) for card in view.hand]) >= (3 if view.trump is None else 4)]
    if view.phase == "bury":
        return min(legal, key=lambda action: (view.is_trump(action.args[0]), -view.points(action.args[0])))
    if view.phase != "play":
        return legal[0]
    winners = [action for action in legal if view.beats_trick(action.args[0])]
    if winners:
        return max(winners, key=lambda action: view.strength(action.args[0]))
    return min(legal, key=lambda action: view.points(action.args[0]))
