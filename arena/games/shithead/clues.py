"""What can be told about the unseen cards of a hand, from plays that its holder could not make.

A hand's clues are masks, one for each unseen card that something is known about, of the ranks that the
card may be. Older cards come first. They have been through every test that newer ones have, so each mask
lies within the next.
"""

from arena.games.shithead.ranks import ANY_RANK, count_of, mask_of, size_of
from arena.games.shithead.rules import STARTING_ORDER
from arena.games.shithead.table import Player

Clues = tuple[int, ...]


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
