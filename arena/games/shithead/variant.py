"""A member of the Shithead family, with all its options resolved."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Final

from arena.games.actions import Action
from arena.games.cards import RANKS, SUITS, Card
from arena.games.deals import Deal
from arena.games.game import Event, Figure, Layout, Variant
from arena.games.shithead.explanation import explain
from arena.games.shithead.moves import parse_action
from arena.games.shithead.narration import narrate, score_units
from arena.games.shithead.opening import deal_cards
from arena.games.shithead.rules import Rules
from arena.games.shithead.scoring import figures_of, fresh_standings
from arena.games.shithead.state import ShitheadState
from arena.games.shithead.table import Table

RULES_VERSION: Final = 1
_DECK: Final = [rank + suit for suit in SUITS for rank in RANKS]
_MATCH_DECISIONS: Final = 6500
_TARGET_A_HAND: Final = 50


def _match_deals(rules: Rules) -> int:
    """Return the deals that make a match of the usual length, from a fit to heuristic self-play."""
    if rules.first_out_wins:
        decisions_a_hand = 8 + 60 * rules.decks - 7 * rules.players
    else:
        decisions_a_hand = 48 * rules.decks + 5 * rules.players
    hands = min(rules.hands, 1 + rules.target // _TARGET_A_HAND) if rules.target else rules.hands
    return max(2, round(_MATCH_DECISIONS / (decisions_a_hand * hands * rules.players)))


class ShitheadVariant(Variant):
    family: ClassVar[str] = "shithead"

    def __init__(self, spec: str, rules: Rules) -> None:
        super().__init__(spec, rules.players, rules.hands, RULES_VERSION, _match_deals(rules))
        self.rules = rules
        self.score_units = score_units(rules)

    def __repr__(self) -> str:
        return f"ShitheadVariant({self.spec!r})"

    def start(self, deal: Deal, logged: bool = True) -> ShitheadState:
        state = ShitheadState(self, deal, fresh_standings(self.rules), Table(self.rules, [], []))
        if logged:
            state.log = []
        state.deal_hand()
        return state

    def parse_action(self, text: str) -> Action:
        return parse_action(text)

    def deck(self) -> list[Card]:
        return _DECK * self.rules.decks

    def lay_out(self, hand: int, shuffled: Sequence[Card]) -> Layout:
        dealt = deal_cards(self.rules, hand, shuffled)
        return {"down": dealt.down, "up": dealt.up, "cards": dealt.cards, "stock": dealt.stock}

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        return narrate(self.rules, event, names)

    def explain(self) -> list[tuple[str, str]]:
        return explain(self.rules)

    def figures(self, counts: Mapping[str, float]) -> list[Figure]:
        return figures_of(self.rules, counts)
