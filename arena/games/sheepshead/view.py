"""What one seat knows in a game of Sheepshead."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Final, NamedTuple

from arena.games.cards import HIDDEN, SUITS, Card, Suit
from arena.games.deals import RandomDeal
from arena.games.errors import ArenaError
from arena.games.game import NOBODY, State, View
from arena.games.sheepshead.choices import BLITZ, BURY, NAME_BLIND, NAME_TRUMP, OVER, PHASES, PICK, PLAY
from arena.games.sheepshead.deck import ALL_CARDS, NAMES, NONE, NUMBERS, POINTS, UNDER, names_of, trumps_of
from arena.games.sheepshead.rules import Contract
from arena.games.sheepshead.sampling import Sampler
from arena.games.sheepshead.table import Table

if TYPE_CHECKING:
    from arena.games.sheepshead.variant import SheepsheadVariant

_IN_REPR: Final = (
    *("seat", "hand_number", "phase", "hand", "trump", "picker", "partner", "called_card", "buried", "under_card"),
    *("stakes", "leader", "trick", "card_points", "totals"),
)


class Trick(NamedTuple):
    leader: int
    cards: tuple[Card, ...]
    """In the order played, clockwise from the leader. The under card is `??`."""
    winner: int


def _seat(seat: int) -> int | None:
    return None if seat == NOBODY else seat


def _card(card: int) -> Card | None:
    return None if card == NONE else NAMES[card]


class SheepsheadView(View):
    """All that one seat knows.

    Attributes whose names start with `raw_` are the engine's own numbers, and may change.
    """

    def __init__(
        self,
        variant: SheepsheadVariant,
        seat: int,
        hand_number: int,
        totals: tuple[int, ...],
        doublers: int,
        phase: int,
        contract: Contract,
        held: int,
        buried: int,
        under_card: int,
        partner: int,
        plays: tuple[int, ...],
        leaders: tuple[int, ...],
        card_points: tuple[int, ...],
    ) -> None:
        self.seat = seat
        self.variant = variant
        self.hand_number = hand_number
        """From 0."""
        self.totals = totals
        """By seat: game points from the finished hands."""
        self.doublers = doublers
        """Queued doublers. The first applies to this hand, if it is played."""
        self.leaders = leaders
        """Eldest, then the winner of each finished trick: so the seat that leads each trick."""
        self.card_points = card_points
        """By seat: the points of the face-up cards in its tricks; not the bury, blind or under card."""
        self.raw_phase = phase
        self.raw_contract = contract
        self.raw_held = held
        self.raw_buried = buried
        self.raw_under_card = under_card
        self.raw_partner = partner
        self.raw_plays = plays
        self._sampler: Sampler | None = None

    @property
    def phase(self) -> str:
        """What is due: pick, trump, bury, call, under, blitz, rap, re-rap, blind or play; else over."""
        return PHASES[self.raw_phase]

    @property
    def dealer(self) -> int:
        return (self.hand_number - 1) % self.variant.players

    @property
    def hand(self) -> tuple[Card, ...]:
        """This seat's cards: queens, jacks, then clubs, spades, hearts, diamonds.

        An unplayed under card is among them.
        """
        return names_of(self.raw_held)

    @property
    def buried(self) -> tuple[Card, ...]:
        """The cards that this seat buried: none, unless it is the picker."""
        return names_of(self.raw_buried)

    @property
    def passes(self) -> int:
        """How many seats, from eldest, declined to pick."""
        return self.raw_contract.passes

    @property
    def picker(self) -> int | None:
        return _seat(self.raw_contract.picker)

    @property
    def trump(self) -> Suit | None:
        """The trump suit; None until the picker of a bid game names it."""
        return None if self.raw_contract.trump == NONE else SUITS[self.raw_contract.trump]

    @property
    def called_card(self) -> Card | None:
        return _card(self.raw_contract.called)

    @property
    def partner(self) -> int | None:
        """The picker's partner, once revealed, or if it is this seat."""
        return None if self.raw_partner == self.raw_contract.picker else _seat(self.raw_partner)

    @property
    def alone(self) -> bool:
        """Whether this seat knows that the picker has no partner."""
        return self.raw_contract.alone or NOBODY != self.raw_partner == self.raw_contract.picker

    @property
    def on_offence(self) -> bool:
        """Whether this seat is the picker or the partner."""
        return self.seat == self.raw_contract.picker or self.seat == self.raw_partner

    @property
    def under(self) -> bool:
        """Whether the picker laid a card under."""
        return self.raw_contract.under

    @property
    def under_card(self) -> Card | None:
        """The card laid under, which is known to the picker and to the winner of its trick."""
        return _card(self.raw_under_card)

    @property
    def blitzer(self) -> int | None:
        return _seat(self.raw_contract.blitzer)

    @property
    def blitz_cards(self) -> tuple[Card, ...]:
        return names_of(self.raw_contract.shown)

    @property
    def rapper(self) -> int | None:
        return _seat(self.raw_contract.rapper)

    @property
    def re_rapper(self) -> int | None:
        return _seat(self.raw_contract.re_rapper)

    @property
    def blind_tricks(self) -> tuple[int, ...]:
        """In a leaster or moster: the trick, from 1, that takes each blind card."""
        return self.raw_contract.blind_tricks

    @property
    def stakes(self) -> int:
        """The multiplier so far from a doubler, blitz, rap and re-rap."""
        return self.raw_contract.stakes(self.doublers > 0)

    @property
    def leader(self) -> int:
        """The seat that leads the trick in progress."""
        return self.leaders[-1]

    @property
    def trick(self) -> tuple[Card, ...]:
        """The cards of the trick in progress, clockwise from `leader`. The under card is `??`."""
        start = (len(self.leaders) - 1) * self.variant.players
        return tuple([NAMES[card] for card in self.raw_plays[start:]])

    @property
    def tricks(self) -> tuple[Trick, ...]:
        """The finished tricks of this hand."""
        players, cards = self.variant.players, tuple([NAMES[card] for card in self.raw_plays])
        return tuple(
            [
                Trick(self.leaders[index], cards[index * players : (index + 1) * players], winner)
                for index, winner in enumerate(self.leaders[1:])
            ]
        )

    @property
    def trick_winner(self) -> int | None:
        """The seat that is winning the trick in progress."""
        return _seat(self.raw_table().winner)

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that are not played, and not in this seat's hand or bury."""
        seen = self.raw_held | self.raw_buried
        for card in self.raw_plays:
            seen |= 1 << (self.raw_under_card if card == UNDER and self.raw_under_card != NONE else card)
        return names_of(ALL_CARDS & ~seen)

    def points(self, card: Card) -> int:
        return POINTS[NUMBERS[card]]

    def is_trump(self, card: Card) -> bool:
        return self.suit_of(card) == "trump"

    def suit_of(self, card: Card) -> str:
        """Return `trump`, or the fail suit (C, S, H or D) to which the card belongs in play."""
        number, contract = NUMBERS[card], self.raw_contract
        if contract.under and (card == HIDDEN or number == self.raw_under_card):
            return NAMES[contract.called][1]
        return "trump" if trumps_of(contract.trump) >> number & 1 else card[1]

    def strength(self, card: Card) -> int:
        """Return 1 to 6 for a fail 7 up to an ace, 7 to 20 for trump, and 0 for the under card."""
        number = NUMBERS[card]
        if number == UNDER or number == self.raw_under_card:
            return 0
        if number < 8:
            return 20 - number
        return 6 - (number - 8) % 6 + (6 if self.is_trump(card) else 0)

    def beats_trick(self, card: Card) -> bool:
        """Say whether the card, played now, would be winning the trick."""
        table, number = self.raw_table(), NUMBERS[card]
        bit = 1 << (UNDER if number == self.raw_under_card else number)
        return table.trick_size == 0 or table.beaters & bit != 0

    def voids(self, seat: int) -> tuple[str, ...]:
        """Return the suits, as `suit_of` names them, that a seat has failed to follow."""
        table = self.raw_table()
        # Test each suit's 7, since a seat that lacks only the called card is not void.
        return tuple([self._natural_suit(s) for s in SUITS if table.lacks[seat] >> NUMBERS["7" + s] & 1])

    def _natural_suit(self, suit: Suit) -> str:
        return "trump" if suit == self.trump else suit

    def raw_table(self) -> Table:
        """Rebuild the hand with this seat to move, and no secret but its own."""
        rules, contract, phase = self.variant.rules, self.raw_contract, self.raw_phase
        table = Table(rules, self.dealer, [0] * rules.players, contract)
        if phase not in (PICK, NAME_TRUMP, BURY, NAME_BLIND):
            table.apply_contract()
        for card in self.raw_plays:
            table.play(card)
        table.phase, table.to_move = phase, self.seat
        table.buried, table.under_card, table.partner = self.raw_buried, self.raw_under_card, self.raw_partner
        held = self.raw_held
        if self.raw_under_card != NONE and held >> self.raw_under_card & 1:
            held ^= 1 << self.raw_under_card | 1 << UNDER
        table.hands[self.seat] = held
        return table

    def _is_to_move(self) -> bool:
        phase, contract, players = self.raw_phase, self.raw_contract, self.variant.players
        if phase == PICK:
            return self.seat == (self.hand_number + contract.passes) % players
        if phase == PLAY:
            return self.seat == (self.leaders[-1] + len(self.raw_plays)) % players
        if phase < BLITZ:
            return self.seat == contract.picker
        return self.seat == self.dealer if phase == NAME_BLIND else phase != OVER

    def describe(self, names: Sequence[str]) -> str:
        from arena.games.sheepshead.position import describe  # Few bots need it.

        return describe(self, names)

    def raw_table_to_move(self) -> Table:
        if not self._is_to_move():
            raise ArenaError(f"seat {self.seat} is not to move; sample from the view of the seat that is")
        return self.raw_table()

    def sample_state(self, rng: Random) -> State:
        sampler = self._sampler
        if sampler is None:
            sampler = self._sampler = Sampler(self.raw_table_to_move())
        return self._sampled_by(sampler, rng)

    def sample_holding(self, hands: Mapping[int, Sequence[str]], rng: Random) -> State:
        return self._sampled_by(Sampler(self.raw_table_to_move(), hands), rng)

    def _sampled_by(self, sampler: Sampler, rng: Random) -> State:
        table = sampler.table(sampler.deal(rng), rng)
        return self.variant.resume(table, RandomDeal(rng), self.hand_number, self.totals, self.doublers)

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        """Pickle without the sampler, which is large."""
        counts = self.variant, self.seat, self.hand_number, self.totals, self.doublers, self.raw_phase
        cards = self.raw_contract, self.raw_held, self.raw_buried, self.raw_under_card, self.raw_partner, self.raw_plays
        return SheepsheadView, (*counts, *cards, self.leaders, self.card_points)

    def _key(self) -> tuple[object, ...]:
        counts = self.variant.spec, self.seat, self.hand_number, self.totals, self.doublers, self.raw_phase
        cards = self.raw_held, self.raw_buried, self.raw_under_card, self.raw_partner, self.raw_plays
        return counts, self.raw_contract.key(), cards, self.leaders, self.card_points

    def __repr__(self) -> str:
        facts = {name: getattr(self, name) for name in _IN_REPR}
        told = [f"{name}={value!r}" for name, value in facts.items() if value is not None and value != ()]
        return f"SheepsheadView({', '.join(told)})"
