"""What a family's encoding provides, and the parts that it is built from.

An observation is joined from pieces of packed float32, most of them looked up. Filling an array a field at a time
would cost several times as much as the move itself.
"""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Final, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

_MOST_KEPT: Final = 8192


class Encoding(ABC):
    """One version of one family's ids and observations. Once released, none of its output may change."""

    actions: list[str]
    """Every action that the variant may offer, in the order of their ids."""
    fields: list[tuple[str, int]]
    """The name and width of each part of an observation, in order."""
    is_complete = True
    """False if `actions` were found by playing, so that a rare one may be missing."""

    @abstractmethod
    def pieces(self, view: Any) -> list[bytes]:
        """Return packed numbers from −1 to 1, which fill the fields when they are joined."""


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
