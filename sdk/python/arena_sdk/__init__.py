"""Write, run and submit Card Arena bots.

from arena_sdk import Bot, run

class First(Bot):
    def act(self, turn):
        return turn.legal[0]

if __name__ == "__main__":
    run(First)

The public names are those in `__all__`, here and in `arena_sdk.rl`. All the modules are private, whatever their names.
"""

import gc
import os
import sys
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec
from typing import TYPE_CHECKING, Any


def _defer(name: str) -> None:
    """Have a module load when something in it is first used, instead of when it is imported."""
    if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
        spec.loader = LazyLoader(spec.loader)
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        package, _, attribute = name.rpartition(".")
        setattr(sys.modules[package], attribute, module)


# Imports make many objects and no garbage, so collecting meanwhile only makes them a tenth slower.
_was_collecting = gc.isenabled()
gc.disable()
try:
    if "ARENA_REFEREE" in os.environ:
        _defer("google.protobuf.internal.python_message")  # Native protobuf never uses it, and it is slow to load.
    from arena.games.actions import Action
    from arena.games.errors import ArenaError
    from arena.games.game import Event, State, Variant, View
    from arena_sdk.bot import Bot, Result, Turn
    from arena_sdk.runner import params, run
finally:
    if _was_collecting:
        gc.enable()

if TYPE_CHECKING:
    from arena.bots.house import expert, heuristic, search
    from arena.games.sheepshead import SheepsheadView
    from arena.games.shithead import ShitheadView
    from arena_sdk.client import Client
    from arena_sdk.debugging import recorded_state, replay_turn
    from arena_sdk.examples import read_examples
    from arena_sdk.remote import connect
    from arena_sdk.training import new_game, play_games
    from arena_sdk.tuning import compare, evaluate
    from arena_sdk.unit_testing import new_turn

__all__ = [
    "Action",
    "ArenaError",
    "Bot",
    "Client",
    "Event",
    "Result",
    "SheepsheadView",
    "ShitheadView",
    "State",
    "Turn",
    "Variant",
    "View",
    "compare",
    "connect",
    "evaluate",
    "expert",
    "heuristic",
    "new_game",
    "new_turn",
    "params",
    "play_games",
    "read_examples",
    "recorded_state",
    "replay_turn",
    "run",
    "search",
]

# A tournament starts hundreds of bot processes, and few of them need these.
_ON_DEMAND = {
    "Client": "arena_sdk.client",
    "SheepsheadView": "arena.games.sheepshead",
    "ShitheadView": "arena.games.shithead",
    "compare": "arena_sdk.tuning",
    "connect": "arena_sdk.remote",
    "evaluate": "arena_sdk.tuning",
    "expert": "arena.bots.house",
    "heuristic": "arena.bots.house",
    "new_game": "arena_sdk.training",
    "new_turn": "arena_sdk.unit_testing",
    "play_games": "arena_sdk.training",
    "read_examples": "arena_sdk.examples",
    "recorded_state": "arena_sdk.debugging",
    "replay_turn": "arena_sdk.debugging",
    "search": "arena.bots.house",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_ON_DEMAND[name]), name)
