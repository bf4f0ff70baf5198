"""OpenSpiel's games, as `openspiel-NAME`. Listing the families imports this module, so it imports next to nothing."""

from importlib.util import find_spec

from arena.games.errors import GameMissingError
from arena.games.families import Family
from arena.games.game import Preset


def _find_preset(name: str) -> Preset:
    if find_spec("pyspiel") is None:
        raise GameMissingError(name, f"the game {name:.60} needs OpenSpiel: pip install open-spiel")
    from arena.openspiel.presets import preset_of

    return preset_of(name)


FAMILY = Family(
    "openspiel",
    find_preset=_find_preset,
    encodings={1: "arena_sdk.rl.openspiel:TensorEncoding"},
    requires=("open-spiel>=2.0.2",),
    imports=("pyspiel",),
)
