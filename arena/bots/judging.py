"""What a strong player expects from each action, knowing only what the seat knows."""

from collections.abc import Sequence
from random import Random
from typing import Any

from arena.games.actions import Action
from arena.games.families import family_of, resolve

_RANDOM_PLAYOUTS = 32


def action_values(view: Any, legal: Sequence[Action], rng: Random, effort: float = 1.0) -> list[float]:
    """Estimate, in the game's score, what each of these legal actions leads to. Only differences mean anything.

    All actions are played out on the same samples, whose number is in proportion to `effort`. Nothing is pruned or
    shrunk, so calls with independent random numbers have independent errors, and any of the actions may be left out.
    """
    judge = resolve(family_of(view.variant.spec).action_values) or _by_random_playouts
    values: list[float] = judge(view, legal, rng, float(effort))
    return values


def _by_random_playouts(view: Any, legal: Sequence[Action], rng: Random, effort: float) -> list[float]:
    samples, values = max(1, round(effort * _RANDOM_PLAYOUTS)), [0.0] * len(legal)
    for _ in range(samples):
        sample, seed = view.sample_state(rng), rng.getrandbits(64)
        for index, action in enumerate(legal):
            state = sample.copy()
            state.apply(action)
            if state.hand == sample.hand:
                state.playout(Random(seed))
            values[index] += state.scores()[view.seat] / samples
    return values
