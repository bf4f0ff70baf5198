"""What the environments show with all cards open: `render` for a person, and `state` for a critic."""

from collections import defaultdict
from functools import cached_property
from typing import Any, Final

import gymnasium
import numpy as np
from numpy.typing import NDArray

from arena.games.errors import ArenaError
from arena.games.game import Scene, Variant
from arena.kit.card_variant import CardVariant
from arena.protocol.scenes import position_lines
from arena_sdk.rl._encoder import NO_GAME, Encoder, Observer
from arena_sdk.rl.encoding import clockwise_from

RENDERING: Final[dict[str, Any]] = {"render_modes": ["ansi", "human"], "render_fps": 1}
_PILES: Final = ("hand", "face-up", "face-down", "played", "buried", "under", "blind", "pile", "stock", "burnt")


class Onlooker:
    """A base of both environments. They set `_observer` at each deal."""

    def __init__(self, encoder: Encoder, render_mode: str | None) -> None:
        if render_mode not in (None, *RENDERING["render_modes"]):
            raise ArenaError(f"render_mode must be 'ansi', 'human' or None, not {render_mode!r}")
        self.encoder, self.render_mode = encoder, render_mode
        self._observer: Observer | None = None
        self._first_seat = 0
        """The seat from which `state` counts."""

    def _observing(self) -> Observer:
        if self._observer is None:
            raise ArenaError(NO_GAME)
        return self._observer

    def render(self) -> Any:
        """Tell the table with all cards open. The mode "ansi" returns that text, and "human" prints it."""
        if self.render_mode is None:
            gymnasium.logger.warn("render() shows nothing unless the environment is made with a render_mode")
            return None
        state = self._observing().state
        scores = ", ".join(f"{score:g}" for score in state.scores())
        standing = "over" if state.finished else f"hand {state.hand + 1}, seat {state.to_move} to move"
        text = "\n".join(
            [f"{self.encoder.variant.spec}: {standing}; scores {scores}", *position_lines(state.scene(None))]
        )
        if self.render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def close(self) -> None:
        """There is nothing to release."""

    @cached_property
    def _places(self) -> "_Places":
        return _Places(self.encoder.variant)

    @cached_property
    def state_space(self) -> gymnasium.spaces.Box:
        size = self.encoder.variant.players * self.encoder.size + self._places.size
        return gymnasium.spaces.Box(-1, 1, (size,), np.float32)

    def state(self) -> NDArray[np.float32]:
        """Return every seat's observation, and then where each card lies, also those that no seat can see."""
        observer, seats = self._observing(), clockwise_from(self._first_seat, self.encoder.variant.players)
        cards = [self._places.of(observer.state.scene(None), seats)] if self._places.size else []
        return np.concatenate([*map(observer.observe, seats), *cards])


class _Places:
    """For each card of the deck: its seat, its kind of pile, and 1/n if it is the nth from that pile's end."""

    def __init__(self, variant: Variant) -> None:
        names = [*_PILES]
        if isinstance(variant, CardVariant):
            declared = (name for name, place in variant.places.items() if place.holds_cards)
            names = ["hand" if name == "hands" else name.replace("_", "-") for name in declared]
        self._columns = {name: variant.players + number for number, name in enumerate(names)}
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, card in enumerate(deck := variant.deck()):
            self._rows[card].append(row)
        self._shape = len(deck), variant.players + len(names) + 1
        self.size = self._shape[0] * self._shape[1]

    def of(self, scene: Scene, seats: list[int]) -> NDArray[np.float32]:
        places, free = np.zeros(self._shape, np.float32), {card: iter(rows) for card, rows in self._rows.items()}
        holders = [([step], scene.seats[seat].piles) for step, seat in enumerate(seats)]
        for holder, piles in [*holders, ([], scene.middle)]:
            for name, cards in piles:
                marked = [*holder, self._columns[name]] if name in self._columns else holder
                for depth, card in enumerate(reversed(cards), start=1):
                    if card in free and (row := next(free[card], None)) is not None:
                        for column in marked:
                            places[row, column] = 1
                        places[row, -1] = 1 / depth
        return places.ravel()
