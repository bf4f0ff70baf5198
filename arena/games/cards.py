"""Cards as text: rank then suit, such as `QC` or `TD`."""

from typing import Final

from arena.games.errors import MalformedError

Card = str
Rank = str
Suit = str

RANKS: Final = "23456789TJQKA"
SUITS: Final = "CSHD"
SUIT_NAMES: Final = {"C": "clubs", "S": "spades", "H": "hearts", "D": "diamonds"}
HIDDEN: Final = "??"
"""Stands for a card that the viewer may not see."""

_RANKS: Final = {rank: rank for rank in RANKS} | {"10": "T"}
_SUITS: Final = (
    {suit: suit for suit in SUITS}
    | dict(zip("♣♠♥♦♧♤♡♢", SUITS * 2, strict=True))
    | {name.upper(): suit for suit, name in SUIT_NAMES.items()}
)


def _plain(text: str) -> str:
    # Phones add a variation selector to the suit symbols.
    return text.strip().upper().replace("\ufe0f", "").replace("\ufe0e", "")


def parse_rank(text: str) -> Rank:
    rank = _RANKS.get(_plain(text))
    if rank is None:
        raise MalformedError(f"{text[:60]!r} is not a rank; write one of 2 to 9, T, J, Q, K, A")
    return rank


def parse_suit(text: str) -> Suit:
    suit = _SUITS.get(_plain(text))
    if suit is None:
        raise MalformedError(f"{text[:60]!r} is not a suit; write C, S, H or D")
    return suit


def parse_card(text: str) -> Card:
    plain = _plain(text)
    rank, suit = _RANKS.get(plain[:-1]), _SUITS.get(plain[-1:])
    if rank is None or suit is None:
        raise MalformedError(f"{text[:60]!r} is not a card; write rank then suit, such as QC or TD")
    return rank + suit
