"""How much a game typically moves, which sets the scale of ratings, margins and penalties."""

from functools import cache
from random import Random
from statistics import fmean
from typing import Final

from arena.games.deals import RandomDeal
from arena.games.game import Variant
from arena.kit.outlines import Outline

_GAMES: Final = 100


@cache
def typical_score(variant: Variant) -> float:
    """Return what a seat typically wins or loses in a game of random play."""
    if isinstance(variant, Outline):
        return variant.facts.typical_score
    rng = Random(0)
    sizes: list[float] = []
    for _ in range(_GAMES):
        state = variant.start(RandomDeal(rng), logged=False)
        while not state.finished:
            state.playout(rng)
        sizes.extend(map(abs, state.scores()))
    return fmean(sizes)
