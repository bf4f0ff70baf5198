"""Does matchmaking find the top ten of 60 in fewer matches than round robins, and do its intervals hold?

Bot n is the heuristic with n/60 of 70% of its cards played at random, so the order is known. Every match is played
for real, on cards of its own. The matchmaker's constants were chosen with --model, which plays no card.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations
from math import sqrt, tanh
from random import Random
from typing import Final, NamedTuple

import numpy as np

from arena.games.deals import MatchDeals, new_key
from arena.games.game import NOBODY
from arena.games.variants import parse_spec
from arena.ratings.evidence import Evidence
from arena.settings import Settings
from benchmarks.pools import SPECS, Floats, noisy
from tests.ratings.ladder import Ladder

BOTS: Final = 60
TOP: Final = 10
MOST_NOISE: Final = 0.7
SAVING: Final = 2.5
LOOKS: Final = {"sheepshead": (300, 400, 500, 600), "shithead": (600, 720, 840, 960)}
"""The numbers of matches at which matchmaking is judged. Round robins are judged at SAVING times as many."""
BUDGET: Final[int] = Settings.model_fields["matchmaking_budget"].default
_MODELS: Final = {"sheepshead": (0.8, 1.1), "shithead": (0.36, 0.6)}
"""How far the best bot is above the mean, and a deal's luck."""

Play = Callable[[Sequence[int], Random], list[list[float]]]


def real_match(spec: str, table: Sequence[int], rng: Random) -> list[list[float]]:
    """Return the scores by deal and position."""
    variant, policies = parse_spec(spec), [noisy(MOST_NOISE * bot / BOTS) for bot in table]
    deals, scores = MatchDeals(new_key(str(rng.random())), len(table)), np.zeros((variant.match_deals, len(table)))
    for deal in range(variant.match_deals):
        for rotation in range(len(table)):
            state, seating = variant.start(deals.deal(deal, rotation), logged=False), deals.seating(deal, rotation)
            while (seat := state.to_move) != NOBODY:
                legal = state.legal()
                state.apply(legal[0] if len(legal) == 1 else policies[seating[seat]](state.view(seat), legal, rng))
            scores[deal, seating] += state.scores()
    return (scores / len(table)).tolist()


def modelled_match(spec: str, table: Sequence[int], rng: Random) -> list[list[float]]:
    (reach, luck), variant = _MODELS[spec], parse_spec(spec)
    strengths = np.array([reach * (1 - 2 * bot / (BOTS - 1)) for bot in table])
    edges = (strengths - strengths.mean()) * len(table) / (len(table) - 1)
    expected = np.array([tanh(edge) for edge in edges]) if variant.score_limit == 1 else edges
    lucks = np.random.default_rng(rng.getrandbits(32)).normal(0, luck, (variant.match_deals, len(table)))
    return (expected + (lucks - lucks.mean(axis=1, keepdims=True)) * sqrt(len(table) / (len(table) - 1))).tolist()


def wrong_at_top(order: Sequence[int]) -> int:
    """Count the pairs in the wrong order of which at least one belongs in the top ten."""
    return sum(lower < min(upper, TOP) for upper, lower in combinations(order, 2))


class Run(NamedTuple):
    wrong: list[int]
    """At each look."""
    intervals: Floats
    """By look and bot: the adjusted score, the ends of its interval, and the range of ranks."""
    means: Floats
    """Each bot's plain mean score."""


def run(spec: str, play: Play, chosen: bool, seed: str) -> Run:
    variant, rng = parse_spec(spec), Random(f"{seed}/{spec}/{chosen}")
    ladder = Ladder(range(BOTS), variant.players)
    tables: Iterator[list[int]] = ladder.matchmaking(BUDGET, rng) if chosen else ladder.round_robins(rng)
    wrong, intervals = [], []
    for look in LOOKS[spec]:
        while ladder.matches < look * (1 if chosen else SAVING):
            table = next(tables)
            scores = tuple(map(tuple, play(table, rng)))
            ladder.add(Evidence(tuple(table), scores, (False,) * len(table), False, variant.match_deals, 2))
        wrong.append(wrong_at_top(ladder.order()))
        found, ranges = ladder.estimates(), ladder.ranges()
        intervals.append([(*found[bot][:3], *ranges[bot][:2]) for bot in range(BOTS)])
    return Run(wrong, np.array(intervals), np.array([ladder.scores[bot].interval().score for bot in range(BOTS)]))


def true_scores(round_robins: Sequence[Run]) -> Floats:
    """Return a smooth curve through the plain means of all the round robins, which matchmaking had no part in."""
    means = np.mean([each.means for each in round_robins], axis=0)
    return np.polynomial.Polynomial.fit(range(BOTS), means, 4)(np.arange(BOTS))


def report(spec: str, even: Sequence[Run], chosen: Sequence[Run]) -> None:
    truth, places = true_scores(even), np.arange(1, BOTS + 1)
    print(f"\n{spec}: {len(chosen)} runs of each; wrong pairs that involve the true top ten")
    for name, runs, factor in (("round robins", even, SAVING), ("matchmaking", chosen, 1)):
        wrong = np.array([each.wrong for each in runs])
        _, low, high, best, worst = np.moveaxis(np.array([each.intervals for each in runs]), -1, 0)
        held, ranks_held = (low <= truth) & (truth <= high), (best <= places) & (places <= worst)
        looks = "  ".join(
            f"{look * factor:.0f}: {mean:4.1f}" for look, mean in zip(LOOKS[spec], wrong.mean(axis=0), strict=True)
        )
        error = wrong.mean(axis=1).std(ddof=1) / sqrt(len(runs))
        print(f"  {name:13} {looks}  mean {wrong.mean():.1f} ± {error:.1f}")
        coverage = f"intervals hold {held.mean():.1%} (top ten {held[..., :TOP].mean():.1%})"
        print(f"  {'':13} {coverage}, ranges {ranks_held.mean():.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", action="store_true", help="draw the scores from a Gaussian model")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--spec", choices=SPECS, action="append")
    options = parser.parse_args()
    seeds = [f"{'model' if options.model else 'held-out'}/{number}" for number in range(max(options.runs, 2))]
    with ProcessPoolExecutor() as pool:
        for spec in options.spec or SPECS:
            play = partial(modelled_match if options.model else real_match, spec)
            report(spec, *(list(pool.map(partial(run, spec, play, chosen), seeds)) for chosen in (False, True)))


if __name__ == "__main__":
    main()
