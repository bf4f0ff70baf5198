"""Steps a second of `arena_sdk.rl`, beside card games of RLCard and PettingZoo.

Needs the `bench` extra. Every step makes an observation array and an action mask, and plays a random legal action.
Time is CPU time, and includes dealing and choosing. The contenders take turns in short slices, so a busy machine slows
them all alike.

Each doubt goes to the baselines. The yardstick is the fastest of them, however small its game. PettingZoo's run without
their checking wrappers. Their forced moves count as steps, while the arena's take time and count for nothing.

`--batches` needs no baselines. It plays against a small network, in `gym_env` and in `vector_env`.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from itertools import pairwise
from math import ceil
from random import Random
from typing import Any

import numpy as np

from arena.games.deals import RandomDeal
from arena.games.game import Variant
from arena.games.variants import default_specs, parse_spec
from arena.install.compiled import why_plain
from arena_sdk import Bot, Turn, rl

RLCARD_GAMES = ("leduc-holdem", "limit-holdem", "uno", "bridge", "gin-rummy")
PETTINGZOO_GAMES = ("leduc_holdem", "texas_holdem")
NEAREST = {"shithead": "RLCard uno", "sheepshead": "RLCard bridge"}
"""By family: the baseline that is most like it, a shedding or a trick-taking game."""
TARGET = 3
SLICES = 20
BOOL = np.dtype(np.bool_)
"""numpy searches a mask of booleans several times faster than one of bytes."""

Game = Callable[[Callable[[], float]], int]
"""Plays one game with these random numbers, and returns its steps."""


def play_aec(env: Any, random: Callable[[], float]) -> int:
    env.reset()
    steps = 0
    for _ in env.agent_iter():
        observation, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            break
        (legal,) = observation["action_mask"].view(BOOL).nonzero()
        env.step(legal.item(int(random() * len(legal))))
        steps += 1
    return steps


def play_rlcard(env: Any, random: Callable[[], float]) -> int:
    """RLCard makes the observation itself. It lists the legal ids, so choosing needs no search of the mask."""
    state, _ = env.reset()
    steps = 0
    while not env.is_over():
        legal, mask = list(state["legal_actions"]), np.zeros(env.num_actions, np.int8)
        for action in legal:
            mask[action] = 1
        state, _ = env.step(legal[int(random() * len(legal))])
        steps += 1
    env.get_payoffs()
    return steps


def play_gym(env: Any, random: Callable[[], float]) -> int:
    _, info = env.reset()
    steps, terminated = 0, False
    while not terminated:
        (legal,) = info["action_mask"].view(BOOL).nonzero()
        _, _, terminated, _, info = env.step(legal.item(int(random() * len(legal))))
        steps += 1
    return steps


def play_bare(variant: Variant, rng: Random, random: Callable[[], float]) -> int:
    """Make each view, but no array and no environment: no encoder of views could be faster than this."""
    state = variant.start(RandomDeal(rng), logged=False)
    steps = 0
    while legal := state.legal():
        if len(legal) > 1:
            state.view(state.to_move)
            steps += 1
        state.apply(legal[int(random() * len(legal))])
    return steps


def baselines() -> dict[str, Game]:
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    try:
        rlcard = import_module("rlcard")
        modules = {name: import_module(f"pettingzoo.classic.rlcard_envs.{name}") for name in PETTINGZOO_GAMES}
    except ImportError:
        sys.exit("The baselines are RLCard and PettingZoo: pip install -e '.[bench]'")
    return {
        **{f"RLCard {name}": partial(play_rlcard, rlcard.make(name, {"seed": 1})) for name in RLCARD_GAMES},
        **{f"PettingZoo {name}": partial(play_aec, seeded(module.raw_env())) for name, module in modules.items()},
    }


def seeded(env: Any) -> Any:
    env.reset(seed=1)
    return env


def rates(games: dict[str, Game], seconds: float) -> dict[str, float]:
    """Return the steps a second of each. The first slices are off the clock, and warm them all up."""
    random = Random(1).random
    steps, spent = dict.fromkeys(games, 0), dict.fromkeys(games, 0.0)
    for timed in [False] * 4 + [True] * SLICES:
        for name, play in games.items():
            start, played = time.process_time(), 0
            while (elapsed := time.process_time() - start) < seconds / SLICES:
                played += sum(play(random) for _ in range(5))
            if timed:
                steps[name] += played
                spent[name] += elapsed
    return {name: steps[name] / spent[name] for name in games}


class Network(Bot):
    """An untrained policy with two hidden layers of 256, which counts its calls."""

    def __init__(self, encoder: rl.Encoder) -> None:
        sizes, rng = [encoder.size, 256, 256, len(encoder.actions)], np.random.default_rng(1)
        self.layers = [rng.standard_normal(shape, np.float32) / 16 for shape in pairwise(sizes)]
        self.encoder, self.calls, self.turns = encoder, 0, 0

    def act_many(self, turns: Sequence[Turn]) -> list[str]:
        self.calls, self.turns = self.calls + 1, self.turns + len(turns)
        values = np.stack([self.encoder.observe(turn) for turn in turns])
        for layer in self.layers:
            values = np.tanh(values @ layer)
        masks = np.stack([self.encoder.mask(turn.legal) for turn in turns])
        return [self.encoder.actions[best] for best in ((values + 2) * masks).argmax(axis=1)]


def compare_batches(spec: str, steps: int, games: int = 256) -> None:
    """Play the same games with Gymnasium's own vector of `gym_env`, and with `vector_env`."""
    from gymnasium.vector import SyncVectorEnv

    single, batched = Network(rl.Encoder(spec)), Network(rl.Encoder(spec))
    spent = []
    for envs in (
        SyncVectorEnv([partial(rl.gym_env, spec, single)] * games),
        rl.vector_env(spec, batched, num_envs=games),
    ):
        start, rng = time.process_time(), np.random.default_rng(1)
        _, infos = envs.reset(seed=1)
        for _ in range(steps):
            masks = infos["action_mask"]
            *_, infos = envs.step((masks * (1 + rng.random(masks.shape, np.float32))).argmax(axis=1))
        spent.append(time.process_time() - start)
    print(
        f"  {spec:<16}{single.calls:>7,} calls become {batched.calls:>6,}, "
        f"of {batched.turns / batched.calls:.0f} turns each; {spent[0] / spent[1]:.1f} times the steps a second"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2.0, help="CPU time for each figure")
    parser.add_argument("--batches", action="store_true", help="measure only the gain from batches")
    given = parser.parse_args()
    for spec in default_specs():
        compare_batches(spec, steps=ceil(30 * given.seconds))
    if given.batches:
        return
    seconds, theirs = given.seconds, baselines()
    ours: dict[str, Game] = {spec: partial(play_aec, seeded(rl.env(spec))) for spec in default_specs()}
    others: dict[str, Game] = {}
    for spec in NEAREST:
        others[f"{spec}, engine and views alone"] = partial(play_bare, parse_spec(spec), Random(1))
        others[f"{spec}, gym_env against the heuristic"] = partial(play_gym, seeded(rl.gym_env(spec)))
    print(f"The engine is {f'plain Python: {why_plain()}' if why_plain() else 'compiled'}")
    measured = rates(theirs | ours | others, seconds)
    fastest = max(theirs, key=measured.__getitem__)
    for name, rate in measured.items():
        line, ratio = f"  {name:<42}{rate:>9,.0f}/s", rate / measured[fastest]
        if name in ours:
            nearest = NEAREST[parse_spec(name).family]
            line += f"  {ratio:.2f} times {fastest} (target {TARGET}: {'met' if ratio >= TARGET else 'MISSED'})"
            line += f", {rate / measured[nearest]:.2f} times {nearest}"
        print(line)


if __name__ == "__main__":
    main()
