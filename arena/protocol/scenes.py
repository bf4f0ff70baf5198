"""A table as lines of text."""

import textwrap
from collections.abc import Iterator

from arena.games.cards import HIDDEN
from arena.games.game import Pile, Scene


def table_lines(scene: Scene) -> Iterator[str]:
    rows = [(f"Seat {number}", seat.piles) for number, seat in enumerate(scene.seats)]
    for label, piles in [*rows, ("Middle", scene.middle)]:
        if text := "   ".join(_pile(pile) for pile in piles if pile.cards):
            yield from textwrap.wrap(text, 110, initial_indent=f"  {label}  ", subsequent_indent=" " * 10)


def _pile(pile: Pile) -> str:
    if len(pile.cards) > 8 and set(pile.cards) == {HIDDEN}:
        return f"{pile.name}: {len(pile.cards)} cards"
    return f"{pile.name}: {' '.join(pile.cards)}"


def position_lines(scene: Scene) -> Iterator[str]:
    """Yield the cards, then each seat's roles and the facts of the hand."""
    yield from table_lines(scene)
    for number, seat in enumerate(scene.seats):
        if said := ", ".join(filter(None, (*seat.roles, seat.note))):
            yield f"  Seat {number}: {said}"
    yield from (f"  {label}: {value}" for label, value in scene.facts)
