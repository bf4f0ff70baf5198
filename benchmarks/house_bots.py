"""How strong the house bots are, and how long they think.

Each comparison is paired: a deal is played by a table of the weaker bot, then again with the stronger
bot in one seat, and the figure is what that seat gained. The seat moves on by one with each deal.
The expert and the search take that seat in turn, at a table of the heuristic, as in `arena compare`.
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from random import Random
from statistics import fmean

from arena.bots.guessing import likely_states
from arena.bots.house import Policy, expert, heuristic, house_bot, random_action, search
from arena.bots.judging import action_values
from arena.games.actions import Action
from arena.games.deals import KeyedDeal, derive, new_key
from arena.games.game import State, Variant, View
from arena.games.variant_files import load_variant
from arena.games.variants import default_specs
from arena.install.compiled import why_plain
from arena.protocol.conditions import Conditions
from arena.ratings.intervals import Interval, mean_interval

TURN_LIMIT_TARGET = 0.01
MILLISECONDS_TARGET = 20
JUDGED_DECISIONS = 200
GUESSES = 16
POINTS_A_HAND_TARGET = {"sheepshead": 0.15}


class Timed:
    """A policy that adds up its own CPU time."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.seconds = 0.0
        self.longest = 0.0
        self.decisions = 0

    def __call__(self, view: View, legal: Sequence[Action], rng: Random) -> Action:
        start = time.process_time()
        action = self.policy(view, legal, rng)
        seconds = time.process_time() - start
        self.seconds += seconds
        self.longest = max(self.longest, seconds)
        self.decisions += 1
        return action

    @property
    def milliseconds(self) -> float:
        return 1000 * self.seconds / max(self.decisions, 1)


def play(variant: Variant, key: bytes, policies: Sequence[Policy]) -> State:
    state = variant.start(KeyedDeal(key), logged=False)
    rngs = [Random(derive(key, f"seat/{seat}")) for seat in range(variant.players)]
    while not state.finished:
        seat, legal = state.to_move, state.legal()
        state.apply(legal[0] if len(legal) == 1 else policies[seat](state.view(seat), legal, rngs[seat]))
    return state


def gain(variant: Variant, keys: Sequence[bytes], stronger: Policy, weaker: Policy, field: Policy) -> Interval:
    gains = []
    for number, key in enumerate(keys):
        seat = number % variant.players
        table = [field] * variant.players
        table[seat] = weaker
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
    interval = gain(variant, keys, timed, heuristic, heuristic)
    report_gain("search over heuristic", interval, len(keys))
    report_points_a_hand(variant, interval)
    figure = f"{timed.milliseconds:.1f} ms a decision, over {timed.decisions:,}"
    report("search thinks", figure, f"at most {MILLISECONDS_TARGET}", timed.milliseconds <= MILLISECONDS_TARGET)


def report_points_a_hand(variant: Variant, interval: Interval) -> None:
    if target := POINTS_A_HAND_TARGET.get(variant.spec):
        mean, low, high = (each / variant.hands for each in interval)
        report("", f"{mean:+.3f} game points a hand ({low:+.3f} to {high:+.3f})", f"{target:+}", mean >= target)


def report_expert(variant: Variant, keys: Sequence[bytes], field: Policy) -> None:
    timed = Timed(expert)
    interval = gain(variant, keys, timed, search, field)
    report_gain("expert over search", interval, len(keys))
    report_points_a_hand(variant, interval)
    clock = Conditions()
    figure = f"{timed.milliseconds:.1f} ms a decision, {1000 * timed.longest:.0f} at most, over {timed.decisions:,}"
    in_time = timed.milliseconds <= 1000 * clock.turn_seconds and timed.longest <= clock.bank_seconds
    report("expert thinks", figure, "within the default clock", in_time)


def report_judge(variant: Variant, keys: Sequence[bytes]) -> None:
    def judge(view: View, legal: Sequence[Action], rng: Random) -> Action:
        action_values(view, legal, rng)
        return heuristic(view, legal, rng)

    timed = Timed(judge)
    for key in keys:
        if timed.decisions < JUDGED_DECISIONS:
            play(variant, key, [timed] * variant.players)
    figure = f"{timed.milliseconds:.1f} ms a decision, over {timed.decisions:,}"
    report("valuing every action", figure, f"at most {MILLISECONDS_TARGET}", timed.milliseconds <= MILLISECONDS_TARGET)


def report_guesses(variant: Variant, keys: Sequence[bytes]) -> None:
    """Set guesses at the picker's cards beside the truth, at the first card that another seat chooses in a game."""
    rng, real = Random(0), []
    for key in keys:
        state = variant.start(KeyedDeal(key), logged=False)
        while (view := state.view(state.to_move)).phase != "play" or view.picker == view.seat:
            state.apply(heuristic(view, state.legal(), rng))
        real.append(state)
    guessers = {
        "real hands": lambda state, view: [state],
        "sample_state": lambda state, view: [view.sample_state(rng) for _ in range(GUESSES)],
        "likely_states": lambda state, view: likely_states(view, GUESSES, rng),
        "with model=heuristic": lambda state, view: likely_states(view, GUESSES, rng, heuristic),
    }
    for label, guess in guessers.items():
        start = time.process_time()
        states = [each for state in real for each in guess(state, state.view(state.to_move))]
        milliseconds = 1000 * (time.process_time() - start) / len(real)
        pickers = [state.view(state.view(0).picker) for state in states]
        trumps = fmean(sum(map(view.is_trump, view.hand + led_by(view))) for view in pickers)
        buried = fmean(any(map(view.is_trump, view.buried)) for view in pickers)
        print(f"  {label:<26}the picker has {trumps:.2f} trumps, and buried one in {buried:.1%}; {milliseconds:.1f} ms")


def led_by(view) -> tuple[str, ...]:
    return view.trick if view.leader == view.seat else ()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variants", nargs="*", default=default_specs(), help="specs or files; all five if none")
    parser.add_argument("--deals", type=int, default=1000, help="for the heuristic's figures; 0 skips them")
    parser.add_argument("--search-deals", type=int, default=400, help="for the search's; 0 skips them")
    parser.add_argument("--expert-deals", type=int, default=400, help="for the expert's; 0 skips them")
    parser.add_argument("--guess-deals", type=int, default=200, help="for guesses in `sheepshead`; 0 skips them")
    parser.add_argument("--field", type=house_bot, default=heuristic, help="the others at the expert's table")
    parser.add_argument("--seed", default="house-bots")
    options = parser.parse_args()
    print(f"Game scores with 95% intervals; the engine is {'plain Python' if why_plain() else 'compiled'}")
    most = max(options.deals, options.search_deals, options.expert_deals, options.guess_deals)
    for spec in options.variants:
        variant = load_variant(spec).variant
        key = new_key(f"{options.seed}/{variant.spec}")
        keys = [derive(key, str(number)) for number in range(most)]
        print(variant.spec)
        if options.deals > 0:
            some = keys[: options.deals]
            report_gain(
                "heuristic over random", gain(variant, some, heuristic, random_action, random_action), len(some)
            )
            report_turn_limit(variant, some)
        if options.search_deals > 0:
            report_search(variant, keys[: options.search_deals])
        if options.expert_deals > 0:
            report_expert(variant, keys[: options.expert_deals], options.field)
            report_judge(variant, keys)
        if options.guess_deals > 0 and variant.spec == "sheepshead":
            report_guesses(variant, keys[: options.guess_deals])


if __name__ == "__main__":
    main()
