"""How often a final that stops once its places are settled declares a wrong one.

The deals are real, played by copies of one bot. Shuffling who gets which score makes the bots exactly equal, which is
the hardest case. Known leads are then added to some.
"""

from collections.abc import Sequence
from random import Random
from statistics import fmean

from arena.games.variants import parse_spec
from arena.ratings.designs import Table
from arena.ratings.evidence import Evidence
from benchmarks.pools import noisy, play_deal
from tests.ratings.finals import is_wrong, play_final

DEALS, FINALS, MOST_ROUNDS = 1000, 200, 20
LEADS = {"sheepshead": 0.3, "shithead": 0.05}


def measure(spec: str, deals: Sequence[Sequence[float]], steps: Sequence[int], places: int) -> str:
    variant, rng, strengths = parse_spec(spec), Random(1), [step * LEADS[spec] for step in steps]

    def play(table: Table) -> Evidence:
        total, seats = sum(strengths[bot] for bot in table), len(table)
        leads = [strengths[bot] - (total - strengths[bot]) / (seats - 1) for bot in table]
        drawn = (rng.sample(deal, seats) for deal in rng.choices(deals, k=variant.match_deals))
        scores = tuple(tuple(luck + lead for luck, lead in zip(deal, leads, strict=True)) for deal in drawn)
        return Evidence(table, scores, (False,) * seats, False, variant.match_deals)

    finals = [play_final(play, len(steps), variant.players, places, MOST_ROUNDS) for _ in range(FINALS)]
    wrong = sum(is_wrong(declared, strengths) for declared, _ in finals)
    settled = sum(len(declared) == places for declared, _ in finals)
    return f"{wrong} of {FINALS} wrong, {settled} settled, {fmean(rounds for _, rounds in finals):.1f} rounds"


def main() -> None:
    for spec in LEADS:
        variant = parse_spec(spec)
        policies = [noisy(0.2)] * variant.players
        deals = [play_deal(variant, policies, f"settling/{n}", n).scores.mean(axis=0).tolist() for n in range(DEALS)]
        for steps, places in (([0] * variant.players, 1), ([2, 2, 0, 0, 0, 0], 1), ([3, 2, 1, 0, 0, 0], 3)):
            print(f"{spec}, steps {steps}, --settle {places}: {measure(spec, deals, steps, places)}", flush=True)


if __name__ == "__main__":
    main()
