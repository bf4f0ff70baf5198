"""Takes the luck of the cards out of fresh deals.

A game's *baseline* is the same cards played by house:heuristic in every seat. Over a deal's rotations a bot sits in
each seat once, so its baselines have mean zero whatever the bots do, and subtracting them favours nobody.
In a game with no heuristic of its own, baselines are played at random.
"""

from collections.abc import Sequence
from functools import cache
from random import Random
from statistics import fmean
from typing import Final, NamedTuple

from arena.bots.house import has_heuristic, heuristic
from arena.games.deals import Deal, MatchDeals, RandomDeal, derive
from arena.games.game import NOBODY, Variant

_ACTIONS_TRIED: Final = 15_000
_SLIPS: Final = 0.1
"""The share of its decisions that a bot makes at random, where it stands for an entrant."""


class Baseline(NamedTuple):
    actions: Sequence[str]
    scores: Sequence[float]
    """By seat."""


class Baselines(NamedTuple):
    """Those of a match, by deal and rotation."""

    actions: Sequence[Sequence[Sequence[str]]] = ()
    scores: Sequence[Sequence[Sequence[float]]] = ()
    """Each game's are by position."""


def play_baseline(variant: Variant, deal: Deal, rng: Random, slips: float = 0.0) -> Baseline:
    state, actions = variant.start(deal, logged=False), []
    slips = slips if has_heuristic(variant) else 1.0
    while (seat := state.to_move) != NOBODY:
        legal = state.legal()
        at_random = len(legal) == 1 or rng.random() < slips
        actions.append(rng.choice(legal) if at_random else heuristic(state.view(seat), legal, rng))
        state.apply(actions[-1])
    return Baseline(actions, state.scores())


def baseline_of(variant: Variant, deals: MatchDeals, deal: int, rotation: int) -> Baseline:
    """Play one game's baseline. Its random numbers follow from the key, so that an audit can play it again."""
    cards = deals.deal(deal, rotation)
    return play_baseline(variant, cards, Random(derive(cards.key, "baseline")))


def baselines_of(variant: Variant, deals: MatchDeals, numbers: Sequence[int]) -> Baselines:
    rotations = range(variant.players)
    games = [[baseline_of(variant, deals, deal, rotation) for rotation in rotations] for deal in numbers]
    return Baselines(
        [[game.actions for game in played] for played in games],
        [
            [by_position(game.scores, deals.seating(deal, rotation)) for rotation, game in enumerate(played)]
            for deal, played in zip(numbers, games, strict=True)
        ],
    )


def by_position(by_seat: Sequence[float], seating: Sequence[int]) -> list[float]:
    return [score for _, score in sorted(zip(seating, by_seat, strict=True))]


@cache
def current_luck_share(variant: Variant) -> float:
    """Return how much of a baseline new tournaments subtract: the share of it that shows in another table's scores.

    That is the slope of a regression over seeded games. If a match's own games chose it, it would bias their mean.
    """
    rng, actions, shared, total = Random(0), 0, 0.0, 0.0
    while actions < _ACTIONS_TRIED:
        deal = RandomDeal(rng)
        baseline, other = play_baseline(variant, deal, rng), play_baseline(variant, deal, rng, _SLIPS)
        actions, par = actions + len(baseline.actions), fmean(baseline.scores)
        for expected, score in zip(baseline.scores, other.scores, strict=True):
            shared += (expected - par) * score
            total += (expected - par) ** 2
    return round(min(max(shared / total, 0.0), 1.0), 2) if total else 0.0
