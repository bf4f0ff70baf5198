"""The Sheepshead family: `sheepshead` and `sheepshead-bid`."""

from arena.games.sheepshead.variant import PRESETS, SheepsheadVariant
from arena.games.sheepshead.view import SheepsheadView, Trick

__all__ = ["PRESETS", "SheepsheadVariant", "SheepsheadView", "Trick"]
