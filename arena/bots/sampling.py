"""The house bots of a game that has none of its own: they sample hidden cards, and play each choice out."""

from collections.abc import Sequence
from random import Random
from typing import Final

from arena.games.actions import Action
from arena.games.errors import CannotSampleError
from arena.games.game import View

GLANCE: Final = 60
SEARCH: Final = 1000
"""How many actions each may play out for one decision. A count, unlike a time, repeats under a seed."""


def best_by_playouts(budget: int, view: View, legal: Sequence[Action], rng: Random) -> Action:
    """Try the choices on the same samples. If one round is beyond the budget, only some are tried."""
    candidates = rng.sample(legal, len(legal))
    totals = dict.fromkeys(candidates, 0.0)
    spent, is_first_round = 0, True
    while spent < budget:
        try:
            sample = view.sample_state(rng)
        except CannotSampleError:
            return candidates[0]
        hand = sample.hand
        for tried, action in enumerate(candidates, start=1):
            state = sample.copy()
            state.apply(action)
            spent += 3 + (state.playout(rng) if state.hand == hand else 0)  # A copy costs as much as two actions.
            totals[action] += state.scores()[view.seat]
            if is_first_round and tried > 1 and spent > 2 * budget:
                return max(candidates[:tried], key=totals.__getitem__)
        is_first_round = False
    return max(candidates, key=totals.__getitem__)
