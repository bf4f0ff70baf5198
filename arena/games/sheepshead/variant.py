"""The two Sheepshead variants and their options."""

from collections.abc import Mapping, Sequence
from typing import Final

from arena.games.actions import Action
from arena.games.cards import SUITS, Card
from arena.games.deals import Deal
from arena.games.game import Event, Figure, Layout, Option, Options, Preset, Variant, canonical_spec
from arena.games.sheepshead.choices import parse_action
from arena.games.sheepshead.deck import DECK, NONE
from arena.games.sheepshead.narration import explain, narrate, score_units
from arena.games.sheepshead.rules import Rules
from arena.games.sheepshead.scoring import figures_of
from arena.games.sheepshead.state import SheepsheadState
from arena.games.sheepshead.table import Table

_RULES_VERSION: Final = 1
_MATCH_HANDS: Final = 225
"""About how many hands a match of the default length has, over all its rotations."""
_MOST_HANDS: Final = 1000


class SheepsheadVariant(Variant):
    def __init__(self, spec: str, hands: int, rules: Rules) -> None:
        # Among sensible players a bid game takes about a hand a point, but with four most hands are dead.
        hands_a_point = 2.75 if rules.players == 4 else 1.05
        usual_hands = min(float(hands), hands_a_point * rules.target) if rules.target else float(hands)
        match_deals = max(2, round(_MATCH_HANDS / (rules.players * usual_hands)))
        super().__init__(spec, rules.players, hands, _RULES_VERSION, match_deals)
        self.family = "sheepshead"
        self.rules = rules
        self.score_units = score_units(rules)
        if not rules.target:
            self.score_limit = float("inf")

    def start(self, deal: Deal, logged: bool = True) -> SheepsheadState:
        state = SheepsheadState(self, deal, (0,) * self.players)
        if logged:
            state.log = []
        state.table()
        return state

    def resume(self, table: Table, deal: Deal, hand: int, totals: tuple[int, ...], doublers: int) -> SheepsheadState:
        """Build a game around a hand in progress."""
        state = SheepsheadState(self, deal, totals)
        state.dealt, state.to_move, state.hand, state.doublers = table, table.to_move, hand, doublers
        return state

    def parse_action(self, text: str) -> Action:
        return parse_action(text)

    def deck(self) -> list[Card]:
        return DECK.copy()

    def lay_out(self, hand: int, shuffled: Sequence[Card]) -> Layout:
        players, dealt = self.players, 32 - self.rules.blind_size
        cards = [list(shuffled[(seat - hand) % players : dealt : players]) for seat in range(players)]
        return {"cards": cards, "blind": list(shuffled[dealt:])}

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        return narrate(self.rules, event, names)

    def explain(self) -> list[tuple[str, str]]:
        return explain(self.rules, self.hands)

    def figures(self, counts: Mapping[str, float]) -> list[Figure]:
        return figures_of(counts)


_SHEEPSHEAD_OPTIONS: Final = (
    Option("hands", 5, "the hands in a game", least=1, most=_MOST_HANDS),
    Option("trump", "diamonds", "the trump suit, below the queens and jacks", ("diamonds", "clubs")),
    Option("partner", "ace", "the holder of a called ace, or of the jack of diamonds", ("ace", "jack")),
    Option("all_pass", "doubler", "what happens when nobody picks", ("doubler", "leaster", "moster")),
    Option("bump", False, "the offence pays double when it loses"),
    Option("blitz", False, "showing two queens of a colour, or four jacks, doubles the stakes"),
    Option("rap", False, "a defender seated after the picker may double, and the offence redouble"),
)

_BID_OPTIONS: Final = (
    Option("players", 5, "five with a blind and a partner, or four with neither", least=4, most=5),
    Option("target", 7, "the total that ends the game", least=1, most=500),
    Option("hands", 60, "the most hands in a game", least=1, most=_MOST_HANDS),
)


def _sheepshead(given: Options) -> Variant:
    defaults = {option.name: option.default for option in _SHEEPSHEAD_OPTIONS}
    values = {**defaults, **given}
    rules = Rules(
        trump=SUITS.index("C" if values["trump"] == "clubs" else "D"),
        partner=str(values["partner"]),
        all_pass=str(values["all_pass"]),
        bump=bool(values["bump"]),
        blitz=bool(values["blitz"]),
        rap=bool(values["rap"]),
    )
    return SheepsheadVariant(canonical_spec("sheepshead", values, defaults), int(values["hands"]), rules)


def _sheepshead_bid(given: Options) -> Variant:
    defaults = {option.name: option.default for option in _BID_OPTIONS}
    values = {**defaults, **given}
    players = int(values["players"])
    rules = Rules(
        players=players,
        trump=NONE,
        partner="jack" if players == 5 else "none",
        all_pass="dead",
        target=int(values["target"]),
    )
    return SheepsheadVariant(canonical_spec("sheepshead-bid", values, defaults), int(values["hands"]), rules)


PRESETS: Final[tuple[Preset, ...]] = (
    Preset(
        "sheepshead",
        "Five-handed trick-taking for card points, with a picker and a secret partner",
        _SHEEPSHEAD_OPTIONS,
        _sheepshead,
    ),
    Preset(
        "sheepshead-bid",
        "Sheepshead in which the picker names trump, played to a target by four or five",
        _BID_OPTIONS,
        _sheepshead_bid,
    ),
)
