"""Converts between a shuffled deck and the cards by seat that a record lists."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from arena.games.cards import Card, parse_card
from arena.games.deals import Deal, derive, shuffled
from arena.games.errors import MalformedError
from arena.games.game import Layout, Variant


class ListedDeal(Deal):
    """The decks that a record lists.

    A state deals the next hand as soon as one ends, so hands past the list get a stand-in shuffle.
    Nothing that depends on a stand-in may be shown: see `is_known`.
    """

    def __init__(self, decks: Sequence[Sequence[Card]], stand_in: int = 0, chances: Sequence[bytes] = ()) -> None:
        self.decks, self.chances = decks, chances
        self.stand_in = stand_in

    def is_known(self, hand: int) -> bool:
        return hand < len(self.decks)

    def shuffle(self, hand: int, deck: Sequence[Card]) -> list[Card]:
        if self.is_known(hand):
            return list(self.decks[hand])
        return shuffled(derive(b"stand-in", f"{self.stand_in}/{hand}"), deck)

    def chance(self, hand: int) -> bytes:
        listed = self.chances[hand] if hand < len(self.chances) else b""
        return listed or derive(b"stand-in", f"chance/{self.stand_in}/{hand}")


@lru_cache(maxsize=512)
def positions(variant: Variant, hand: int) -> Layout:
    """Lay out the positions of the deck, as text, in place of its cards."""
    return variant.lay_out(hand, [str(position) for position in range(len(variant.deck()))])


def read_layout(variant: Variant, hand: int, typed: Mapping[str, object]) -> Layout:
    """Return the layout that a person typed, or say what keeps it from being a whole deck."""
    shape = positions(variant, hand)
    layout = {key: _read_place(key, places, typed.get(key), variant.deck()) for key, places in shape.items()}
    _check_deck(variant, layout)
    for (where, cards), (_, places) in zip(_piles(layout), _piles(shape), strict=True):
        if len(cards) != len(places):
            raise MalformedError(f"{where} has {len(cards)} cards, but {variant.spec} deals it {len(places)}")
    return layout


def stack_deck(variant: Variant, hand: int, layout: Layout) -> list[Card]:
    """Return the deck that `Variant.lay_out` turns into this layout."""
    deck = variant.deck().copy()
    for (_, cards), (_, places) in zip(_piles(layout), _piles(positions(variant, hand)), strict=True):
        for card, place in zip(cards, places, strict=True):
            deck[int(place)] = card
    return deck


def _piles(layout: Layout) -> Iterator[tuple[str, list[Card]]]:
    for key, value in layout.items():
        loose: list[Card] = []
        for seat, item in enumerate(value):
            if isinstance(item, list):
                yield f'"{key}" of seat {seat}', item
            else:
                loose.append(str(item))
        if loose:
            yield f'"{key}"', loose


def _read_place(key: str, places: Sequence[object], typed: object, deck: list[Card]) -> list[Card] | list[list[Card]]:
    by_seat = bool(places) and isinstance(places[0], list)
    if not any(places):  # Nothing is dealt here, so the key may be left out.
        if typed and (not isinstance(typed, list) or any(typed)):
            raise MalformedError(f'this variant deals no cards to "{key}"; leave it empty')
        empty: list[list[Card]] = [[] for _ in places]
        return empty
    if not typed:
        raise MalformedError(f'"{key}" is missing; list the cards as they were dealt')
    if not by_seat:
        return _read_cards(f'"{key}"', typed, deck)
    if not isinstance(typed, list) or len(typed) != len(places):
        raise MalformedError(f'"{key}" must be {len(places)} lists of cards, one a seat')
    return [_read_cards(f'"{key}" of seat {seat}', cards, deck) for seat, cards in enumerate(typed)]


def _read_cards(where: str, typed: object, deck: list[Card]) -> list[Card]:
    words = typed.replace(",", " ").split() if isinstance(typed, str) else typed
    if not isinstance(words, list):
        raise MalformedError(f'{where} must be a list of cards, such as ["QC", "TD"]')
    try:
        return [word if word in deck else parse_card(word[:40]) for word in map(str, words)]
    except MalformedError as error:
        raise MalformedError(f"{where}: {error}") from None


def _check_deck(variant: Variant, layout: Layout) -> None:
    deck = Counter(variant.deck())
    listed = Counter(card for _, cards in _piles(layout) for card in cards)
    faults = []
    for card in listed - deck:
        places = " and ".join(where for where, cards in _piles(layout) if card in cards)
        times = "twice" if listed[card] == 2 else f"{listed[card]} times"
        fault = f"is listed {times}" if card in deck else "is not in this game's deck"
        faults.append(f"{card} {fault} (in {places})")
    missing = list((deck - listed).elements())
    if missing:
        faults.append(f"{' '.join(missing)} {'is' if len(missing) == 1 else 'are'} missing")
    if faults:
        raise MalformedError("; ".join(faults))
