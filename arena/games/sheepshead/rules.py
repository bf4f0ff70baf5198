"""The resolved rules of a Sheepshead variant, and what is declared before a hand is played."""

from typing import Final

from arena.games.game import NOBODY, Portable
from arena.games.sheepshead.deck import ACES, BLACK_QUEENS, JACKS, NONE, PLAIN, RED_QUEENS, trumps_of

WINNING_POINTS: Final = 61


class Rules(Portable):
    """A variant's resolved options. The defaults are those of plain `sheepshead`."""

    def __init__(
        self,
        players: int = 5,
        trump: int = 3,
        partner: str = "ace",
        all_pass: str = "doubler",
        bump: bool = False,
        blitz: bool = False,
        rap: bool = False,
        target: int = 0,
    ) -> None:
        self.players = players
        self.tricks = 32 // players
        self.blind_size = 32 % players
        self.trump = trump
        """An index of SUITS, or NONE if the picker names it."""
        self.partner = partner
        """`ace`, `jack` or `none`."""
        self.all_pass = all_pass
        """`doubler`, `leaster`, `moster` or `dead`."""
        self.bump = bump
        self.blitz = blitz
        self.rap = rap
        self.target = target
        """The total that ends a bid game, where nobody loses points; 0 in the zero-sum game."""


class Contract(Portable):
    """What the whole table has heard before the first lead. Views share it, so change only a fresh copy."""

    def __init__(self, trump: int) -> None:
        self.trump = trump
        self.passes = 0
        self.picker = NOBODY
        self.called = NONE
        self.alone = False
        self.under = False
        self.blitzer = NOBODY
        self.shown = 0
        self.rapper = NOBODY
        self.re_rapper = NOBODY
        self.blind_tricks: tuple[int, ...] = ()

    def copy(self) -> "Contract":
        twin = Contract(self.trump)
        twin.passes = self.passes
        twin.picker = self.picker
        twin.called = self.called
        twin.alone = self.alone
        twin.under = self.under
        twin.blitzer = self.blitzer
        twin.shown = self.shown
        twin.rapper = self.rapper
        twin.re_rapper = self.re_rapper
        twin.blind_tricks = self.blind_tricks
        return twin

    def key(self) -> tuple[object, ...]:
        return (
            self.trump,
            self.passes,
            self.picker,
            self.called,
            self.alone,
            self.under,
            self.blitzer,
            self.shown,
            self.rapper,
            self.re_rapper,
            self.blind_tricks,
        )

    def stakes(self, doubled: bool) -> int:
        """Return the multiplier from a blitz, a rap, a re-rap and a queued doubler."""
        stakes = 2 if doubled else 1
        if self.blitzer != NOBODY:
            stakes *= 2
        if self.rapper != NOBODY:
            stakes *= 2 if self.re_rapper == NOBODY else 4
        return stakes


def ace_calls(hand: int, eight: int, trump: int) -> int:
    """Return the fail aces that were not among the eight cards, in suits that the hand holds."""
    calls = 0
    for suit in range(4):
        cards = PLAIN[suit]
        if suit != trump and hand & cards:
            calls |= cards & -cards & ~eight
    return calls


def fail_aces(trump: int) -> int:
    return ACES & ~trumps_of(trump)


def ten_calls(hand: int, eight: int, trump: int) -> int:
    """Return the fail tens open to a picker whose eight cards held all three fail aces."""
    aces = fail_aces(trump)
    if eight & aces != aces:
        return 0
    return (hand & aces) << 1 & ~eight


def must_go_under(eight: int, trump: int) -> bool:
    return not ace_calls(eight, eight, trump) and not ten_calls(eight, eight, trump)


def callable_cards(hand: int, eight: int, trump: int) -> int:
    if must_go_under(eight, trump):
        return fail_aces(trump) & ~eight
    return ace_calls(hand, eight, trump) | ten_calls(hand, eight, trump)


def blitz_cards(hand: int) -> int:
    """Return the cards that this hand would show to blitz, if any."""
    if hand & BLACK_QUEENS == BLACK_QUEENS:
        return BLACK_QUEENS
    if hand & RED_QUEENS == RED_QUEENS:
        return RED_QUEENS
    return JACKS if hand & JACKS == JACKS else 0
