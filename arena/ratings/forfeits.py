"""What a forfeit costs the bot, and how it is kept from moving the others. docs/ratings.md gives the reasons."""

from functools import cache
from math import ceil, floor, isfinite, log10, sqrt
from random import Random
from statistics import fmean, stdev
from typing import Final, NamedTuple

from arena.bots.house import has_heuristic, heuristic
from arena.games.deals import RandomDeal
from arena.games.game import NOBODY, Variant
from arena.ratings.stakes import typical_score

_HANDS_TRIED: Final = 1000
_LEAST_GAMES: Final = 10
_SAFETY_FACTOR: Final = 1.5
"""Multiplies the loss of random play, to allow for opponents who punish it harder than the heuristic does."""
_SWAY: Final = 3.0
"""The most that a bot gains an opponent, or costs it, by choosing one match to forfeit, in units of a match's luck."""
_LEAST_TRUST: Final = 0.01


class Penalty(NamedTuple):
    """The terms of forfeit rule 2. Where a Penalty is None, rule 1 holds: the lowest score of each deal."""

    points: float
    limit: float
    """The variant's `score_limit`."""

    def score(self, as_played: float, par: float) -> float:
        """Return a forfeiter's mean score, given its seat's and the whole table's as they were played out."""
        return max(min(as_played, par) - self.points, -self.limit)


def stated_penalty(variant: Variant, points: float | None) -> Penalty | None:
    """Return a stored tournament's penalty. One that stored no points has rule 1."""
    return None if points is None else Penalty(points, variant.score_limit)


@cache
def current_penalty(variant: Variant) -> Penalty:
    """Return the penalty for new matches: the worst score there is, or else more than random play would lose."""
    if isfinite(variant.score_limit):
        return Penalty(variant.score_limit, variant.score_limit)
    # With no heuristic to measure it by, take random play to lose all that a game typically moves.
    enough = (_measured_loss(variant) if has_heuristic(variant) else _SAFETY_FACTOR * typical_score(variant)) or 1.0
    places = 1 - floor(log10(enough))
    return Penalty(round(ceil(enough * 10**places) / 10**places, places), variant.score_limit)


def _measured_loss(variant: Variant) -> float:
    rng = Random(0)
    games = max(_HANDS_TRIED // variant.hands, _LEAST_GAMES)
    losses = [_loss_of_random_play(variant, game % variant.players, rng) for game in range(games)]
    return _SAFETY_FACTOR * max(fmean(losses), 0.0) + 3 * stdev(losses) / sqrt(games)


def _loss_of_random_play(variant: Variant, seat: int, rng: Random) -> float:
    """Play a game of one random seat among heuristics, and return how far it ends below the table's mean."""
    state = variant.start(RandomDeal(rng), logged=False)
    while (mover := state.to_move) != NOBODY:
        legal = state.legal()
        state.apply(rng.choice(legal) if mover == seat or len(legal) == 1 else heuristic(state.view(mover), legal, rng))
    return fmean(state.scores()) - state.scores()[seat]


def trust(forfeits: float, matches: float, misfit: float = 0.0) -> float:
    """Return the weight that a version's finished matches keep as evidence about its opponents.

    By choosing what to forfeit, it also chooses which results stand. That shifts an opponent's score by at most
    (sway + misfit) · forfeits / matches, against luck of 1 / √matches. This weight keeps the shift below half of the
    luck. `misfit` is how far one of its results may lie from the linear model, in units of a match's luck.
    """
    return max(1 / (1 + ((_SWAY + misfit) * forfeits) ** 2 / max(matches, 1)), _LEAST_TRUST)
