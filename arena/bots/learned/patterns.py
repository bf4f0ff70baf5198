"""Rating a choice by adding up learned weights, one for each pattern that it shows.

A pattern is four small facts taken together, such as the role, the kind of card, the cards that beat it and the trick.
scripts/train_expert.py learns the weights. Train again after any change to a fact or to the order of the patterns.
"""

import zlib
from functools import cache
from importlib.resources import files
from typing import Final

from arena.games.portability import i64

WEIGHTS_FILE: Final = "instinct.weights"
_BASE: Final = 17
"""A fact has 16 values, but slots that lie a power of two apart would crowd the processor's cache."""
SLOTS_A_PATTERN: Final = _BASE * _BASE * _BASE * _BASE
ZERO: Final = 128
"""A weight is stored as one byte, with this added."""


@cache
def shipped_weights(package: str) -> bytes:
    return zlib.decompress(files(package).joinpath(WEIGHTS_FILE).read_bytes())


class Tally:
    def __init__(self, weights: bytes) -> None:
        self.weights = weights
        self.total: i64 = 0
        self.start: i64 = 0
        self.trace: list[int] | None = None
        """For training: collects the slot of each weight that is added."""

    def begin(self, pattern: i64) -> None:
        """Start on a choice. Its patterns are numbered from this one, in the order in which they are seen."""
        self.total = 0
        self.start = pattern * SLOTS_A_PATTERN

    def see(self, first: i64, second: i64, third: i64, fourth: i64) -> None:
        """Add the weight of the next pattern. Each fact is a number from 0 to 15."""
        slot = self.start + ((first * _BASE + second) * _BASE + third) * _BASE + fourth
        self.start += SLOTS_A_PATTERN
        weight: i64 = self.weights[slot]
        self.total += weight - ZERO
        if self.trace is not None:
            assert 0 <= first | second | third | fourth < 16
            self.trace.append(slot)


def grades(*starts: int) -> bytes:
    """Return a table that gives each number below 256 the count of `starts` that it reaches."""
    return bytes([sum([number >= start for start in starts]) for number in range(256)])
