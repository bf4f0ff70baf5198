"""Cheap random numbers for simulations, where `Random` would take most of the time."""

from random import Random
from typing import Final

_MULTIPLIER: Final = 30903


class Dice:
    """A 16-bit multiply-with-carry generator, whose arithmetic stays within a machine word."""

    def __init__(self, seed: int) -> None:
        self.state = seed

    def below(self, limit: int) -> int:
        state = self.state
        self.state = state = _MULTIPLIER * (state & 0xFFFF) + (state >> 16)
        return (state & 0xFFFF) * limit >> 16


def dice_from(rng: Random) -> Dice:
    # Zero would stay zero for ever.
    return Dice(rng.getrandbits(30) + 1)
