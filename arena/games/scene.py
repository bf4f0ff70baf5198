"""A table as an onlooker would draw it, in terms that suit every game."""

from typing import NamedTuple

from arena.games.cards import Card

WINNING = "winning"
"""The role of the seat whose card is the best of the trick on the table."""


class Pile(NamedTuple):
    """Cards that lie together, bottom first. Those that the viewer may not see are `HIDDEN`."""

    name: str
    """At a seat: `hand`, `face-up`, `face-down`, `played` (to this trick), `buried`, `under` or `blind`.
    In the middle: `pile`, `stock`, `burnt` or `blind`."""
    cards: tuple[Card, ...]


class SeatScene(NamedTuple):
    piles: tuple[Pile, ...]
    roles: tuple[str, ...]
    """What the viewer knows this seat to be: `dealer`, `picker`, `partner`, `President`, `out 1st`..."""
    note: str
    """How the seat stands in this hand, such as `2 tricks, 34 points`."""
    total: float
    """Its points from the finished hands."""


class Scene(NamedTuple):
    hand: int
    seats: tuple[SeatScene, ...]
    middle: tuple[Pile, ...]
    facts: tuple[tuple[str, str], ...]
    """Labelled facts about the hand: trump, the called card, the stakes, what may be played next."""

    @property
    def winning(self) -> int | None:
        """The seat whose `played` card is taking the trick, or has taken it."""
        return next((number for number, seat in enumerate(self.seats) if WINNING in seat.roles), None)


class ScoreUnits(NamedTuple):
    total: str
    """What a seat's total counts, such as `Game points`."""
    score: str
    """How the game's score follows from the totals, in a sentence."""
