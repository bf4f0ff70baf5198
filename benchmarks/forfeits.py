"""Does any way of forfeiting pay, or move another bot? On real games, under either forfeit rule.

Seven bots are the heuristic with 0% to 60% of its cards played at random, and the eighth plays at random throughout.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations
from random import Random
from typing import Final

import numpy as np

from arena.bots.house import heuristic, random_action
from arena.games.variants import parse_spec
from arena.ratings.designs import Table
from arena.ratings.forfeits import current_penalty
from arena.ratings.skill import scale_of
from benchmarks import leavers
from benchmarks.pools import SPECS, Floats, noisy, play_deal
from tests.ratings.quitters import STRATEGIES, Outcome, others_shift, outcome, own_gain

QUITTERS: Final = {"random": 7, "middling": 3, "best": 0}
OTHER: Final = 2
MATCHES_A_TABLE: Final = 5


class RealGames:
    """Every table's games, and the same with the heuristic in each quitter's place. Matches are drawn from them."""

    bots = 8

    def __init__(self, spec: str) -> None:
        self.variant = variant = parse_spec(spec)
        self.seats, self.scale = variant.players, scale_of(variant)
        self._games = {
            (table, replaced): self._play(table, replaced)
            for table in combinations(range(self.bots), self.seats)
            for replaced in (None, *set(table) & set(QUITTERS.values()))
        }

    def _play(self, table: Table, replaced: int | None) -> Floats:
        policies = [heuristic if bot == replaced else random_action if bot == 7 else noisy(bot / 10) for bot in table]
        deals = range(MATCHES_A_TABLE * self.variant.match_deals)
        return np.array([play_deal(self.variant, policies, f"forfeits/{table}/{deal}", deal).scores for deal in deals])

    def usual(self, table: Table) -> Floats:
        return self._games[table, None].mean(axis=(0, 1))

    def draw(self, table: Table, quitter: int, rng: Random) -> tuple[Floats, Floats]:
        games = self._games[table, None]
        deals = rng.choices(range(len(games)), k=self.variant.match_deals)
        return games[deals], self._games.get((table, quitter), games)[deals]


def judge(games: RealGames, rule: int, rounds: int, runs: int, name: str) -> list[str]:
    quitter = QUITTERS[name]
    penalty = current_penalty(games.variant) if rule == 2 else None
    play = partial(outcome, games, quitter=quitter, other=OTHER, penalty=penalty, rounds=rounds, runs=runs)
    honest, lines = play(None), []
    for label, strategy in STRATEGIES.items():
        pairs = list(zip(honest, play(strategy), strict=True))
        gains = " ".join(f"{own_gain(*pair, quitter):+8.2f}" for pair in pairs)
        shifts = " ".join("{:6.2f} ({:.2f})".format(*others_shift(*pair, quitter)) for pair in pairs)
        lines.append(f"  {name:9}{label:33}{gains}  {shifts}")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rule", type=int, choices=(1, 2), default=2)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--leavers", action="store_true", help="only the remote bots that go away")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        print("\n".join(pool.map(leavers.report, SPECS)), flush=True)
        if options.leavers:
            return
        for spec, games in zip(SPECS, list(pool.map(RealGames, SPECS)), strict=True):
            print(f"\n{spec}, rule {options.rule}; the penalty of rule 2 is {current_penalty(games.variant).points:g}")
            print(f"  The quitter's gain in {', '.join(Outcome._fields)}; the most places that another moves (by luck)")
            for lines in pool.map(partial(judge, games, options.rule, options.rounds, options.runs), QUITTERS):
                print("\n".join(lines), flush=True)


if __name__ == "__main__":
    main()
