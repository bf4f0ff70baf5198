"""The engine's speed at random play, beside OpenSpiel's nearest games stepped the same way.

Needs the `bench` extra. Time is CPU time, and dealing is charged to both sides but counted as a decision
for neither. The contenders take turns in short slices, so a busy machine slows them all alike.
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
"""Plays one game or hand, and returns the number of its decisions."""


def step_arena(variant: Variant, rng: Random) -> int:
    state = variant.start(RandomDeal(rng), logged=False)
    decisions = 0
    while state.to_move != NOBODY:
        state.apply(rng.choice(state.legal()))
        decisions += 1
    return decisions


def step_open_spiel(game: Any, rng: Random) -> int:
    """Its cards are dealt by chance actions. Choosing among them evenly is the quickest way to step it."""
    state = game.new_initial_state()
    decisions = 0
    while not state.is_terminal():
        decisions += not state.is_chance_node()
        state.apply_action(rng.choice(state.legal_actions()))
    return decisions


def playouts(variant: Variant) -> Work:
    """Use the forward model as a search does: sample a state from a view, then play out copies of it."""
    first = variant.start(RandomDeal(Random(0)), logged=False)
    view = first.view(first.to_move)

    def work(rng: Random) -> int:
        state = view.sample_state(rng)
        return sum(state.copy().playout(rng) for _ in range(10))

    return work


def rates(contenders: Sequence[Work], seconds: float) -> list[float]:
    """Return the decisions a second of each."""
    rng = Random(1)
    decisions, spent = [0] * len(contenders), [0.0] * len(contenders)
    for _ in range(SLICES):
        for index, work in enumerate(contenders):
            start = time.process_time()
            while (elapsed := time.process_time() - start) < seconds / SLICES:
                decisions[index] += sum(work(rng) for _ in range(20))
            spent[index] += elapsed
    return [count / time_spent for count, time_spent in zip(decisions, spent, strict=True)]


def report(label: str, rate: float, baseline: float, target: int) -> None:
    verdict = "met" if rate >= target * baseline else "MISSED"
    print(f"  {label:<32}{rate:>12,.0f}/s  {rate / baseline:5.1f} times  (target {target}: {verdict})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2.0, help="CPU time for each figure")
    seconds = parser.parse_args().seconds
    try:
        import pyspiel
    except ImportError:
        sys.exit("The baseline is OpenSpiel: pip install -e '.[bench]'")
    print(f"Decisions a second; the engine is {f'plain Python: {why_plain()}' if why_plain() else 'compiled'}")
    for spec, peer in PEERS.items():
        variant = parse_spec(spec)
        contenders = partial(step_open_spiel, pyspiel.load_game(peer)), partial(step_arena, variant)
        baseline, stepped, played_out = rates([*contenders, playouts(variant)], seconds)
        print(f"  {f'OpenSpiel {peer}, stepped':<32}{baseline:>12,.0f}/s")
        report(f"{spec}, stepped", stepped, baseline, STEP_TARGET)
        report(f"{spec}, playouts", played_out, baseline, PLAYOUT_TARGET)


if __name__ == "__main__":
    main()
