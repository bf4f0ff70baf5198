"""Pools of real duplicate games among noisy heuristics, played once and reused by a rating benchmark's parts."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, count
from math import ceil, comb
from pathlib import Path
from random import Random
from tempfile import mkdtemp
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.bots.house import Policy, heuristic
from arena.games.actions import Action
from arena.games.deals import MatchDeals, new_key
from arena.games.game import Variant, View
from arena.games.variants import parse_spec
from arena.ratings.designs import Table, plan_round
from arena.ratings.evidence import Evidence

Floats = NDArray[np.float64]

BOTS: Final = 8
"""Bot n plays 10·n% of its cards at random, so a lower number is a stronger bot."""
HANDS: Final = 10_000
SEEDS: Final = 20
SPECS: Final = ("sheepshead", "shithead")

CALIBRATION_SEED: Final = ""
"""The seed of the pools on which the rating constants are chosen."""
HELD_OUT_SEED: Final = "held-out"
"""The seed of the pools on which the ranking is judged. Never tune on these."""


def noisy(share: float) -> Policy:
    """Return the heuristic with a share of its card plays made at random."""

    def policy(view: View, legal: Sequence[Action], rng: Random) -> Action:
        if rng.random() < share and (plays := [action for action in legal if action.kind == "play"]):
            return rng.choice(plays)
        return heuristic(view, legal, rng)

    return policy


class PlayedDeal(NamedTuple):
    scores: Floats
    """By rotation and position."""
    hands: list[Floats]
    """By rotation: the points by hand and position."""
    decisions: int


def play_deal(
    variant: Variant, policies: Sequence[Policy], cards: str, seating: int, streams: Sequence[str] = ()
) -> PlayedDeal:
    """Play the deal of the seed `cards` in every rotation. `streams` varies the bots' random numbers."""
    deal = MatchDeals(new_key(cards), variant.players).deal(0, 0)
    seatings = MatchDeals(new_key("seatings"), variant.players)
    scores, hands, decisions = [], [], 0
    for rotation in range(variant.players):
        order = seatings.seating(seating, rotation)
        rngs = [Random(f"{cards}/{rotation}/{at}/{streams[at] if streams else ''}") for at in order]
        state = variant.start(deal, logged=False)
        while not state.finished:
            seat, legal = state.to_move, state.legal()
            if len(legal) == 1:
                state.apply(legal[0])
            else:
                decisions += 1
                state.apply(policies[order[seat]](state.view(seat), legal, rngs[seat]))
        seats = np.argsort(order)
        scores.append(np.array(state.scores())[seats])
        hands.append(np.array([result.points for result in state.results])[:, seats])
    return PlayedDeal(np.array(scores, dtype=float), hands, decisions)


def cached(folder: Path, name: str, play: Callable[[], Floats]) -> Floats:
    path = folder / f"{name}.npy"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        np.save(path, play())
    games: Floats = np.load(path)
    return games


def parse_arguments(description: str | None, parts: Sequence[str]) -> tuple[Path, Sequence[str]]:
    """Return the folder of the pools and the parts of the benchmark to run."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--pools", type=Path, help="keep the games here; empty it when a bot or rule changes")
    parser.add_argument("--only", choices=parts, action="append", help="run just this part")
    arguments = parser.parse_args()
    return arguments.pools or Path(mkdtemp(prefix="arena-pools-")), arguments.only or parts


class Pool:
    """Every table of the eight bots, with enough deals for SEEDS runs of HANDS hands.

    It suits variants whose game score is the sum of a fixed number of hands. Pools with different seeds share
    neither cards nor the bots' random numbers.
    """

    def __init__(self, spec: str, folder: Path, seed: str) -> None:
        self._seed = seed
        self.variant = variant = parse_spec(spec)
        self.deals_a_run = HANDS // (variant.players * variant.hands)
        # Deals a stride apart are seated alike, so one rotation from each makes a deal with fresh cards.
        self._stride = ceil(SEEDS * self.deals_a_run / comb(BOTS, variant.players) / variant.players)
        self.size = self._stride * variant.players
        tables = list(combinations(range(BOTS), variant.players))
        games = cached(folder / seed, spec, lambda: np.array([self._play(table) for table in tables]))
        self._points = dict(zip(tables, games, strict=True))

    def _play(self, table: Table) -> Floats:
        policies = [noisy(bot / 10) for bot in table]
        first_seating = sum(1 << bot for bot in table) * self._stride
        cards = f"{self._seed}{table}"
        return np.array(
            [
                play_deal(self.variant, policies, f"{cards}/{deal}", first_seating + deal % self._stride).hands
                for deal in range(self.size)
            ]
        )

    def hands(self, table: Table, deals: Sequence[int], fresh: bool) -> Floats:
        """Return points by deal, rotation, hand and position."""
        rotations = np.arange(self.variant.players)
        chosen = np.add.outer(deals, rotations * self._stride * fresh) % self.size
        points: Floats = self._points[table][chosen, rotations]
        return points

    def evidence(self, table: Table, deals: Sequence[int], fresh: bool = False) -> Evidence:
        scores = self.hands(table, deals, fresh).sum(axis=2).mean(axis=1).tolist()
        return Evidence(table, tuple(map(tuple, scores)), (False,) * len(table), fresh, self.variant.match_deals)

    def resampled(self, table: Table, deals: int, rng: Random, fresh: bool = False) -> Evidence:
        """Return a match of deals drawn with replacement, whose long-run scores are exactly the pool's."""
        return self.evidence(table, rng.choices(range(self.size), k=deals), fresh)

    def long_run(self) -> list[float]:
        """Return each bot's mean game score over the whole pool."""
        means = {table: points.sum(axis=2).mean(axis=(0, 1)) for table, points in self._points.items()}
        return [
            float(np.mean([scores[table.index(bot)] for table, scores in means.items() if bot in table]))
            for bot in range(BOTS)
        ]

    def schedule(self, seed: int) -> Iterator[Table]:
        """Yield the tables of one round robin after another, in planned order."""
        for round_number in count(1000 * seed):
            yield from plan_round(BOTS, self.variant.players, round_number)

    def runs(self, match_deals: int) -> Iterator[list[tuple[Table, range]]]:
        """Yield SEEDS runs of at most HANDS hands. A table's deals come round again only once used up."""
        used = dict.fromkeys(self._points, 0)
        for seed in range(SEEDS):
            matches = []
            for _, table in zip(range(self.deals_a_run // match_deals), self.schedule(seed), strict=False):
                matches.append((table, range(used[table], used[table] + match_deals)))
                used[table] += match_deals
            yield matches


def wrong_pairs(ratings: Sequence[float]) -> float:
    """Count the pairs of bots whose ratings are out of the known order. A tie is half wrong."""
    return sum((first < second) + (first == second) / 2 for first, second in combinations(ratings, 2))
