"""What a game in another package is written with. See docs/adding-a-game.md."""

from arena.games.actions import Action
from arena.games.cards import HIDDEN, RANKS, SUITS
from arena.games.deals import Deal
from arena.games.errors import CannotSampleError, GameError, VariantError
from arena.games.families import Family
from arena.games.game import Event, Option, Pile, Preset, Scene, SeatScene, canonical_spec, place_scores
from arena.games.prompts import Prompts, Topic
from arena.kit.card_game import CardGame, middle_pile, option, seat_pile, seat_secret
from arena.kit.plain import PlainState, PlainVariant
from arena.kit.views import PlainView

__all__ = [
    "HIDDEN",
    "RANKS",
    "SUITS",
    "Action",
    "CannotSampleError",
    "CardGame",
    "Deal",
    "Event",
    "Family",
    "GameError",
    "Option",
    "Pile",
    "PlainState",
    "PlainVariant",
    "PlainView",
    "Preset",
    "Prompts",
    "Scene",
    "SeatScene",
    "Topic",
    "VariantError",
    "canonical_spec",
    "middle_pile",
    "option",
    "place_scores",
    "seat_pile",
    "seat_secret",
]
