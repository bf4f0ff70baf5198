"""Dealing the cards that one seat cannot see, uniformly over all the deals that agree with what it knows."""

from random import Random
from typing import Final

from arena.games.errors import ArenaError
from arena.games.game import NOBODY
from arena.games.sheepshead.choices import LAY_UNDER
from arena.games.sheepshead.deck import (
    ALL_CARDS,
    NONE,
    PLAIN,
    TENS,
    UNDER,
    highest,
    members,
)
from arena.games.sheepshead.rules import fail_aces, must_go_under
from arena.games.sheepshead.table import Table

# Unseen cards go to places: a seat's hand, or one of these.
_ASIDE: Final = 5
"""The blind or the bury."""
_BENEATH: Final = 6
"""The under card."""
_PLACES: Final = 7
_MOST_TRIES: Final = 100_000


class Sampler:
    """Takes a table that holds only the secrets of the seat to move.

    Most knowledge bars a card from a place. Such cards are dealt first, each place weighted by the number
    of ways to finish the deal from there. The little that is not of that form is met by dealing again.
    """

    def __init__(self, known: Table) -> None:
        self.known = known
        seat, picker = known.to_move, known.contract.picker
        self.unseen = ALL_CARDS & ~(known.gone | known.hands[seat] | known.buried)
        if known.under_card != NONE:
            self.unseen &= ~(1 << known.under_card)
        self.picker_played = 0
        self.hold_suit = 0
        """The called suit, while the picker must still have a card of it."""
        self.room = self._room()
        self.barred = known.lacks + [0] * (_PLACES - known.players)
        self._bar_by_declarations()
        self.checks_under = known.contract.under and seat != picker
        if known.contract.called != NONE and seat != picker:
            self._bar_by_call()

        restricted = 0
        for place in range(_PLACES):
            if self.room[place]:
                restricted |= self.barred[place]
        self.restricted = members(self.unseen & restricted)
        self.free = members(self.unseen & ~restricted)
        self.packed_room = sum([self.room[place] << 4 * place for place in range(_PLACES)])
        self.ways: dict[int, float] = {}
        if self._count_ways(0, self.packed_room) == 0:
            raise ArenaError("no deal agrees with this view; use a view as the referee sent it")

    def _room(self) -> list[int]:
        known = self.known
        contract, players = known.contract, known.players
        room = [known.rules.tricks] * players + [0] * (_PLACES - players)
        for index, card in enumerate(known.plays):
            seat = (known.leaders[index // players] + index) % players
            if card != UNDER:
                room[seat] -= 1
            if seat == contract.picker:
                self.picker_played |= 1 << card
        if contract.under:
            room[contract.picker] -= 1
            room[_BENEATH] = 1 if known.under_card == NONE else 0
        room[_ASIDE] = 0 if known.to_move == contract.picker else known.rules.blind_size
        room[known.to_move] = 0
        return room

    def _confine(self, cards: int, places: list[int]) -> None:
        for place in range(_PLACES):
            if place not in places:
                self.barred[place] |= cards

    def _bar_by_declarations(self) -> None:
        known = self.known
        contract = known.contract
        if contract.blitzer == contract.picker:
            self._confine(contract.shown, [contract.blitzer, _BENEATH])
        else:
            self._confine(contract.shown, [contract.blitzer])
        if contract.rapper != NOBODY:
            self.barred[contract.rapper] |= known.partner_card
        if known.partner != NOBODY:
            self._confine(known.partner_card, [known.partner])

    def _bar_by_call(self) -> None:
        known = self.known
        picker, trump = known.contract.picker, known.contract.trump
        eight = [picker, _ASIDE, _BENEATH]
        barred = known.partner_card
        if known.partner_card & TENS:
            self._confine(fail_aces(trump), eight)
            self._confine(known.partner_card >> 1, [picker])
        elif known.contract.under:
            # The eight cards held a fail suit only together with its ace.
            had = self._known_of_picker()
            for suit in range(4):
                ace = PLAIN[suit] & fail_aces(trump)
                if had & PLAIN[suit]:
                    self._confine(ace, eight)
                elif ace & (known.partner_card | ~self.unseen):
                    barred |= PLAIN[suit]
        elif self.room[picker] and not (known.led == known.unled and self.picker_played & known.trick):
            self.hold_suit = known.unled
        for place in eight:
            self.barred[place] |= barred

    def _known_of_picker(self) -> int:
        under_card = self.known.under_card
        return self.picker_played | (0 if under_card == NONE else 1 << under_card)

    def _count_ways(self, dealt: int, room: int) -> float:
        """Count the ways to seat the restricted cards after the first `dealt`; `room` has 4 bits a place."""
        if dealt == len(self.restricted):
            return 1.0
        ways = self.ways.get(room, -1.0)
        if ways < 0:
            ways = 0.0
            for place in range(_PLACES):
                ways += self._ways_through(dealt, room, place)
            self.ways[room] = ways
        return ways

    def _ways_through(self, dealt: int, room: int, place: int) -> float:
        slots = room >> 4 * place & 15
        if slots == 0 or self.barred[place] >> self.restricted[dealt] & 1:
            return 0.0
        return slots * self._count_ways(dealt + 1, room - (1 << 4 * place))

    def _deal(self, rng: Random) -> list[int]:
        places, room = [0] * _PLACES, self.packed_room
        for dealt, card in enumerate(self.restricted):
            lot, chosen = rng.random() * self._count_ways(dealt, room), 0
            for place in range(_PLACES):
                ways = self._ways_through(dealt, room, place)
                if ways > 0:
                    chosen = place
                    lot -= ways
                    if lot < 0:
                        break
            places[chosen] |= 1 << card
            room -= 1 << 4 * chosen
        free = self.free.copy()
        left = len(free)
        for place in range(_PLACES):
            for _ in range(room >> 4 * place & 15):
                index = int(rng.random() * left)
                left -= 1
                places[place] |= 1 << free[index]
                free[index] = free[left]
        return places

    def _allows_the_call(self, places: list[int]) -> bool:
        contract = self.known.contract
        if self.checks_under:
            eight = self._known_of_picker() | places[contract.picker] | places[_ASIDE] | places[_BENEATH]
            return must_go_under(eight, contract.trump)
        return self.hold_suit == 0 or places[contract.picker] & self.hold_suit != 0

    def sample(self, rng: Random) -> Table:
        for _ in range(_MOST_TRIES):
            places = self._deal(rng)
            if self._allows_the_call(places):
                return self._seat(places, rng)
        raise ArenaError("no deal agrees with the call in this view; use a view as the referee sent it")

    def _seat(self, places: list[int], rng: Random) -> Table:
        table = self.known.copy()
        contract = table.contract
        for seat in range(table.players):
            table.hands[seat] |= places[seat]
        if contract.picker != NOBODY:
            table.buried |= places[_ASIDE]
        elif places[_ASIDE]:
            first, second = members(places[_ASIDE])
            table.blind = (first, second) if rng.random() < 0.5 else (second, first)
        if places[_BENEATH]:
            table.under_card = highest(places[_BENEATH])
        if contract.under and not table.gone >> UNDER:
            table.hands[contract.picker] |= 1 << UNDER
        if table.phase > LAY_UNDER:
            table.find_partner()
        return table
