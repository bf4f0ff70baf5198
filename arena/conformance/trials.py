"""Seeded random games of a variant, and all that a seat is sent of them."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from arena.games.actions import Action
from arena.games.deals import KeyedDeal, new_key
from arena.games.game import State, Variant
from arena.games.turn_text import turn_text
from arena.games.variants import parse_spec
from arena.protocol.families import codec_for

_MOST_ACTIONS = 1_000_000


class CheckError(Exception):
    """The game breaks a promise."""


def require(holds: object, broken: str) -> None:
    if not holds:
        raise CheckError(broken)


class Trial(NamedTuple):
    variant: Variant
    seeds: Sequence[int]


def deal_of(seed: object) -> KeyedDeal:
    return KeyedDeal(new_key(str(seed)))


def random_game(variant: Variant, seed: int | str, actions: list[Action] | None = None) -> Iterator[State]:
    """Yield the one state before each action and at the end, adding the actions to the list."""
    rng, state = Random(seed), variant.start(deal_of(seed))
    for _ in range(_MOST_ACTIONS):
        yield state
        if state.finished:
            return
        legal = state.legal()
        require(legal, f"seat {state.to_move} is to move, and has no legal action")
        # Pass often, or a hand that all pass would hardly ever come up.
        action = Action("pass") if "pass" in legal and rng.random() < 0.4 else rng.choice(legal)
        state.apply(action)
        if actions is not None:
            actions.append(action)
    raise CheckError(f"a random game has not ended after {_MOST_ACTIONS:,} actions")


def played_game(variant: Variant, seed: int | str) -> tuple[State, list[Action]]:
    """Return the final state and the actions of a random game."""
    actions: list[Action] = []
    *_, state = random_game(variant, seed, actions)
    return state, actions


def some_states(trial: Trial, every: int) -> Iterator[State]:
    """Yield the live states at each hand's first moves, where the phases are, and now and then after."""
    for seed in trial.seeds:
        hand, step = 0, 0
        for state in random_game(trial.variant, seed):
            hand, step = state.hand, step + 1 if state.hand == hand else 1
            if not state.finished and ((step < 12 and hand < 3) or (step + seed) % every == 0):
                yield state


def sent_to(variant: Variant, state: State, seat: int) -> dict[str, Any]:
    """Return all that the seat would be sent or shown now."""
    view, events = state.view(seat), state.events(seat)
    return {
        "events": events,
        "view": codec_for(variant).encode_view(view),
        "legal actions": state.legal() if state.to_move == seat else None,
        "scene": state.scene(seat),
        "text": turn_text(variant, view, events[-5:], []),
    }


def fingerprint(trial: Trial) -> str:
    """Return a digest of some games: their actions, events and scores, and the last views."""
    games = [played_game(trial.variant, seed) for seed in trial.seeds]
    told = [(actions, state.scores(), sent_to(trial.variant, state, 0), state.log) for state, actions in games]
    return hashlib.sha256(repr(told).encode()).hexdigest()


if __name__ == "__main__":
    print(fingerprint(Trial(parse_spec(sys.argv[1]), [int(seed) for seed in sys.argv[2:]])))
