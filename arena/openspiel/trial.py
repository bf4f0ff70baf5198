"""Tries a game's options in a process of its own. On bad ones, OpenSpiel may abort, loop, or take all memory."""

import json
import os
import signal
import sys
import threading
from contextlib import suppress
from random import Random
from typing import Any, Final

import pyspiel

from arena.games.deals import RandomDeal
from arena.kit import GameError, VariantError
from arena.openspiel.rules import SpielVariant

_CPU_SECONDS: Final = 3
_WALL_SECONDS: Final = 60
_ADDRESS_BYTES: Final = 128 * 2**20
"""About half of it is Python and OpenSpiel themselves."""
_ACTIONS: Final = 1000
_QUICKER: Final = 10
"""How many times as many actions are played without looking."""
_TOO_LARGE: Final = "the game is too large or too slow"
_one_at_a_time: Final = threading.Lock()


def try_apart(spec: str, name: str, options: dict[str, Any]) -> None:
    """Raise VariantError unless some random games go well."""
    import subprocess  # A hosted bot never needs it.

    command = [sys.executable, "-P", "-m", __name__, spec, name, json.dumps(options)]
    with _one_at_a_time:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = (done.stdout.strip() or done.stderr.strip()).rpartition("\n")[2]
        if done.returncode > 0:
            cause = said[:300]
        elif -done.returncode in (signal.SIGXCPU, signal.SIGKILL, signal.SIGALRM):
            cause = _TOO_LARGE
        else:
            cause = "OpenSpiel crashes" + f" ({said:.200})" * bool(said)
        raise VariantError(f"{spec} cannot be played with these options: {cause}")


def play_some(variant: SpielVariant, actions: int) -> None:
    """Play random games, and look at them in every way that the arena will."""
    rng, played = Random(0), 0
    while played < actions:
        state = variant.start(RandomDeal(rng))
        while legal := state.legal():
            view = variant.view_of(state.spiel, state.to_move)
            if played % 20 == 0:
                state.scene(None)
                variant.tensor_of(view)
            state.apply(rng.choice(legal))
            played += 1
        state.scene(None)
    while played < _QUICKER * actions:
        played += variant.start(RandomDeal(rng), logged=False).playout(rng)


def _limit_this_process() -> None:
    import resource

    signal.alarm(_WALL_SECONDS)
    limits = {resource.RLIMIT_CPU: _CPU_SECONDS, resource.RLIMIT_AS: _ADDRESS_BYTES, resource.RLIMIT_CORE: 0}
    for kind, most in limits.items():
        with suppress(ValueError):  # A sandbox may allow less already.
            resource.setrlimit(kind, (most, most))


def _main(spec: str, name: str, options: str) -> None:
    if os.name == "posix":  # On Windows there are only authors, with specs of their own or of their server's.
        _limit_this_process()
    try:
        play_some(SpielVariant(spec, pyspiel.load_game(name, json.loads(options))), _ACTIONS)
    except Exception as error:
        cause = error
        while isinstance(cause, GameError) and isinstance(cause.__cause__, Exception):
            cause = cause.__cause__
        # OpenSpiel's failed checks begin with a path in its source.
        words = [word for word in str(cause).split() if not word.startswith(os.sep)]
        is_too_large = isinstance(cause, MemoryError) or str(cause).startswith("vector::")
        print(_TOO_LARGE if is_too_large else " ".join(words))
        sys.exit(1)


if __name__ == "__main__":
    _main(*sys.argv[1:])
