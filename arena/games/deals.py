"""Where shuffles come from.

Stored matches keep only their key, so the derivations here are a storage format: never change them.
Few bots shuffle, and hashlib would take a twentieth of every bot's start, so it is imported where it is used.
"""

import os
import struct
from array import array
from collections.abc import Sequence
from random import Random
from typing import TypeVar

from arena.games.cards import Card

T = TypeVar("T")


def new_key(seed: str | None = None) -> bytes:
    """Return a secret 256-bit key, or the guessable one that a chosen seed stands for."""
    import hashlib

    if seed is None:
        return os.urandom(32)
    return hashlib.sha256(b"seed/" + seed.encode("utf-8", "surrogatepass")).digest()


def key_hash(key: bytes) -> str:
    """Return the commitment that a tournament publishes before it plays."""
    import hashlib

    return hashlib.sha256(key).hexdigest()


def derive(key: bytes, label: str) -> bytes:
    import hmac

    return hmac.digest(key, label.encode(), "sha256")


def shuffled(key: bytes, items: Sequence[T]) -> list[T]:
    """Order the items by 64-bit lots drawn from SHAKE-256 of the key."""
    import hashlib

    count = len(items)
    lots = struct.unpack(f">{count}Q", hashlib.shake_256(key).digest(8 * count))
    return [items[index] for index in sorted(range(count), key=lots.__getitem__)]


class Deal:
    """All the shuffles of one game, and any other chance in it."""

    def shuffle(self, hand: int, deck: Sequence[Card]) -> list[Card]:
        """Return the deck as it lies before hand number `hand` (from 0) is dealt, top card first."""
        raise NotImplementedError

    def chance(self, hand: int) -> bytes:
        """Return the secret from which the hand's other random numbers follow."""
        raise NotImplementedError

    def draw(self, hand: int, number: int) -> float:
        """Return one of the hand's random numbers, from 0 up to 1."""
        return (int.from_bytes(derive(self.chance(hand), f"draw/{number}")[:8]) >> 11) / 2**53

    def is_known(self, hand: int) -> bool:
        """Say whether the hand's shuffle is the real one, rather than a stand-in for unlisted cards."""
        return True


class KeyedDeal(Deal):
    def __init__(self, key: bytes) -> None:
        self.key = key

    def shuffle(self, hand: int, deck: Sequence[Card]) -> list[Card]:
        return self._shuffled(hand, deck)

    def _shuffled(self, hand: int, items: Sequence[T]) -> list[T]:
        return shuffled(derive(self.key, f"hand/{hand}"), items)

    def chance(self, hand: int) -> bytes:
        return derive(self.key, f"chance/{hand}")[:16]


class RepeatedDeal(KeyedDeal):
    """A deal that is played in every rotation, and shuffled only for the first."""

    def __init__(self, key: bytes) -> None:
        super().__init__(key)
        self._orders: dict[tuple[int, int], Sequence[int]] = {}

    def shuffle(self, hand: int, deck: Sequence[Card]) -> list[Card]:
        place = hand, len(deck)
        if place not in self._orders:
            self._orders[place] = array("I", self._shuffled(hand, range(len(deck))))
        return [deck[index] for index in self._orders[place]]


class RandomDeal(Deal):
    """Shuffles for simulations, where nothing is secret."""

    def __init__(self, rng: Random) -> None:
        self.seed = rng.getrandbits(64)

    def shuffle(self, hand: int, deck: Sequence[Card]) -> list[Card]:
        return shuffled(struct.pack(">QI", self.seed, hand), deck)

    def chance(self, hand: int) -> bytes:
        return struct.pack(">QQ", self.seed, hand)


class MatchDeals:
    """The cards and the seating of every game of a match.

    With `fresh_attempt`, each rotation has cards of its own, and so has each attempt at the match. `kept_games` are
    the deal, the rotation and the attempt of the games that were saved from earlier attempts.
    """

    def __init__(
        self, key: bytes, players: int, fresh_attempt: int | None = None, kept_games: Sequence[Sequence[int]] = ()
    ) -> None:
        self.key = key
        self.players = players
        self.fresh_attempt = fresh_attempt
        self._kept = {(deal, rotation): attempt for deal, rotation, attempt in kept_games}
        self._last_key = (-1, -1, b"")
        self._repeated: dict[int, RepeatedDeal] = {}

    def attempt_of(self, deal: int, rotation: int) -> int | None:
        return self._kept.get((deal, rotation), self.fresh_attempt)

    def _game_key(self, deal: int, rotation: int) -> bytes:
        last = self._last_key  # A game asks once for its cards, and once for each seat.
        if last[:2] != (deal, rotation):
            fresh = (
                "" if self.fresh_attempt is None else f"/rotation/{rotation}/attempt/{self.attempt_of(deal, rotation)}"
            )
            last = self._last_key = deal, rotation, derive(self.key, f"deal/{deal}{fresh}")
        return last[2]

    def deal(self, deal: int, rotation: int) -> KeyedDeal:
        if self.fresh_attempt is not None:
            return KeyedDeal(self._game_key(deal, rotation))
        if deal not in self._repeated:
            self._repeated[deal] = RepeatedDeal(self._game_key(deal, rotation))
        return self._repeated[deal]

    def seating(self, deal: int, rotation: int) -> list[int]:
        """Return, for each seat, the position in the match's list of bots of the one who sits there."""
        order = shuffled(derive(self.key, f"seating/{deal}"), range(self.players))
        return order[rotation:] + order[:rotation]

    def secret(self, deal: int, rotation: int, seat: int) -> bytes:
        """Return bytes for a seat's ids and random numbers, which tell nothing about the cards."""
        return derive(self._game_key(deal, rotation), f"rotation/{rotation}/seat/{seat}")


def match_key(tournament_key: bytes, number: int) -> bytes:
    return derive(tournament_key, f"match/{number}")
