"""The three Shithead variants and their options. Each states only how it differs from the usual defaults."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Final, NamedTuple

from arena.games.actions import Action
from arena.games.cards import RANKS, SUITS, Card
from arena.games.deals import Deal
from arena.games.errors import VariantError
from arena.games.game import Event, Figure, Layout, Option, Options, OptionValue, Preset, Variant, canonical_spec
from arena.games.shithead.moves import parse_action
from arena.games.shithead.narration import explain, narrate, score_units
from arena.games.shithead.opening import deal_cards
from arena.games.shithead.rules import ELDEST, FIRST_THREE, LOWEST_THEN_LOSER, POWERS, Rules, power_option
from arena.games.shithead.scoring import figures_of, fresh_standings
from arena.games.shithead.state import ShitheadState
from arena.games.shithead.table import Table

_RULES_VERSION: Final = 1
_DECK: Final = [rank + suit for suit in SUITS for rank in RANKS]
_MATCH_DECISIONS: Final = 6500
_TARGET_A_HAND: Final = 50
_MOST_PLAYERS: Final = 8
_TURNS_A_PLAYER: Final = 250
_HANDS_WITH_TARGET: Final = 100
_USUAL_POWERS: Final = {"2": "reset", "T": "burn"}


def _match_deals(rules: Rules) -> int:
    """Return the deals that make a match of the usual length, from a fit to heuristic self-play."""
    if rules.first_out_wins:
        decisions_a_hand = 8 + 60 * rules.decks - 7 * rules.players
    else:
        decisions_a_hand = 48 * rules.decks + 5 * rules.players
    hands = min(rules.hands, 1 + rules.target // _TARGET_A_HAND) if rules.target else rules.hands
    return max(2, round(_MATCH_DECISIONS / (decisions_a_hand * hands * rules.players)))


class ShitheadVariant(Variant):
    def __init__(self, spec: str, rules: Rules) -> None:
        super().__init__(spec, rules.players, rules.hands, _RULES_VERSION, _match_deals(rules))
        self.family = "shithead"
        self.rules = rules
        self.score_units = score_units(rules)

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


_OPTIONS: Final = [
    Option("hands", 1, "the most hands that a game lasts", least=1, most=1000),
    Option("free_pickup", False, "a player who could play may pick up the pile instead"),
    Option("turn_limit", 0, "the turns after which a hand is stopped; 250 a player", least=1, most=100_000),
    Option("jump_in", False, "anyone may complete four of a rank out of turn"),
    Option("runs_through_glass", False, "a transparent card does not break a run of four"),
    Option("decks", 1, "the number of 52-card decks", least=1, most=2),
    Option("face_down", 3, "face-down cards a player", least=0, most=6),
    Option("face_up", 3, "face-up cards a player", least=1, most=4),
    Option("hand_size", 3, "cards in hand after the swap, which players draw up to", least=1, most=7),
    Option("deal_face_up", True, "face-up cards are dealt face up, rather than into the hand"),
    *[
        Option(
            power_option(rank),
            _USUAL_POWERS.get(rank, "plain"),
            f"what {rank} does",
            POWERS,
            aliases=("power.10",) if rank == "T" else (),
        )
        for rank in RANKS
    ],
]
_EXCHANGE: Final = Option("exchange", False, "the last hand's loser trades cards with its winner")
_TARGET: Final = Option("target", 0, "the penalty total that ends a game; 0 for none", least=0, most=10_000)


class _Game(NamedTuple):
    name: str
    summary: str
    players: Option
    start: str
    first_out_wins: bool
    differences: Callable[[int], Options]
    """The defaults that differ from the usual ones, for a number of players."""


def _players(usual: int, least: int) -> Option:
    return Option("players", usual, "the number of players, if the cards go round", least=least, most=_MOST_PLAYERS)


def _trumps(players: int) -> Options:
    return {"power.3": "attack", "power.9": "ceiling", "deal_face_up": False, "decks": 1 if players < 5 else 2}


def _dogfight(players: int) -> Options:
    table_cards = 3 if players < 6 else 2
    return {
        "power.7": "low",
        "power.8": "transparent",
        "hands": 3,
        "exchange": True,
        "face_down": table_cards,
        "face_up": table_cards,
    }


def _options(game: _Game, players: int) -> list[Option]:
    defaults = {"turn_limit": _TURNS_A_PLAYER * players, **game.differences(players)}
    options = [game.players, _TARGET if game.first_out_wins else _EXCHANGE, *_OPTIONS]
    return [option._replace(default=defaults.get(option.name, option.default)) for option in options]


def _build(game: _Game, given: Options) -> ShitheadVariant:
    players = int(given.get("players", game.players.default))
    defaults = {option.name: option.default for option in _options(game, players)}
    if given.get("target") and given.get("hands") != 1:
        defaults["hands"] = _HANDS_WITH_TARGET
    values: dict[str, OptionValue] = {**defaults, **given}
    for name in _without_effect(values):
        values[name] = defaults[name]
    rules = Rules(values, game.start, game.first_out_wins)
    _check_enough_cards(rules)
    return ShitheadVariant(canonical_spec(game.name, values, defaults), rules)


def _without_effect(values: Options) -> list[str]:
    """Name the options that change nothing in this mix, and so must not split its ladder in two."""
    idle = ["exchange", "target"] if values["hands"] == 1 else []
    if "transparent" not in values.values():
        idle.append("runs_through_glass")
    return [name for name in idle if name in values]


def _check_enough_cards(rules: Rules) -> None:
    each = rules.face_down + rules.face_up + rules.hand_size
    if rules.players * each > 52 * rules.decks:
        have = "one deck has 52; set decks=2, or" if rules.decks == 1 else "two decks have 104;"
        raise VariantError(
            f"too few cards: {rules.players} players with {each} cards each need {rules.players * each}, "
            f"and {have} lower players, face_down, face_up or hand_size"
        )


_GAMES: Final = [
    _Game(
        "shithead",
        "Shed your cards and do not be last: 2 resets the pile and 10 burns it",
        _players(2, least=2),
        FIRST_THREE,
        False,
        lambda players: {},
    ),
    _Game(
        "shithead-trumps",
        "Shithead with attacking 3s and low 9s: the first out wins, and the others count penalties",
        _players(4, least=2),
        ELDEST,
        True,
        _trumps,
    ),
    _Game(
        "dogfight",
        "Shithead with low 7s and transparent 8s, where the loser gives the President their best card",
        _players(4, least=3),
        LOWEST_THEN_LOSER,
        False,
        _dogfight,
    ),
]

PRESETS: Final[tuple[Preset, ...]] = tuple(
    Preset(game.name, game.summary, tuple(_options(game, int(game.players.default))), partial(_build, game))
    for game in _GAMES
)
