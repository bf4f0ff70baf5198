"""Version 2 of a game that has none of its own: its version 1, and then the moves that the seat saw, word by word."""

from array import array
from random import Random
from typing import Any, Final

from arena.games.deals import RandomDeal
from arena.games.game import Event, Variant
from arena.kit.plain import PlainVariant
from arena_sdk.rl.encoding import Encoding, History

_POSITIONS: Final = 3000
_MOST_MOVES: Final = 64

Word = tuple[int, str]
"""A word of a move, with its place in that move."""


def _words(event: Event) -> list[Word]:
    return list(enumerate(event.text.split(" ") if event.text else (event.kind, *event.cards)))


class MovesHistory(History):
    def __init__(self, seat: int, players: int, depth: int, words: dict[Word, int]) -> None:
        super().__init__(seat, players, depth, len(words))
        self._words = words
        self._latest: list[int] = []

    def note(self, event: Event, seat: int) -> None:
        if event.kind == "own-move":  # It takes the place of what the others saw, which came just before it.
            self.moves.popleft()
            for place in self._latest:
                self.tally(place, -1)
        places = [self._words[word] for word in _words(event) if word in self._words]
        self._latest = [seat * len(self._words) + place for place in places]
        numbers = array("f", bytes(4 * len(self._words)))
        for place, tallied in zip(places, self._latest, strict=True):
            numbers[place] = 1
            self.tally(tallied)
        self.add_move(seat, numbers.tobytes())

    def has_gap(self, view: Any) -> bool:
        return isinstance(view.variant, PlainVariant) and self.hand is None


class MovesEncoding(Encoding):
    """It keeps twice the moves of the longest hand of random play, up to a limit."""

    def __init__(self, variant: Variant, first: Encoding) -> None:
        self._first, self.actions, self.fields, self.is_complete = first, first.actions, first.fields, first.is_complete
        rng, positions, longest = Random(0), 0, 1
        words = {word for action in self.actions for word in enumerate(action.split(" "))}
        while positions < _POSITIONS:
            state = variant.start(RandomDeal(rng))
            while not state.finished:
                longest = max(longest, played := state.playout(rng))
                positions += played
            words.update(word for _, event in state.log or () if event.seat >= 0 for word in _words(event))
        self._players, self._depth = variant.players, min(2 * longest, _MOST_MOVES)
        self._move_words = {word: place for place, word in enumerate(sorted(words))}
        tallies = [(f"history.seat{step}", len(words)) for step in range(variant.players)]
        self.add_history_fields([("history.moves", self._depth * (variant.players + len(words))), *tallies])

    def pieces(self, view: Any) -> list[bytes]:
        return self._first.pieces(view)

    def history(self, seat: int) -> History:
        return MovesHistory(seat, self._players, self._depth, self._move_words)
