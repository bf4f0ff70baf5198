"""The encoding of a game that has none of its own. Seeded random play shows which actions and data it has.

A field is one key of the view. It has a number for each place within it that holds one, and an entry for each word
or small number that was seen at each place. Hidden cards count as a word. What random play never showed is left out.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import Any, Final

from arena.games.deals import RandomDeal
from arena.games.game import Variant, View
from arena.kit.plain import PlainVariant
from arena_sdk.rl.encoding import Encoding, squashed

_POSITIONS: Final = 3000
_MOST_WORDS: Final = 200
_MOST_CATEGORIES: Final = 16
"""A place with more values than these holds free text, or a quantity."""

Path = tuple[str | int, ...]


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, str | float]]:
    """Yield each word and number with its place. Words in a list share a place, as cards in a hand do."""
    if isinstance(value, dict):
        for key, item in value.items():
            if key[:1] != "_":
                yield from _leaves(item, (*path, key))
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from _leaves(item, path if isinstance(item, str) else (*path, index))
        if value and isinstance(value[-1], str):
            yield (*path, "last"), value[-1]
    elif value is not None:
        yield path, value


def _data(view: View) -> dict[str, Any]:
    return {"seat": view.seat} | view.to_dict() | {"variant": None}


class PlainEncoding(Encoding):
    def __init__(self, variant: Variant) -> None:
        seen, actions = _explore(variant)
        deck = set(variant.deck())
        listed = list(dict.fromkeys(variant.all_actions())) if isinstance(variant, PlainVariant) else []
        self.actions, self.is_complete = listed or sorted(_with_every_card(actions, deck)), bool(listed)
        self._numbers: dict[Path, int] = {}
        self._words: dict[tuple[Path, str | float], int] = {}
        widths: dict[str, int] = defaultdict(int)
        for path in sorted(seen, key=repr):
            words = {value for value in seen[path] if isinstance(value, str)}
            numbers, before = seen[path] - words, len(self._numbers) + len(self._words)
            if numbers:
                self._numbers[path] = before
            kept: set[str | float] = (
                {*words, *deck} if words & deck else {*words} if len(words) <= _MOST_WORDS else set()
            )
            for value in sorted(kept | (numbers if 2 < len(numbers) <= _MOST_CATEGORIES else set()), key=repr):
                self._words[path, value] = len(self._numbers) + len(self._words)
            widths[str(path[0])] += len(self._numbers) + len(self._words) - before
        self.fields = [(name, width) for name, width in widths.items() if width]
        self._halves = {
            path: max(abs(float(n)) for n in seen[path] if not isinstance(n, str)) for path in self._numbers
        }
        self._zeros = array("f", [0.0]) * sum(widths.values())

    def pieces(self, view: Any) -> list[bytes]:
        numbers = self._zeros[:]
        for path, value in _leaves(_data(view), ()):
            if (index := self._words.get((path, value))) is not None:
                numbers[index] = 1 / (2 - numbers[index])  # 1/2 for one, 2/3 for two, and so on.
            if not isinstance(value, str) and path in self._numbers:
                numbers[self._numbers[path]] = squashed(value, self._halves[path] or 1)
        return [numbers.tobytes()]


def _explore(variant: Variant) -> tuple[dict[Path, set[str | float]], set[str]]:
    rng, positions = Random(0), 0
    seen: dict[Path, set[str | float]] = defaultdict(set)
    actions: set[str] = set()
    while positions < _POSITIONS:
        state = variant.start(RandomDeal(rng), logged=False)
        while legal := state.legal():
            for path, value in _leaves(_data(state.view(state.to_move)), ()):
                seen[path].add(value)
            actions.update(map(str, legal))
            state.apply(legal[int(rng.random() * len(legal))])
            positions += 1
    return seen, actions


def _with_every_card(actions: set[str], deck: set[str]) -> set[str]:
    """Where an action names one card, add the same with each other card."""
    frames = set()
    for words in (action.split(" ") for action in actions):
        if len(places := [place for place, word in enumerate(words) if word in deck]) == 1:
            frames.add((tuple(words[: places[0]]), tuple(words[places[0] + 1 :])))
    return actions | {" ".join([*before, card, *after]) for before, after in frames for card in deck}
