"""What a family's encoding provides, and the parts that it is built from.

An observation is joined from pieces of packed float32, most of them looked up. Filling an array a field at a time
would cost several times as much as the move itself.
"""

from abc import ABC, abstractmethod
from array import array
from collections import deque
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Final, TypeVar

from arena.games.game import Event

Key = TypeVar("Key")
Value = TypeVar("Value")

_MOST_KEPT: Final = 8192


class History(ABC):
    """What one seat has seen of the hand in play, where its view does not keep that. Seats count from its own."""

    def __init__(self, seat: int, players: int, depth: int, width: int) -> None:
        self.seat, self.players, self._depth, self._width = seat, players, depth, width
        self._begin(None)

    def _begin(self, hand: int | None) -> None:
        self.hand = hand
        self.moves: deque[bytes] = deque([bytes(4 * (self.players + self._width))] * self._depth, self._depth)
        """The latest first. Each is its seat, and then `width` numbers."""
        self.move_count = 0
        self.tallies: dict[int, int] = {}
        """Counts by their place after the moves."""

    def follow(self, events: Iterable[Event]) -> "History":
        for event in events:
            if event.kind == "hand-started":
                self._begin(int(event.numbers[0]) if event.numbers else 0)
            elif event.seat >= 0:
                self.note(event, (event.seat - self.seat) % self.players)
        return self

    def add_move(self, seat: int, numbers: bytes) -> None:
        self.moves.appendleft(one_hot(seat, self.players) + numbers)
        self.move_count += 1

    def tally(self, place: int, change: int = 1) -> None:
        self.tallies[place] = self.tallies.get(place, 0) + change

    def pieces(self, size: int) -> list[bytes]:
        """Return the moves and then the tallies, which make `size` numbers in all."""
        shares = array("f", bytes(4 * (size - self._depth * (self.players + self._width))))
        for place, count in self.tallies.items():
            shares[place] = count / (count + 1)
        return [*self.moves, shares.tobytes()]

    @abstractmethod
    def note(self, event: Event, seat: int) -> None:
        """Take in an event of the seat that is so many places on."""

    def has_gap(self, view: Any) -> bool:
        """Say whether the view shows that events were missed."""
        return False


class Encoding(ABC):
    """One version of one family's ids and observations. Once released, none of its output may change."""

    actions: list[str]
    """Every action that the variant may offer, in the order of their ids."""
    fields: list[tuple[str, int]]
    """The name and width of each part of an observation, in order."""
    is_complete = True
    """False if `actions` were found by playing, so that a rare one may be missing."""
    history_size = 0
    """How many numbers, at the end of an observation, come from events."""

    @abstractmethod
    def pieces(self, view: Any) -> list[bytes]:
        """Return packed numbers from −1 to 1, which fill the other fields when they are joined."""

    def with_history(self, variant: Any) -> "Encoding | None":
        """Of version 1: return version 2, or None for the one that suits any game."""
        return None

    def history(self, seat: int) -> History:
        """Return an empty history, if `history_size` is set."""
        raise NotImplementedError

    def add_history_fields(self, fields: list[tuple[str, int]]) -> None:
        self.fields, self.history_size = self.fields + fields, sum(width for _, width in fields)


class Memo(dict[Key, Value]):
    """A function's results by argument. A hit is quicker than with `lru_cache`; when full, it starts afresh."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Value:
        if len(self) >= _MOST_KEPT:
            self.clear()
        value = self[key] = self._compute(key)
        return value


def packed(numbers: Iterable[float]) -> bytes:
    return array("f", numbers).tobytes()


@cache
def one_hot(index: int, width: int) -> bytes:
    """Return zeros with a 1 at the index; all zeros if it is out of range."""
    return packed([place == index for place in range(width)])


def squashed(number: float, half: float) -> float:
    """Bring a number of any size between −1 and 1, so that `half` becomes 0.5."""
    return number / (abs(number) + half)


def clockwise_from(seat: int, players: int) -> list[int]:
    return [(seat + step) % players for step in range(players)]
