"""Better guesses at the hidden cards than an even deal, for bot authors."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from random import Random
from typing import Any

from arena.bots.models import OpponentModel, checked_total
from arena.games.errors import ArenaError
from arena.games.families import family_of, resolve
from arena.games.game import State

_DEALT_FOR_EACH_KEPT = 10
_LEAST_DEALT = 100


def likely_states(
    view: Any,
    count: int,
    rng: Random,
    model: OpponentModel | None = None,
    weight: Callable[[State], float] | None = None,
) -> list[State]:
    """Return states drawn by how well they explain the play, under the model or the house's, times their `weight`."""
    if not isinstance(count, Integral) or int(count) < 1:
        raise ArenaError(f"the count of states is {count!r:.60}; give a whole number that is 1 or more")
    for name, function in (("model", model), ("weight", weight)):
        if function is not None and not callable(function):
            raise ArenaError(f"`{name}` is {function!r:.60}; give a function")
    deal = resolve(family_of(view.variant.spec).likely_states) or _even_states
    dealt = int(count) if weight is None else max(count * _DEALT_FOR_EACH_KEPT, _LEAST_DEALT)
    states: list[State] = deal(view, dealt, rng, model)
    if weight is None:
        return states
    weights = [weight(state.copy()) for state in states]
    checked_total(weights, f"the weight function, asked about {len(states)} states,")
    return [state.copy() for state in rng.choices(states, weights, k=count)]


def _even_states(view: Any, count: int, rng: Random, model: OpponentModel | None) -> list[State]:
    if model is not None:
        raise ArenaError(f"{view.variant.spec} cannot put past moves to a model; judge whole states with `weight`")
    return [view.sample_state(rng) for _ in range(count)]


def state_holding(view: Any, hands: Mapping[int, Iterable[str]], rng: Random) -> State:
    """Return a state in which other seats hold these cards, and the rest are dealt evenly."""
    if not isinstance(hands, Mapping):
        raise ArenaError(f"`hands` is {hands!r:.60}; give a dict from seats to lists of cards")
    checked = {}
    for seat, cards in hands.items():
        if seat not in range(view.variant.players):
            raise ArenaError(f"{seat!r:.60} is not a seat; they run from 0 to {view.variant.players - 1}")
        if seat == view.seat:
            raise ArenaError(f"seat {seat} is your own, so its cards are not hidden")
        if not isinstance(cards, Iterable):
            raise ArenaError(f"seat {seat} is given {cards!r:.60}; give a list of cards")
        checked[int(seat)] = cards.split() if isinstance(cards, str) else [str(card) for card in cards]
    state: State = view.sample_holding(checked, rng)
    return state
