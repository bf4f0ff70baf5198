"""The Shithead family's encodings. docs/learning.md lists their fields.

Counts are brought below 1 by `squashed`. A seat's `known` includes its `traded` cards, and its `clues` count, for each
rank, the unseen cards that cannot be of that rank. The swap's `upcards` and `chosen` are left out.
"""

from itertools import combinations_with_replacement
from typing import Final

from arena.games.cards import RANKS, Rank
from arena.games.game import Event
from arena.games.shithead import SeatView, ShitheadVariant, ShitheadView
from arena.games.shithead.ranks import bag_of
from arena_sdk.rl.encoding import Encoding, History, Memo, clockwise_from, one_hot, packed, squashed

_PHASES: Final = ("swap", "play", "jump", "over")
_ROLES: Final = ("president", "vice-president", "vice-shithead", "shithead")
_TOP_CARDS: Final = 3
_FEW: Final = 3
"""So few cards have few enough values to keep whole."""
_SEAT_FIELDS: Final = [
    *[(name, 13) for name in ("known", "face_up", "clues")],
    *[(name, 1) for name in ("hand_size", "face_down", "place", "total", "wins")],
    ("role", len(_ROLES)),
]
_MOVES_KEPT: Final = 32
_MOVE_KINDS: Final = ("play", "jump", "flip", "pickup")
_MOVE_WIDTH: Final = len(_MOVE_KINDS) + len(RANKS) + 1
_TALLIES: Final = ("played", "picked_up", "dealt_face_up")
_TALLY_OF: Final = {"play": 0, "jump": 0, "flip": 0, "pickup": 1, "dealt-face-up": 2}


def _shares(bag: int, ranks: int) -> bytes:
    """Return a number for each of a bag's first ranks: 0 for no card, 0.5 for one, 0.67 for two and so on."""
    return packed([squashed(bag >> 4 * rank & 15, 1) for rank in range(ranks)])


# Hands and piles have too many values to keep, so they are looked up a few ranks at a time.
_FOUR_RANKS: Final[Memo[int, bytes]] = Memo(lambda bag: _shares(bag, 4))
_FIVE_RANKS: Final[Memo[int, bytes]] = Memo(lambda bag: _shares(bag, 5))


def _counts(cards: tuple[Rank, ...]) -> bytes:
    bag = bag_of(cards)
    return _FOUR_RANKS[bag & 0xFFFF] + _FOUR_RANKS[bag >> 16 & 0xFFFF] + _FIVE_RANKS[bag >> 32]


def _top_cards(cards: tuple[Rank, ...]) -> bytes:
    ranks = [RANKS.index(rank) for rank in reversed(cards)] + [-1] * (_TOP_CARDS - len(cards))
    return b"".join([one_hot(rank, 13) for rank in ranks])


_FEW_CARDS: Final = Memo(_counts)
_TOP: Final = Memo(_top_cards)
_PLAYABLE: Final[Memo[tuple[Rank, ...], bytes]] = Memo(lambda ranks: packed([rank in ranks for rank in RANKS]))
_CLUES: Final[Memo[tuple[str, ...], bytes]] = Memo(
    lambda clues: packed([squashed(sum(rank not in clue for clue in clues), 1) for rank in RANKS])
)
_SIZE: Final = [packed([squashed(size, 8)]) for size in range(105)]


class ShitheadEncoding(Encoding):
    def __init__(self, variant: ShitheadVariant) -> None:
        rules, players = variant.rules, variant.players
        self._rules = rules
        self.actions = [
            *["play" + f" {rank}" * count for count in range(1, 4 * rules.decks + 1) for rank in RANKS],
            *["pickup", "flip"],
            *[" ".join(["face-up", *ranks]) for ranks in combinations_with_replacement(RANKS[::-1], rules.face_up)],
        ]
        if rules.jump_in:
            self.actions += ["pass", *["jump" + f" {rank}" * count for count in (1, 2, 3) for rank in RANKS]]
        self.fields = [
            *[(name, 13) for name in ("hand", "pile", "burnt", "playable")],
            ("top", 13 * _TOP_CARDS),
            *[(name, 1) for name in ("pile_size", "stock", "turns")],
            ("phase", len(_PHASES)),
            *[(name, 1) for name in ("direction", "attacked", "must_lead_lowest", "hand_number")],
            ("turn", players),
            ("last_player", players),
            *[(f"seat{step}.{name}", width) for step in range(players) for name, width in _SEAT_FIELDS],
        ]
        self._orders = [clockwise_from(seat, players) for seat in range(players)]
        self._turns: Memo[int, bytes] = Memo(lambda turns: packed([turns / rules.turn_limit]))
        self._situations = Memo(self._situation)
        self._standings = Memo(self._standing)
        # A move changes one seat and seldom burns, and the engine's views share the rest. So the last pieces are kept.
        self._last_burnt: tuple[tuple[Rank, ...], bytes] = (), _counts(())
        self._last_seats: list[tuple[SeatView | None, bytes]] = [(None, b"")] * players

    def pieces(self, view: ShitheadView) -> list[bytes]:
        seat, pile, seats, last_seats = view.seat, view.pile, view.seats, self._last_seats
        burnt, burnt_piece = self._last_burnt
        if view.burnt is not burnt:
            burnt, burnt_piece = self._last_burnt = view.burnt, _counts(view.burnt)
        hand, piled = view.hand, len(pile)
        pieces = [
            _FEW_CARDS[hand] if len(hand) <= _FEW else _counts(hand),
            _FEW_CARDS[pile] if piled <= _FEW else _counts(pile),
            burnt_piece,
            _PLAYABLE[view.playable],
            _TOP[pile[-_TOP_CARDS:]],
            _SIZE[piled],
            _SIZE[view.stock],
            self._turns[view.turns],
            self._situations[
                seat,
                view.phase,
                view.direction,
                view.attacked,
                view.must_lead_lowest,
                view.hand_number,
                view.turn,
                view.last_player,
            ],
        ]
        for number in self._orders[seat]:
            last, piece = last_seats[number]
            if (other := seats[number]) is not last:
                hand_size, known, traded, clues, face_up, face_down, place, role, total, wins = other
                known += traded
                piece = (
                    (_FEW_CARDS[known] if len(known) <= _FEW else _counts(known))
                    + _FEW_CARDS[face_up]
                    + _CLUES[clues]
                    + self._standings[hand_size, face_down, place, total, wins, role]
                )
                last_seats[number] = other, piece
            pieces.append(piece)
        return pieces

    def with_history(self, variant: ShitheadVariant) -> Encoding:
        return ShitheadHistoryEncoding(variant)

    def _situation(self, key: tuple[int, str, int, bool, bool, int, int, int]) -> bytes:
        """Return the fields from `phase` to `last_player`."""
        seat, phase, direction, attacked, must_lead_lowest, hand_number, turn, last_player = key
        return packed(
            [
                *[phase == each for each in _PHASES],
                *[direction, attacked, must_lead_lowest, hand_number / self._rules.hands],
                *[other == marked for marked in (turn, last_player) for other in self._orders[seat]],
            ]
        )

    def _standing(self, key: tuple[int, int, int, float, int, str]) -> bytes:
        """Return a seat's fields from `hand_size` to `role`."""
        hand_size, face_down, place, total, wins, role = key
        rules = self._rules
        return packed(
            [
                *[squashed(hand_size, 8), face_down / max(rules.face_down, 1), place / rules.players],
                *[squashed(total, 100 if rules.first_out_wins else 1), wins / rules.hands],
                *[role == each for each in _ROLES],
            ]
        )


def _move(key: tuple[str, Rank, int]) -> bytes:
    kind, rank, count = key
    return packed([*[kind == each for each in _MOVE_KINDS], *[rank == each for each in RANKS], squashed(count, 2)])


_MOVE: Final = Memo(_move)


class ShitheadHistory(History):
    def note(self, event: Event, seat: int) -> None:
        kind, cards = event.kind, event.cards
        if (tally := _TALLY_OF.get(kind)) is None:
            return
        for rank in cards:
            self.tally((seat * len(_TALLIES) + tally) * len(RANKS) + RANKS.index(rank))
        if kind in _MOVE_KINDS:
            self.add_move(seat, _MOVE[kind, cards[-1] if cards else "", len(cards)])

    def has_gap(self, view: ShitheadView) -> bool:
        return self.hand != view.hand_number or self.move_count < view.turns


class ShitheadHistoryEncoding(ShitheadEncoding):
    """Version 2."""

    def __init__(self, variant: ShitheadVariant) -> None:
        super().__init__(variant)
        tallies = [(f"seat{step}.{name}", len(RANKS)) for step in range(variant.players) for name in _TALLIES]
        self.add_history_fields([("moves", _MOVES_KEPT * (variant.players + _MOVE_WIDTH)), *tallies])

    def history(self, seat: int) -> History:
        return ShitheadHistory(seat, self._rules.players, _MOVES_KEPT, _MOVE_WIDTH)
