"""The Sheepshead family's encodings. docs/learning.md lists their fields.

Cards run in the order of `variant.deck()`, and suits are C, S, H, D. `trick` and `plays` have 33 numbers for each card,
of which the last stands for the under card. `called_card` is one of the four aces or the four tens, and `blitz_cards`
covers the queens and jacks. Card points are shares of 120, and `totals` shares of the target if there is one.
"""

from typing import Any, Final

from arena.games.cards import SUITS
from arena.games.sheepshead import SheepsheadVariant, SheepsheadView
from arena.games.sheepshead.choices import PHASES
from arena.games.sheepshead.deck import DECK, NONE
from arena_sdk.rl.encoding import Encoding, Memo, clockwise_from, one_hot, packed, squashed

_CALLABLE: Final = [rank + suit for rank in "AT" for suit in SUITS]
_TRICKS: Final = range(1, 7)
_ROLES: Final = ("dealer", "passed", "picker", "partner", "blitzer", "rapper", "re_rapper")


def _bits(mask: int, width: int) -> bytes:
    return packed([mask >> place & 1 for place in range(width)])


# Hands and played cards have too many values to keep, so they are looked up eight cards at a time.
_EIGHT_CARDS: Final = [_bits(mask, 8) for mask in range(256)]
_CARDS: Final[Memo[int, bytes]] = Memo(lambda mask: _bits(mask, 32))
_CARD: Final = {card: one_hot(card, 32) for card in range(NONE, 32)}
_CALLED: Final = {card: packed([card == DECK.index(each) for each in _CALLABLE]) for card in range(NONE, 32)}
_PLAYED_CARD: Final = [one_hot(card, 33) for card in range(33)]
_POINTS: Final = [packed([points / 120]) for points in range(121)]


class SheepsheadEncoding(Encoding):
    def __init__(self, variant: SheepsheadVariant) -> None:
        players = self._players = variant.players
        self._hands, self._target = variant.hands, variant.rules.target
        self.actions = [
            *[f"{kind} {card}" for kind in ("play", "bury", "under") for card in DECK],
            *["pass", "pick", "alone", "blitz", "rap", "re-rap"],
            *[f"call {card}" for card in _CALLABLE],
            *[f"trump {suit}" for suit in SUITS],
            *[f"blind {first} {second}" for first in _TRICKS for second in _TRICKS],
        ]
        self.fields = [
            *[(name, 32) for name in ("hand", "played", "buried", "under_card", "beaters")],
            ("trick_points", 1),
            ("leader", players),
            ("trick_winner", players),
            ("phase", len(PHASES)),
            ("trump", 4),
            ("called_card", len(_CALLABLE)),
            ("blitz_cards", 8),
            ("blind_tricks", 2 * len(_TRICKS)),
            *[(name, 1) for name in ("alone", "under", "doublings")],
            *[(role, players) for role in _ROLES],
            *[(name, 1) for name in ("hand_number", "doublers")],
            ("totals", players),
            ("trick", 33 * (players - 1)),
            *[
                (f"seat{step}.{name}", width)
                for step in range(players)
                for name, width in [("lacks", 32), ("card_points", 1)]
            ],
        ]
        self._orders = [clockwise_from(seat, players) for seat in range(players)]
        # By viewer, then by seat. The last entry is that of NOBODY, which is −1.
        self._seats = [
            [*[one_hot(order.index(seat), players) for seat in range(players)], one_hot(NONE, players)]
            for order in self._orders
        ]
        self._unplayed = [packed([0] * 33 * (players - 1 - size)) for size in range(players)]
        self._contracts = Memo(self._contract)
        self._totals = Memo(self._total)
        self._progress: Memo[tuple[int, int], bytes] = Memo(
            lambda key: packed([key[0] / self._hands, squashed(key[1], 1)])
        )

    def pieces(self, view: SheepsheadView) -> list[bytes]:
        seat, held, table, eight = view.seat, view.raw_held, view.raw_table(), _EIGHT_CARDS
        gone, size, seats, hand_number = table.gone, table.trick_size, self._seats[seat], view.hand_number
        pieces = [
            eight[held & 255],
            eight[held >> 8 & 255],
            eight[held >> 16 & 255],
            eight[held >> 24],
            eight[gone & 255],
            eight[gone >> 8 & 255],
            eight[gone >> 16 & 255],
            eight[gone >> 24 & 255],
            _CARDS[view.raw_buried],
            _CARD[view.raw_under_card],
            _CARDS[table.beaters],
            _POINTS[table.trick_points],
            seats[view.leaders[-1]],
            seats[table.winner],
            self._contracts[seat, table.dealer, view.raw_phase, view.raw_partner, view.raw_contract.key()],
            self._progress[hand_number, view.doublers],
            self._totals[view.totals][4 * seat : 4 * (seat + self._players)],
        ]
        if size:
            for card in view.raw_plays[-size:]:
                pieces.append(_PLAYED_CARD[card])
        pieces.append(self._unplayed[size])
        lacks, points = table.lacks, view.card_points
        for other in self._orders[seat]:
            pieces.append(_CARDS[lacks[other]])
            pieces.append(_POINTS[points[other]])
        return pieces

    def with_history(self, variant: SheepsheadVariant) -> Encoding:
        return SheepsheadHistoryEncoding(variant)

    def _contract(self, key: tuple[int, int, int, int, tuple[Any, ...]]) -> bytes:
        """Return the fields from `phase` to `re_rapper`."""
        seat, dealer, phase, partner, contract = key
        trump, passes, picker, called, alone, under, blitzer, shown, rapper, re_rapper, blind_tricks = contract
        seats, secretly_alone = self._seats[seat], NONE != partner == picker
        doublings = sum(doubler != NONE for doubler in (blitzer, rapper, re_rapper))
        return b"".join(
            [
                one_hot(phase, len(PHASES)),
                one_hot(trump, 4),
                _CALLED[called],
                _EIGHT_CARDS[shown],
                *[one_hot(trick - 1, len(_TRICKS)) for trick in blind_tricks or (0, 0)],
                packed([alone or secretly_alone, under, doublings / 3]),
                seats[dealer],
                packed([(other - dealer - 1) % self._players < passes for other in self._orders[seat]]),
                *[seats[other] for other in (picker, NONE if secretly_alone else partner, blitzer, rapper, re_rapper)],
            ]
        )

    def _total(self, totals: tuple[int, ...]) -> bytes:
        """Return the totals twice over, so that each viewer's order is a slice."""
        return 2 * packed([min(total / self._target, 1) if self._target else squashed(total, 10) for total in totals])


class SheepsheadHistoryEncoding(SheepsheadEncoding):
    """Version 2. Version 1 holds all of the bidding already, as its order follows from the dealer's seat."""

    def __init__(self, variant: SheepsheadVariant) -> None:
        super().__init__(variant)
        players, tricks = variant.players, variant.rules.tricks
        self._tricks = tricks
        self.fields += [("leaders", tricks * players), *[(f"seat{step}.plays", tricks * 33) for step in range(players)]]

    def pieces(self, view: SheepsheadView) -> list[bytes]:
        players, tricks, leaders, seats = self._players, self._tricks, view.leaders, self._seats[view.seat]
        plays = [one_hot(NONE, 33)] * (players * tricks)
        for number, card in enumerate(view.raw_plays):
            trick = number // players
            plays[(leaders[trick] + number - view.seat) % players * tricks + trick] = _PLAYED_CARD[card]
        led = [seats[leader] for leader in (*leaders, *[NONE] * tricks)[:tricks]]
        return super().pieces(view) + led + plays
