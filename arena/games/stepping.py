"""Steps through the actions of a game that has been played."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arena.games.actions import Action
from arena.games.deals import Deal
from arena.games.game import State, Variant


class Choice(NamedTuple):
    """A turn at which a seat had more than one legal action, so that its bot was asked."""

    earlier: list[str]
    """All the actions of the hand before this one."""
    legal: list[Action]
    played: str


def steps(state: State, actions: Iterable[str]) -> Iterator[str]:
    """Yield each action while the state stands just before it, and apply it when the next is asked for."""
    for action in actions:
        yield action
        state.apply(action)


def choices(state: State, actions: Iterable[str], seat: int) -> Iterator[Choice]:
    """Step through the actions, and stop only before those that the seat chose."""
    by_hand: dict[int, list[str]] = defaultdict(list)
    for action in steps(state, actions):
        earlier = by_hand[state.hand]
        if state.to_move == seat and len(legal := state.legal()) > 1:
            yield Choice(earlier.copy(), legal, action)
        earlier.append(action)


def state_after(variant: Variant, deal: Deal, actions: Iterable[str]) -> State:
    """Return the state that the actions lead to. It keeps no events."""
    state = variant.start(deal, logged=False)
    for action in actions:
        state.apply(action)
    return state
