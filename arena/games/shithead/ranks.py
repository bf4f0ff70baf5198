"""Sets of cards as integers, since suits do not matter.

A rank is a number from 0 (the two) to 12 (the ace). A *bag* holds four bits for each rank, which count
its cards, so bags add and subtract as numbers do. A *mask* has all four bits set for each of its ranks.
"""

from collections.abc import Iterable
from typing import Final

from arena.games.cards import RANKS, Rank

NO_RANK: Final = -1
ANY_RANK: Final = 0xFFFFFFFFFFFFF
INDEX: Final = {rank: index for index, rank in enumerate(RANKS)}
_ONE: Final = {rank: 1 << 4 * index for rank, index in INDEX.items()}
_REPEATED: Final = [[(rank,) * count for count in range(16)] for rank in RANKS]
_EVERY_OTHER: Final = 0xF0F0F0F0F0F0F


def bag_of(ranks: Iterable[Rank]) -> int:
    bag = 0
    for rank in ranks:
        bag += _ONE[rank]
    return bag


def mask_of(ranks: Iterable[int]) -> int:
    mask = 0
    for rank in ranks:
        mask |= 15 << 4 * rank
    return mask


def count_of(bag: int, rank: int) -> int:
    return bag >> 4 * rank & 15


def size_of(bag: int) -> int:
    # Pairs of counts are added into bytes, and a number modulo 255 is the sum of its bytes.
    return ((bag & _EVERY_OTHER) + (bag >> 4 & _EVERY_OTHER)) % 255


def lowest(bag: int) -> int:
    return ((bag & -bag).bit_length() - 1) >> 2


def highest(bag: int) -> int:
    return (bag.bit_length() - 1) >> 2


def without(bag: int, other: int) -> int:
    """Take from the bag as many of the other's cards as it has."""
    while other:
        shift = 4 * highest(other)
        count = other >> shift
        other -= count << shift
        bag -= min(count, bag >> shift & 15) << shift
    return bag


def spelled(bag: int) -> tuple[Rank, ...]:
    """Return the bag's cards, from the twos up to the aces."""
    cards: tuple[Rank, ...] = ()
    while bag:
        rank = (bag.bit_length() - 1) >> 2
        count = bag >> 4 * rank
        bag -= count << 4 * rank
        cards = _REPEATED[rank][count] + cards
    return cards


def ranks_in(mask: int) -> tuple[Rank, ...]:
    return spelled(mask & 0x1111111111111)


def repeated(rank: int, count: int) -> tuple[Rank, ...]:
    return _REPEATED[rank][count]
