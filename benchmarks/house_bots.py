"""How strong the house bots are, and how long they think.

Each comparison is paired: a deal is played by a table of the weaker bot, then again with the stronger
bot in one seat, and the figure is what that seat gained. The seat moves on by one with each deal.
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from random import Random
from statistics import fmean

from arena.bots.house import Policy, heuristic, random_action, search
from arena.games.actions import Action
from arena.games.deals import KeyedDeal, derive, new_key
from arena.games.game import State, Variant, View
from arena.games.variant_files import load_variant
from arena.games.variants import default_specs
from arena.install.compiled import why_plain
from arena.ratings.intervals import Interval, mean_interval

TURN_LIMIT_TARGET = 0.01
MILLISECONDS_TARGET = 20
POINTS_A_HAND_TARGET = {"sheepshead": 0.15}


class Timed:
    """A policy that adds up its own CPU time."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.seconds = 0.0
        self.decisions = 0

    def __call__(self, view: View, legal: Sequence[Action], rng: Random) -> Action:
        start = time.process_time()
        action = self.policy(view, legal, rng)
        self.seconds += time.process_time() - start
        self.decisions += 1
        return action


def play(variant: Variant, key: bytes, policies: Sequence[Policy]) -> State:
    state = variant.start(KeyedDeal(key), logged=False)
    rngs = [Random(derive(key, f"seat/{seat}")) for seat in range(variant.players)]
    while not state.finished:
        seat, legal = state.to_move, state.legal()
        state.apply(legal[0] if len(legal) == 1 else policies[seat](state.view(seat), legal, rngs[seat]))
    return state


def gain(variant: Variant, keys: Sequence[bytes], stronger: Policy, weaker: Policy) -> Interval:
    gains = []
    for number, key in enumerate(keys):
        seat = number % variant.players
        table = [weaker] * variant.players
        before = play(variant, key, table).scores()[seat]
        table[seat] = stronger
        gains.append(play(variant, key, table).scores()[seat] - before)
    mean = fmean(gains)
    return mean_interval(mean, sum((value - mean) ** 2 for value in gains), len(gains))


def report(label: str, figure: str, target: str, met: bool) -> None:
    print(f"  {label:<26}{figure:<52}target {target}: {'met' if met else 'MISSED'}", flush=True)


def report_gain(label: str, interval: Interval, deals: int) -> None:
    mean, low, high = interval
    report(label, f"{mean:+.3f} a game ({low:+.3f} to {high:+.3f}), {deals:,} deals", "clear of 0", low > 0)


def report_turn_limit(variant: Variant, keys: Sequence[bytes]) -> None:
    counts: Counter[str] = Counter()
    for key in keys:
        counts.update(play(variant, key, [heuristic] * variant.players).counts(0))
        if "turn_limit_hands" not in counts:
            return
    share = counts["turn_limit_hands"] / counts["hands"]
    figure = f"{share:.2%} of {counts['hands']:,.0f} heuristic self-play hands"
    report("reach the turn limit", figure, f"under {TURN_LIMIT_TARGET:.0%}", share < TURN_LIMIT_TARGET)


def report_search(variant: Variant, keys: Sequence[bytes]) -> None:
    timed = Timed(search)
    interval = gain(variant, keys, timed, heuristic)
    report_gain("search over heuristic", interval, len(keys))
    if target := POINTS_A_HAND_TARGET.get(variant.spec):
        points = interval.score / variant.hands
        report("", f"{points:+.3f} game points a hand", f"{target:+}", points >= target)
    thought = 1000 * timed.seconds / max(timed.decisions, 1)
    figure = f"{thought:.1f} ms a decision, over {timed.decisions:,}"
    report("search thinks", figure, f"at most {MILLISECONDS_TARGET}", thought <= MILLISECONDS_TARGET)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variants", nargs="*", default=default_specs(), help="specs or files; all five if none")
    parser.add_argument("--deals", type=int, default=1000, help="for the heuristic's figures; 0 skips them")
    parser.add_argument("--search-deals", type=int, default=400, help="for the search's; 0 skips them")
    parser.add_argument("--seed", default="house-bots")
    options = parser.parse_args()
    print(f"Game scores with 95% intervals; the engine is {'plain Python' if why_plain() else 'compiled'}")
    for spec in options.variants:
        variant = load_variant(spec).variant
        key = new_key(f"{options.seed}/{variant.spec}")
        keys = [derive(key, str(number)) for number in range(max(options.deals, options.search_deals))]
        print(variant.spec)
        if options.deals > 0:
            some = keys[: options.deals]
            report_gain("heuristic over random", gain(variant, some, heuristic, random_action), len(some))
            report_turn_limit(variant, some)
        if options.search_deals > 0:
            report_search(variant, keys[: options.search_deals])


if __name__ == "__main__":
    main()
