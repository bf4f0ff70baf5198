"""What one seat knows of a game of Shithead, with the clues that the play gives about unseen cards."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Final, NamedTuple

from arena.games.cards import RANKS, Rank
from arena.games.game import State, View
from arena.games.shithead.ranks import ANY_RANK, count_of, mask_of, size_of
from arena.games.shithead.rules import STARTING_ORDER
from arena.games.shithead.table import Player

if TYPE_CHECKING:
    from arena.games.shithead.variant import ShitheadVariant

SWAP: Final = "swap"
PLAY: Final = "play"
JUMP: Final = "jump"
OVER: Final = "over"


class SeatView(NamedTuple):
    """What the viewer knows of one seat. Cards are ranks, from the twos up to the aces."""

    hand_size: int
    known: tuple[Rank, ...]
    """The cards that everyone saw go into this hand, and that are still there."""
    traded: tuple[Rank, ...]
    """Further cards in this hand that came from the exchange. Only the two traders are told."""
    clues: tuple[str, ...]
    """For some of the cards not in `known`, the ranks that each may be, such as `"3456"`."""
    face_up: tuple[Rank, ...]
    face_down: int
    place: int
    """1 for the first out of this hand, and so on; 0 while still in."""
    role: str
    """From the last hand: `president`, `vice-president`, `vice-shithead`, `shithead` or empty."""
    total: float
    """The sum of its place scores, or its penalties, from the finished hands."""
    wins: int
    """The hands in which it was first out."""

    @property
    def cards_left(self) -> int:
        return self.hand_size + len(self.face_up) + self.face_down


class ShitheadView(View):
    """All that one seat knows.

    Cards are ranks only: `2` to `9`, `T`, `J`, `Q`, `K`, `A`. The rules are in `variant.rules`.
    """

    def __init__(
        self,
        variant: ShitheadVariant,
        seat: int,
        hand_number: int,
        phase: str,
        hand: tuple[Rank, ...],
        seats: tuple[SeatView, ...],
        pile: tuple[Rank, ...],
        playable: tuple[Rank, ...],
        burnt: tuple[Rank, ...],
        stock: int,
        turn: int,
        turns: int,
        last_player: int,
        direction: int,
        attacked: bool,
        must_lead_lowest: bool,
        upcards: tuple[Rank, ...],
        chosen: tuple[Rank, ...],
    ) -> None:
        self.variant = variant
        self.seat = seat
        self.hand_number = hand_number
        """The hand in play, from 0."""
        self.phase = phase
        """`swap` while face-up cards are chosen, `play`, `jump` if this seat is offered one, or `over`."""
        self.hand = hand
        """This seat's hand, from the twos up to the aces."""
        self.seats = seats
        """Every seat by number, this one too."""
        self.pile = pile
        """Bottom card first."""
        self.playable = playable
        """The ranks that may go on the pile now, or that answer the attack."""
        self.burnt = burnt
        """The cards that have left the game."""
        self.stock = stock
        """How many cards are left to draw."""
        self.turn = turn
        """The seat whose turn it is unless somebody jumps in; -1 when the game is over."""
        self.turns = turns
        """The turns taken in this hand, which count towards the turn limit."""
        self.last_player = last_player
        """The seat that last played a card in this hand, or -1."""
        self.direction = direction
        """1 for clockwise, -1 when play is reversed."""
        self.attacked = attacked
        """Whether the seat whose turn it is must answer an attack."""
        self.must_lead_lowest = must_lead_lowest
        """Whether this is a first lead that must be of the lowest rank in hand, twos last."""
        self.upcards = upcards
        """During the swap: the cards dealt face up, in dealing order, which can decide who starts."""
        self.chosen = chosen
        """During the swap: the face-up cards that this seat has chosen, if it has."""

    @property
    def me(self) -> SeatView:
        return self.seats[self.seat]

    @property
    def in_use(self) -> tuple[Rank, ...]:
        """The cards that this seat plays from: its hand, else its face-up cards."""
        return self.hand or self.me.face_up

    @property
    def next_seat(self) -> int:
        """The next seat after this one, in the direction of play, that still has cards."""
        count = len(self.seats)
        others = [(self.seat + step * self.direction) % count for step in range(1, count)]
        return next((seat for seat in others if not self.seats[seat].place), self.seat)

    @property
    def unseen(self) -> tuple[Rank, ...]:
        """The cards that this seat cannot place: in the stock, face down or in other hands."""
        seen = self.hand + self.pile + self.burnt
        for seat, other in enumerate(self.seats):
            seen += other.face_up if seat == self.seat else other.face_up + other.known + other.traded
        copies = 4 * self.variant.rules.decks
        return tuple("".join([rank * (copies - seen.count(rank)) for rank in RANKS]))

    def power(self, rank: Rank) -> str:
        """Return the rank's power in this variant, such as `plain`, `reset` or `burn`."""
        return self.variant.rules.powers[rank]

    def worth(self, rank: Rank) -> int:
        """Return the rank's standing from 0 to 12: plain cards by height, then those that go on anything."""
        return self.variant.rules.worst_first.index(RANKS.index(rank))

    def describe(self, names: Sequence[str]) -> str:
        from arena.games.shithead.position import describe  # Few bots need it.

        return describe(self, names)

    def sample_state(self, rng: Random) -> State:
        return self.sample_holding({}, rng)

    def sample_holding(self, hands: Mapping[int, Sequence[str]], rng: Random) -> State:
        from arena.games.shithead.sampling import sample_state  # It needs the state, which needs views.

        return sample_state(self, hands, rng)

    def _key(self) -> tuple[object, ...]:
        game = self.variant.spec, self.seat, self.hand_number, self.phase, self.seats
        cards = self.hand, self.pile, self.playable, self.burnt, self.stock, self.upcards, self.chosen
        turn = self.turn, self.turns, self.last_player, self.direction, self.attacked, self.must_lead_lowest
        return game, cards, turn

    def __repr__(self) -> str:
        return f"ShitheadView({', '.join([f'{name}={value!r}' for name, value in vars(self).items()])})"


Clues = tuple[int, ...]
"""What can be told about a hand's unseen cards, from plays that its holder could not make.

Each clue is a mask of the ranks that one card may be. Older cards come first. They have been through every test that
newer ones have, so each mask lies within the next.
"""


def narrowed(clues: Clues, unseen: int, possible: int) -> Clues:
    """Note that all `unseen` cards of the hand are of the possible ranks."""
    if possible == ANY_RANK:
        return clues
    return tuple([clue & possible for clue in clues] + [possible] * (unseen - len(clues)))


def accounted_for(clues: Clues, rank: int, count: int) -> Clues:
    """Drop the clues about cards that turned out to be of this rank.

    Which card it was cannot be told, so the tightest clue that fits goes: what is left is sure to hold.
    """
    kept: list[int] = []
    for clue in clues:
        if count > 0 and count_of(clue, rank):
            count -= 1
        else:
            kept.append(clue)
    return tuple(kept)


def unseen_cards(player: Player) -> int:
    return player.hand_size - size_of(player.known)


def possible_after_lowest_lead(seat: int, leader: int, rank: int) -> int:
    """Return the ranks that a seat may hold, given that the leader was first with the lowest of all."""
    return mask_of(STARTING_ORDER[STARTING_ORDER.index(rank) + int(seat < leader) :])
