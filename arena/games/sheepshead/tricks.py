"""The cards of one hand, in numbers and bit masks, and the rules of playing them to tricks."""

from typing import Final

from arena.games.game import NOBODY, Portable
from arena.games.sheepshead.choices import OVER, PICK
from arena.games.sheepshead.deck import JACK_OF_DIAMONDS, NONE, PLAIN, POINTS, TENS, UNDER, plain_suit, trumps_of
from arena.games.sheepshead.rules import Contract, Rules

UNDER_BIT: Final = 1 << 32


class Tricks(Portable):
    def __init__(self, rules: Rules, dealer: int, hands: list[int], contract: Contract) -> None:
        self.rules = rules
        self.players = rules.players
        self.dealer = dealer
        self.eldest = (dealer + 1) % self.players
        self.contract = contract
        self.phase = PICK
        self.to_move = self.eldest

        # Secrets.
        self.hands = hands
        self.blind: tuple[int, ...] = ()
        self.buried = 0
        self.under_card = NONE
        self.partner = NOBODY
        """Who had the partner's card: the picker, if secretly alone."""

        # What the contract means for the play; see `apply_contract`.
        self.trumps = 0
        self.partner_card = 0
        self.called_suit = 0
        self.unled = 0
        """The called suit until the end of the first trick led in it, then no cards."""

        # The play so far, which is public.
        self.plays: list[int] = []
        self.leaders: tuple[int, ...] = (self.eldest,)
        """Eldest, then the winner of each trick."""
        self.taken = [0] * self.players
        """By seat: the points of the face-up cards in its tricks."""
        self.lacks = [0] * self.players
        """By seat: cards that its play shows it not to hold."""
        self.gone = 0
        self.under_taker = NOBODY

        # The trick in progress.
        self.trick = 0
        self.trick_size = 0
        self.trick_points = 0
        self.led = 0
        self.winner = NOBODY
        self.beaters = 0
        """The cards that would take the trick from `winner`."""

    def _ask(self, phase: int, seat: int) -> None:
        self.phase = phase
        self.to_move = seat

    # Who holds and knows what.

    def held(self, seat: int) -> int:
        """Return a seat's real cards, the one laid under among them."""
        hand = self.hands[seat]
        return hand ^ UNDER_BIT | 1 << self.under_card if hand & UNDER_BIT else hand

    def position(self, seat: int) -> int:
        """Return 0 for eldest, and so on round to the dealer."""
        return (seat + self.players - self.eldest) % self.players

    def partner_is_public(self) -> bool:
        contract = self.contract
        if (self.gone | contract.shown) & self.partner_card:
            return True
        return contract.re_rapper != NOBODY and contract.re_rapper != contract.picker

    def partner_known_to(self, seat: int) -> int:
        return self.partner if seat == self.partner or self.partner_is_public() else NOBODY

    def suit_of(self, card: int) -> int:
        """Return all the cards that follow this one's suit."""
        bit = 1 << card
        if bit & self.trumps:
            return self.trumps
        return self.called_suit if bit & self.called_suit else PLAIN[plain_suit(card)]

    def apply_contract(self) -> None:
        contract = self.contract
        self.trumps = trumps_of(contract.trump)
        if contract.called != NONE:
            self.partner_card = 1 << contract.called
            self.called_suit = self.unled = PLAIN[plain_suit(contract.called)] | UNDER_BIT
        elif contract.picker != NOBODY and self.rules.partner == "jack":
            self.partner_card = 1 << JACK_OF_DIAMONDS

    def find_partner(self) -> None:
        if self.buried & self.partner_card:
            self.partner = self.contract.picker
        for seat in range(self.players):
            if self.hands[seat] & self.partner_card:
                self.partner = seat

    # The tricks.

    def playable(self) -> int:
        hand = self.hands[self.to_move]
        following = hand & self.led
        if not hand & self.unled or not hand & (hand - 1):
            return following or hand
        bound = self.bound_card()
        if following:
            return bound if bound & following else following
        in_suit = hand & self.unled
        if self.trick_size == 0:
            return hand ^ in_suit | bound if bound else hand
        if self.to_move == self.contract.picker and not in_suit & (in_suit - 1):
            return hand ^ in_suit
        return hand ^ bound

    def bound_card(self) -> int:
        """Return, as a mask, the mover's called card or, if a ten is called, the picker's ace."""
        called = self.partner_card
        return self.hands[self.to_move] & (called | called >> 1 if called & TENS else called)

    def beaters_of(self, card: int, suit: int) -> int:
        """Return the cards that beat this one, of this suit, when it is winning a trick."""
        bit = 1 << card
        higher = suit & (bit - 1)
        if suit == self.trumps:
            return higher
        if suit == self.unled and self.partner_card & TENS:
            # The called ten beats the picker's ace.
            higher = 0 if bit == self.partner_card else higher | self.partner_card
        return higher | self.trumps

    def play(self, card: int) -> None:
        seat, bit = self.to_move, 1 << card
        # Compiled, `items[i] = items[i] | x` is quicker than `items[i] |= x`.
        self.hands[seat] = self.hands[seat] & ~bit
        self.plays.append(card)
        self.trick |= bit
        self.gone |= bit
        self.trick_points += POINTS[card]
        if self.trick_size == 0:
            self.led = self.suit_of(card)
            self.beaters = bit
        elif not bit & self.led:
            self.lacks[seat] = self.lacks[seat] | self.led
        if self.led == self.unled:
            self.lacks[seat] = self.lacks[seat] | self.partner_card
        if bit & self.beaters:
            self.winner = seat
            self.beaters = self.beaters_of(card, self.led if bit & self.led else self.trumps)
        self.trick_size += 1
        if self.trick_size < self.players:
            self.to_move = seat + 1 if seat + 1 < self.players else 0
        else:
            self._gather_trick()

    def _gather_trick(self) -> None:
        winner = self.winner
        self.taken[winner] += self.trick_points
        self.leaders += (winner,)
        if self.trick >> UNDER:
            self.under_taker = winner
        if self.led == self.unled:
            self.unled = 0
        self.trick = self.trick_size = self.trick_points = self.led = self.beaters = 0
        self.winner = NOBODY
        if len(self.leaders) > self.rules.tricks:
            self._ask(OVER, NOBODY)
        else:
            self.to_move = winner
