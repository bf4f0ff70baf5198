"""How much a game typically moves, which sets the scale of ratings, margins and penalties."""

from functools import cache
from math import inf
from random import Random
from statistics import fmean
from typing import Final

from arena.games.deals import RandomDeal
from arena.games.game import Variant
from arena.kit.outlines import Outline
from arena.kit.plain import PlainVariant

_GAMES: Final = 100
_MOST_PLAIN_ACTIONS: Final = 30_000
"""A game in plain Python may be both long and slow."""


@cache
def typical_score(variant: Variant) -> float:
    """Return what a seat typically wins or loses in a game of random play."""
    if isinstance(variant, Outline):
        return variant.facts.typical_score
    rng = Random(0)
    sizes: list[float] = []
    actions, most = 0, _MOST_PLAIN_ACTIONS if isinstance(variant, PlainVariant) else inf
    while len(sizes) < _GAMES * variant.players and actions < most:
        state = variant.start(RandomDeal(rng), logged=False)
        while not state.finished:
            actions += state.playout(rng)
        sizes.extend(map(abs, state.scores()))
    return fmean(sizes)
