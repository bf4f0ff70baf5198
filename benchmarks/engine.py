"""The engine's speed at random play, beside OpenSpiel's nearest games stepped the same way.

Needs the `bench` extra. Time is CPU time and includes dealing. The contenders take turns in short slices, so a busy
machine slows them all alike.

OpenSpiel deals with one `apply` call from Python for each card, while the arena deals inside `start`. So the work is
counted in two ways: by the players' decisions, which favours the arena, and by `apply` calls, which favours OpenSpiel.
A playout is one call that loops inside the engine, so its ratio sets a native loop against stepping from Python.
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Any

from arena.games.deals import RandomDeal
from arena.games.game import NOBODY, Variant
from arena.games.variants import parse_spec
from arena.install.compiled import why_plain

PEERS = {"sheepshead": "skat", "shithead": "crazy_eights"}
STEP_TARGET = 1
PLAYOUT_TARGET = 5
SLICES = 10

Work = Callable[[Random], int]
"""Plays one game or hand, and returns the number of actions applied."""


def step_arena(variant: Variant, rng: Random) -> int:
    state = variant.start(RandomDeal(rng), logged=False)
    decisions = 0
    while state.to_move != NOBODY:
        state.apply(rng.choice(state.legal()))
        decisions += 1
    return decisions


def step_open_spiel(game: Any, rng: Random) -> int:
    """Play one game, choosing evenly among the chance actions that deal its cards too, which is the quickest way."""
    state = game.new_initial_state()
    actions = 0
    while not state.is_terminal():
        state.apply_action(rng.choice(state.legal_actions()))
        actions += 1
    return actions


def decision_share(game: Any) -> float:
    """Return the share of an OpenSpiel game's actions that are players' decisions and not dealing.

    It is counted off the clock, since asking at every step would slow OpenSpiel alone.
    """
    rng, decisions, actions = Random(2), 0, 0
    for _ in range(1000):
        state = game.new_initial_state()
        while not state.is_terminal():
            decisions += not state.is_chance_node()
            actions += 1
            state.apply_action(rng.choice(state.legal_actions()))
    return decisions / actions


def playouts(variant: Variant) -> Work:
    """Use the forward model as a search does: sample a state from a view, then play out copies of it."""
    first = variant.start(RandomDeal(Random(0)), logged=False)
    view = first.view(first.to_move)

    def work(rng: Random) -> int:
        state = view.sample_state(rng)
        return sum(state.copy().playout(rng) for _ in range(10))

    return work


def rates(contenders: Sequence[Work], seconds: float) -> list[float]:
    """Return the actions a second of each."""
    rng = Random(1)
    actions, spent = [0] * len(contenders), [0.0] * len(contenders)
    for _ in range(SLICES):
        for index, work in enumerate(contenders):
            start = time.process_time()
            while (elapsed := time.process_time() - start) < seconds / SLICES:
                actions[index] += sum(work(rng) for _ in range(20))
            spent[index] += elapsed
    return [count / time_spent for count, time_spent in zip(actions, spent, strict=True)]


def report(label: str, rate: float, baseline: float, target: int | None = None) -> None:
    verdict = f"  (target {target}: {'met' if rate >= target * baseline else 'MISSED'})" if target else ""
    print(f"  {label:<30}{rate:>12,.0f}/s against {baseline:>9,.0f}/s  {rate / baseline:5.2f} times{verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2.0, help="CPU time for each figure")
    seconds = parser.parse_args().seconds
    try:
        import pyspiel
    except ImportError:
        sys.exit("The baseline is OpenSpiel: pip install -e '.[bench]'")
    print(f"The engine is {f'plain Python: {why_plain()}' if why_plain() else 'compiled'}")
    for spec, peer in PEERS.items():
        variant, game = parse_spec(spec), pyspiel.load_game(peer)
        contenders = partial(step_open_spiel, game), partial(step_arena, variant)
        peer_calls, stepped, played_out = rates([*contenders, playouts(variant)], seconds)
        peer_decisions = peer_calls * decision_share(game)
        print(f"{spec}, against OpenSpiel's {peer} stepped from Python")
        report("stepped, by decision", stepped, peer_decisions, STEP_TARGET)
        report("stepped, by apply call", stepped, peer_calls)
        report("native playouts, by decision", played_out, peer_decisions, PLAYOUT_TARGET)


if __name__ == "__main__":
    main()
