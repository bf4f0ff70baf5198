"""The Shithead family: `shithead`, `shithead-trumps`, `dogfight` and house variants of them."""

from arena.games.families import Family
from arena.games.shithead.variant import PRESETS, ShitheadVariant
from arena.games.shithead.view import SeatView, ShitheadView

__all__ = ["FAMILY", "SeatView", "ShitheadVariant", "ShitheadView"]

FAMILY = Family(
    "shithead",
    PRESETS,
    opens_ladders=True,
    house_bots={
        "heuristic": "arena.bots.shithead.heuristic:heuristic",
        "search": "arena.bots.shithead.search:search",
        "expert": "arena.bots.shithead.expert:expert",
    },
    action_values="arena.bots.shithead.expert:action_values",
    likely_states="arena.bots.shithead.expert:likely_states",
    codec="arena.protocol.shithead",
    encodings={1: "arena_sdk.rl.shithead:ShitheadEncoding"},
    prompts="arena.games.shithead.prompts:ShitheadPrompts",
)
