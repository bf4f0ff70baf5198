"""Dealing the cards that one seat cannot see, uniformly over all the deals that agree with what it knows."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Final

from arena.games.cards import parse_card
from arena.games.errors import ArenaError
from arena.games.game import NOBODY
from arena.games.sheepshead.choices import LAY_UNDER
from arena.games.sheepshead.deck import ALL_CARDS, NONE, NUMBERS, PLAIN, TENS, UNDER, highest, members
from arena.games.sheepshead.rules import blitz_cards, fail_aces, must_go_under
from arena.games.sheepshead.table import Table

# Unseen cards go to places: a seat's hand, or one of these.
ASIDE: Final = 5
"""The blind or the bury."""
BENEATH: Final = 6
"""The under card."""
PLACES: Final = 7
_MOST_TRIES: Final = 100_000


class Sampler:
    """Deals the unseen cards of a table that holds only the secrets of the seat to move.

    Most knowledge bars a card from a place. Such cards are dealt first, each place weighted by the number of ways
    to finish the deal from there. The little that is not of that form is met by dealing again.
    `hands` are cards that the caller wants certain seats to hold.
    """

    def __init__(self, known: Table, hands: Mapping[int, Sequence[str]] | None = None) -> None:
        self.known = known
        self.has_given_hands = bool(hands)
        seat, picker = known.to_move, known.contract.picker
        self.unseen = ALL_CARDS & ~(known.gone | known.hands[seat] | known.buried)
        if known.under_card != NONE:
            self.unseen &= ~(1 << known.under_card)
        self.played = [0] * PLACES
        """By seat: the cards that it has played."""
        for index, card in enumerate(known.plays):
            self.played[(known.leaders[index // known.players] + index) % known.players] |= 1 << card
        self.hold_suit = 0
        """The called suit, while the picker must still have a card of it."""
        self.room = self._room()
        self.barred = known.lacks + [0] * (PLACES - known.players)
        self._bar_by_declarations()
        self.checks_under = known.contract.under and seat != picker
        if known.contract.called != NONE and seat != picker:
            self._bar_by_call()
        if hands:
            self._give(hands)

        restricted = 0
        for place in range(PLACES):
            if self.room[place]:
                restricted |= self.barred[place]
        self.restricted = members(self.unseen & restricted)
        self.free = members(self.unseen & ~restricted)
        self.packed_room = sum([self.room[place] << 4 * place for place in range(PLACES)])
        self.ways: dict[int, float] = {}
        if self._count_ways(0, self.packed_room) == 0:
            raise self._no_deal("this view")

    def _no_deal(self, facts: str) -> ArenaError:
        if self.has_given_hands:
            return ArenaError(f"with those hands, the other cards cannot be dealt so as to agree with {facts}")
        return ArenaError(f"no deal agrees with {facts}; use a view as the referee sent it")

    def _give(self, hands: Mapping[int, Sequence[str]]) -> None:
        known, given = self.known, 0
        for seat, names in hands.items():
            holds_under = seat == known.contract.picker and not known.gone >> UNDER
            places = [seat, BENEATH] if holds_under and self.room[BENEATH] else [seat]
            room = sum([self.room[place] for place in places])
            if len(names) > room:
                raise ArenaError(f"seat {seat} cannot hold {len(names)} cards: it has {room} that you cannot see")
            for name in map(parse_card, names):
                if name not in NUMBERS:
                    raise ArenaError(f"seat {seat} cannot hold {name}: the Sheepshead deck runs from 7 to ace")
                bit = 1 << NUMBERS[name]
                if why := self._why_not_held(bit, places, given):
                    raise ArenaError(f"seat {seat} cannot hold {name}: {why}")
                given |= bit
                self._confine(bit, places)

    def _why_not_held(self, bit: int, places: list[int], given: int) -> str:
        if bit & given:
            return "it is given twice"
        if not bit & self.unseen:
            return "it has been played" if bit & self.known.gone else "you hold it, or have seen it put aside"
        if bit & self.known.lacks[places[0]]:
            return "its play shows that it does not"
        return "the declarations rule it out" if all(self.barred[place] & bit for place in places) else ""

    def _room(self) -> list[int]:
        known = self.known
        contract, players = known.contract, known.players
        room = [known.rules.tricks - (self.played[seat] & ALL_CARDS).bit_count() for seat in range(players)]
        room += [0] * (PLACES - players)
        if contract.under:
            room[contract.picker] -= 1
            room[BENEATH] = 1 if known.under_card == NONE else 0
        room[ASIDE] = 0 if known.to_move == contract.picker else known.rules.blind_size
        room[known.to_move] = 0
        return room

    def _confine(self, cards: int, places: list[int]) -> None:
        for place in range(PLACES):
            if place not in places:
                self.barred[place] |= cards

    def _bar_by_declarations(self) -> None:
        known = self.known
        contract = known.contract
        if contract.blitzer == contract.picker:
            self._confine(contract.shown, [contract.blitzer, BENEATH])
        else:
            self._confine(contract.shown, [contract.blitzer])
        if contract.rapper != NOBODY:
            self.barred[contract.rapper] |= known.partner_card
        if known.partner != NOBODY:
            self._confine(known.partner_card, [known.partner])

    def _bar_by_call(self) -> None:
        known = self.known
        picker, trump = known.contract.picker, known.contract.trump
        eight = [picker, ASIDE, BENEATH]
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
        elif self.room[picker] and not (known.led == known.unled and self.played[picker] & known.trick):
            self.hold_suit = known.unled
        for place in eight:
            self.barred[place] |= barred

    def _known_of_picker(self) -> int:
        under_card = self.known.under_card
        return self.played[self.known.contract.picker] | (0 if under_card == NONE else 1 << under_card)

    def _count_ways(self, dealt: int, room: int) -> float:
        """Count the ways to seat the restricted cards after the first `dealt`; `room` has 4 bits a place."""
        if dealt == len(self.restricted):
            return 1.0
        ways = self.ways.get(room, -1.0)
        if ways < 0:
            ways = 0.0
            for place in range(PLACES):
                ways += self._ways_through(dealt, room, place)
            self.ways[room] = ways
        return ways

    def _ways_through(self, dealt: int, room: int, place: int) -> float:
        slots = room >> 4 * place & 15
        if slots == 0 or self.barred[place] >> self.restricted[dealt] & 1:
            return 0.0
        return slots * self._count_ways(dealt + 1, room - (1 << 4 * place))

    def _deal_once(self, rng: Random) -> list[int]:
        places, room = [0] * PLACES, self.packed_room
        for dealt, card in enumerate(self.restricted):
            lot, chosen = rng.random() * self._count_ways(dealt, room), 0
            for place in range(PLACES):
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
        for place in range(PLACES):
            for _ in range(room >> 4 * place & 15):
                index = int(rng.random() * left)
                left -= 1
                places[place] |= 1 << free[index]
                free[index] = free[left]
        return places

    def _six_cards(self, seat: int, places: list[int]) -> int:
        if seat == self.known.contract.picker:
            return self._known_of_picker() | places[seat] | places[BENEATH]
        return self.played[seat] | places[seat]

    def allows(self, places: list[int]) -> bool:
        """Check what `barred` cannot express: that the blitz and the call would have been as they were."""
        contract = self.known.contract
        blitzer = contract.blitzer
        is_others_blitz = blitzer != NOBODY and blitzer != self.known.to_move
        if is_others_blitz and blitz_cards(self._six_cards(blitzer, places)) != contract.shown:
            return False
        if self.checks_under:
            return must_go_under(self._six_cards(contract.picker, places) | places[ASIDE], contract.trump)
        return self.hold_suit == 0 or places[contract.picker] & self.hold_suit != 0

    def deal(self, rng: Random) -> list[int]:
        """Return the unseen cards of each place."""
        for _ in range(_MOST_TRIES // 20 if self.has_given_hands else _MOST_TRIES):
            places = self._deal_once(rng)
            if self.allows(places):
                return places
        raise self._no_deal("the declarations in this view")

    def table(self, places: list[int], rng: Random) -> Table:
        table = self.known.copy()
        contract = table.contract
        for seat in range(table.players):
            table.hands[seat] |= places[seat]
        if contract.picker != NOBODY:
            table.buried |= places[ASIDE]
        elif places[ASIDE]:
            first, second = members(places[ASIDE])
            table.blind = (first, second) if rng.random() < 0.5 else (second, first)
        if places[BENEATH]:
            table.under_card = highest(places[BENEATH])
        if contract.under and not table.gone >> UNDER:
            table.hands[contract.picker] |= 1 << UNDER
        if table.phase > LAY_UNDER:
            table.find_partner()
        return table
