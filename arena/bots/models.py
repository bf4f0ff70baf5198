"""A bot author's model of the other players, by which guesses at the hidden cards are weighted."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from numbers import Real
from random import Random
from typing import Any

from arena.games.actions import Action
from arena.games.errors import ArenaError
from arena.games.game import View

OpponentModel = Callable[[Any, Sequence[Action], Random], str | Mapping[Any, float]]
"""Is given what a house bot is, and returns an action, or a weight for each of some actions."""

_SLIPS = 0.02
"""How often a seat is taken to act at random, so that no play is beyond explaining."""


def chance_under(model: OpponentModel, view: View, legal: Sequence[Action], action: Action, rng: Random) -> float:
    answer = model(view, legal, rng)
    weights = {answer: 1.0} if isinstance(answer, str) else answer
    if not isinstance(weights, Mapping):
        raise ArenaError(f"the model returned {answer!r:.60}; return an action, or a dict of actions and their chances")
    for named in weights:
        if named not in legal:
            raise ArenaError(f"the model named {named!r:.60}, which is not among its legal actions: {', '.join(legal)}")
    total = checked_total(list(weights.values()), "the model")
    return (1 - _SLIPS) * float(weights.get(action, 0.0)) / total + _SLIPS / len(legal)


def checked_total(weights: list[Any], source: str) -> float:
    for weight in weights:
        if not (isinstance(weight, Real) and 0 <= float(weight) < inf):
            raise ArenaError(f"{source} gave a weight of {weight!r:.60}; give finite numbers that are 0 or more")
    if not any(weights):
        raise ArenaError(f"{source} gave no weight above 0")
    return float(sum(weights))
